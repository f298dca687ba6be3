package exchange

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/whodid/whodid/identity"
	"github.com/whodid/whodid/internal/limit"
)

var resolutionColumns = []Column{
	{Name: "email", Aliases: []string{"author_email"}, Required: true},
	{Name: "login", Aliases: []string{"github_login", "github_username"}, Required: true},
	{Name: "source"},
	{Name: "resolved_at", Required: true},
}

// ReadResolutions streams CSV, JSON Lines or commitgraph's SQLite seed, told apart by content.
// Rows that name no source get the one given. Every row is valid, and an error names its line.
func ReadResolutions(ctx context.Context, r io.Reader, source identity.Source) iter.Seq2[identity.ResolutionRow, error] {
	return func(yield func(identity.ResolutionRow, error) bool) {
		for row, err := range resolutionCells(ctx, r) {
			var resolution identity.ResolutionRow
			if err == nil {
				resolution, err = parseResolution(row, source)
			}
			if !yield(resolution, err) || err != nil {
				return
			}
		}
	}
}

func resolutionCells(ctx context.Context, r io.Reader) iter.Seq2[Row, error] {
	raw := bufio.NewReader(r)
	if head, _ := raw.Peek(len(sqliteMagic)); string(head) == sqliteMagic {
		return seedRows(ctx, r, raw)
	}
	text := decoded(raw)
	head, err := text.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return failure(err)
	}
	switch head = bytes.TrimSpace(head); {
	case bytes.HasPrefix(head, []byte("{")):
		return jsonRows(text)
	case bytes.HasPrefix(head, []byte("[")) && bytes.HasPrefix(bytes.TrimSpace(head[1:]), []byte("{")):
		return failure(Errorf(0, "", "the file is a JSON array, not JSON Lines: convert it with jq -c '.[]'"))
	}
	table, err := newTable(text, resolutionColumns)
	if err != nil {
		return failure(err)
	}
	return table.Rows()
}

func failure(err error) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) { yield(Row{}, err) }
}

func parseResolution(row Row, source identity.Source) (resolution identity.ResolutionRow, err error) {
	resolution.Email, resolution.Login = row.Cells[0], strings.TrimPrefix(row.Cells[1], "@")
	resolution.Source = cmp.Or(identity.Source(strings.ToLower(row.Cells[2])), source)
	if row.Cells[3] != "" {
		if resolution.ResolvedAt, err = ParseTime(row.Cells[3]); err != nil {
			return resolution, &Error{Line: row.Line, Column: "resolved_at", Err: err}
		}
	}
	if err := resolution.Validate(); err != nil {
		return resolution, &Error{Line: row.Line, Err: err}
	}
	return resolution, nil
}

type jsonResolution struct {
	Email          string   `json:"email"`
	AuthorEmail    string   `json:"author_email"`
	Login          string   `json:"login"`
	GitHubLogin    string   `json:"github_login"`
	GitHubUsername string   `json:"github_username"`
	Source         string   `json:"source"`
	ResolvedAt     jsonTime `json:"resolved_at"`
}

// jsonTime is the text of a string or a number.
type jsonTime string

func (t *jsonTime) UnmarshalJSON(data []byte) error {
	if '0' <= data[0] && data[0] <= '9' {
		*t = jsonTime(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(t))
}

func jsonRows(r io.Reader) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		lines, row := bufio.NewScanner(r), Row{}
		lines.Buffer(nil, maxRowMiB<<20)
		for lines.Scan() {
			if row.Line++; len(bytes.TrimSpace(lines.Bytes())) == 0 {
				continue
			}
			var in jsonResolution
			if !utf8.Valid(lines.Bytes()) {
				yield(row, Errorf(row.Line, "", "not UTF-8 text"))
				return
			}
			if err := json.Unmarshal(lines.Bytes(), &in); err != nil {
				yield(row, Errorf(row.Line, "", "not one JSON object with text values: %w", err))
				return
			}
			row.Cells = append(row.Cells[:0], cmp.Or(in.Email, in.AuthorEmail),
				cmp.Or(in.Login, in.GitHubLogin, in.GitHubUsername), strings.TrimSpace(in.Source), strings.TrimSpace(string(in.ResolvedAt)))
			if !yield(row, nil) {
				return
			}
		}
		if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(row, &Error{Line: row.Line + 1, Err: &limit.Error{What: "the row", MiB: maxRowMiB}})
		} else if err != nil {
			yield(row, &Error{Line: row.Line + 1, Err: err})
		}
	}
}

// WriteResolutions writes CSV with the table's column names.
func WriteResolutions(w io.Writer, rows iter.Seq2[identity.ResolutionRow, error]) error {
	out := NewCSVWriter(w)
	if err := out.Write(headings(resolutionColumns)); err != nil {
		return err
	}
	for row, err := range rows {
		if err == nil {
			err = out.Write([]string{row.Email, row.Login, string(row.Source), row.ResolvedAt.UTC().Format(time.RFC3339Nano)})
		}
		if err != nil {
			return err
		}
	}
	return out.Flush()
}

func headings(columns []Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}
