package jira

import (
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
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
	// As lenient as the reading of replies, but with errors that tell a file that breaks off.
	decoder := jsontext.NewDecoder(value, jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false))
	reader := exportReader{decoder: decoder, value: value, visit: visit}
	if err := reader.values(); err != nil {
		return err
	}
	switch _, err := reader.decoder.ReadToken(); {
	case !errors.Is(err, io.EOF):
		return reader.malformed(err)
	case reader.decoder.InputOffset() == 0:
		return errors.New("the file is empty")
	}
	return nil
}

type exportReader struct {
	decoder *jsontext.Decoder
	value   *limit.Reader // under the decoder
	visit   func(*issue) error
	count   int
}

// values reads up to the end of the file, or up to a fault, which the next read reports.
func (r *exportReader) values() error {
	for kind := r.decoder.PeekKind(); kind != jsontext.KindInvalid; kind = r.decoder.PeekKind() {
		read := r.object
		if kind == jsontext.KindBeginArray {
			read = r.array
		}
		if err := read(); err != nil {
			return err
		}
	}
	return nil
}

// array reads an element at a time.
func (r *exportReader) array() error {
	if _, err := r.decoder.ReadToken(); err != nil {
		return r.malformed(err)
	}
	for r.decoder.PeekKind() != jsontext.KindEndArray {
		if err := r.object(); err != nil {
			return err
		}
	}
	_, err := r.decoder.ReadToken()
	return err
}

func (r *exportReader) object() error {
	var value struct {
		issue
		Issues []issue `json:"issues"`
	}
	r.value.Renew()
	if err := json.UnmarshalDecode(r.decoder, &value); err != nil {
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
