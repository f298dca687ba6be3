package jira

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/whodid/whodid/internal/limit"
)

const maxValueMiB = 256

func (e Export) read(visit func(*issue) error) error {
	file, err := os.Open(e.Path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	value := limit.NewReader(decoded(file), "an issue or search reply", maxValueMiB)
	reader := exportReader{decoder: json.NewDecoder(value), value: value, visit: visit}
	if !reader.decoder.More() {
		return errors.New("the file is empty")
	}
	if err := reader.values(); err != nil {
		return err
	}
	if _, err := reader.decoder.Token(); !errors.Is(err, io.EOF) {
		return reader.malformed(err)
	}
	return nil
}

type exportReader struct {
	decoder *json.Decoder
	value   *limit.Reader // under the decoder
	visit   func(*issue) error
	count   int
}

// values reads up to the end of the file or of the array that it is in, an element at a time.
func (r *exportReader) values() error {
	for r.decoder.More() {
		read := r.object
		if r.atArray() {
			read = r.array
		}
		if err := read(); err != nil {
			return err
		}
	}
	return nil
}

// atArray relies on More, which has just skipped to the next value.
func (r *exportReader) atArray() bool {
	var first [1]byte
	_, err := r.decoder.Buffered().Read(first[:])
	return err == nil && first[0] == '['
}

func (r *exportReader) array() error {
	if _, err := r.decoder.Token(); err != nil {
		return r.malformed(err)
	}
	for r.decoder.More() {
		if err := r.object(); err != nil {
			return err
		}
	}
	if _, err := r.decoder.Token(); err != nil {
		return r.malformed(err)
	}
	return nil
}

func (r *exportReader) object() error {
	var value struct {
		issue
		Issues []issue `json:"issues"`
	}
	r.value.Renew()
	if err := r.decoder.Decode(&value); err != nil {
		return r.malformed(err)
	}
	if value.Issues == nil {
		value.Issues = []issue{value.issue}
	}
	for i := range value.Issues {
		if value.Issues[i].Key == "" {
			return r.malformed(errors.New(`expected an issue, with "id", "key" and "fields", or a search reply, with "issues"`))
		}
		if err := r.visit(&value.Issues[i]); err != nil {
			return err
		}
		r.count++
	}
	return nil
}

func (r *exportReader) malformed(err error) error {
	if _, ok := errors.AsType[*limit.Error](err); ok {
		return fmt.Errorf("after %d issues: %w; save them one a line", r.count, err)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the file breaks off")
	}
	return fmt.Errorf("not Jira's JSON after %d issues: %w", r.count, err)
}
