package exchange

import (
	"context"
	"errors"
	"io"
	"iter"
	"net/url"
	"os"
	"path/filepath"

	"github.com/ncruces/go-sqlite3"
)

const sqliteMagic = "SQLite format 3\x00"

// seedRows reads commitgraph's seed in place if origin is a file, and otherwise from a copy of
// content. A row's rowid stands for its line.
func seedRows(ctx context.Context, origin, content io.Reader) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		path := regularFile(origin)
		if path == "" {
			spool, err := os.CreateTemp("", "whodid-seed-")
			if err == nil {
				defer func() { _ = os.Remove(spool.Name()) }()
				_, err = io.Copy(spool, content)
				path, err = spool.Name(), errors.Join(err, spool.Close())
			}
			if err != nil {
				yield(Row{}, err)
				return
			}
		}
		if err := readSeed(ctx, path, yield); err != nil {
			yield(Row{}, Errorf(0, "", "cannot read the SQLite file as commitgraph's seed: %w", err))
		}
	}
}

func regularFile(r io.Reader) string {
	file, ok := r.(*os.File)
	if !ok {
		return ""
	}
	path, err := filepath.EvalSymlinks(file.Name())
	if info, statErr := os.Stat(path); err != nil || statErr != nil || !info.Mode().IsRegular() {
		return ""
	}
	return path
}

func readSeed(ctx context.Context, path string, yield func(Row, error) bool) error {
	mode := "immutable=1" // leaves no files beside the seed, but would miss a log
	if _, err := os.Stat(path + "-wal"); err == nil {
		mode = "mode=ro"
	}
	db, err := sqlite3.OpenFlags("file:"+url.PathEscape(path)+"?"+mode, sqlite3.OPEN_READONLY|sqlite3.OPEN_URI)
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	db.SetInterrupt(ctx)
	rows, _, err := db.Prepare(`SELECT rowid, author_email, github_login, resolved_at FROM author_login_cache ORDER BY rowid`)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	var row Row
	for rows.Step() {
		row = Row{rows.ColumnInt(0), append(row.Cells[:0], rows.ColumnText(1), rows.ColumnText(2), "", rows.ColumnText(3))}
		if !yield(row, nil) {
			return nil
		}
	}
	return rows.Err()
}
