package exchange

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/record"
)

// Manifest says what a dataset was made from.
type Manifest struct {
	Format        int                `json:"format"`
	Pseudonymized bool               `json:"pseudonymized"`
	Rules         map[string]string  `json:"rule_versions"`
	UserRules     string             `json:"user_rules,omitempty"`
	Sources       []ManifestSource   `json:"sources"`
	Decisions     []ManifestDecision `json:"decisions"`
	Files         []DatasetFile      `json:"files"`
}

// ManifestSource is how far a source had been read.
type ManifestSource struct {
	Source      string          `json:"source"`
	Kind        string          `json:"kind"`
	Project     string          `json:"project"`
	Options     json.RawMessage `json:"options,omitempty"`
	CollectedAt string          `json:"collected_at,omitempty"`
	Failed      bool            `json:"last_run_failed"`
	Heads       []string        `json:"heads,omitempty"`
	Cursor      string          `json:"cursor,omitempty"`
}

// ManifestDecision is an entry of the log.
type ManifestDecision struct {
	Number int64  `json:"id"`
	Action string `json:"action"`
	At     string `json:"decided_at"`
	Undoes int64  `json:"undoes,omitempty"`
}

// DatasetFile is one file of a dataset.
type DatasetFile struct {
	Name   string `json:"name"`
	Rows   int64  `json:"rows"`
	SHA256 string `json:"sha256"`
}

const (
	manifestName  = "manifest.json"
	decisionsName = "decisions.jsonl"
	draftPrefix   = ".unfinished-"
)

// datasetNames has the manifest first, so that it is the first to go and the last to come.
var datasetNames = []string{manifestName, "people.csv", "accounts.csv", "activity.csv", "edges.csv", decisionsName}

// DatasetWriter writes a dataset's files aside, so that a failure leaves an earlier one whole.
type DatasetWriter struct {
	Files      []DatasetFile
	dir, draft string
	replaced   []string
}

// CreateDataset refuses a directory that holds anything but a dataset, since all of it may be published.
func CreateDataset(dir string) (*DatasetWriter, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	d := &DatasetWriter{dir: dir, replaced: []string{manifestName}}
	isDataset := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.HasPrefix(e.Name(), draftPrefix) })
	if text, err := os.ReadFile(filepath.Join(dir, manifestName)); err == nil {
		var earlier Manifest
		isDataset = json.Unmarshal(text, &earlier) == nil && earlier.Rules != nil
	}
	for _, entry := range entries {
		name := entry.Name()
		if !isDataset || !slices.Contains(datasetNames, name) && !strings.HasPrefix(name, draftPrefix) {
			return nil, fmt.Errorf("%s holds %s, which is no part of a dataset; name a new or empty directory", dir, name)
		}
		d.replaced = append(d.replaced, name)
	}
	d.draft, err = os.MkdirTemp(dir, draftPrefix)
	return d, err
}

// Publish puts the files in place of the earlier dataset.
func (d *DatasetWriter) Publish() error {
	for _, name := range d.replaced {
		if err := os.RemoveAll(filepath.Join(d.dir, name)); err != nil {
			return err
		}
	}
	for _, name := range slices.Backward(datasetNames) {
		if err := os.Rename(filepath.Join(d.draft, name), filepath.Join(d.dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// Discard removes what was not published.
func (d *DatasetWriter) Discard() { _ = os.RemoveAll(d.draft) }

func (d *DatasetWriter) file(name string, write func(io.Writer) (rows int64, err error)) error {
	file, err := os.OpenFile(filepath.Join(d.draft, name), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	sum := sha256.New()
	rows, err := write(io.MultiWriter(file, sum))
	if name != manifestName {
		d.Files = append(d.Files, DatasetFile{name, rows, hex.EncodeToString(sum.Sum(nil))})
	}
	return errors.Join(err, file.Close())
}

// DatasetTable is a CSV file whose rows are sorted between one Flush and the next.
type DatasetTable struct {
	out     *CSVWriter
	pending [][]string
	rows    int64
}

// Add keeps the cells until Flush.
func (t *DatasetTable) Add(cells []string) { t.pending = append(t.pending, cells) }

// Flush writes the rows added since the last one. An error shows when the file is closed.
func (t *DatasetTable) Flush() {
	slices.SortFunc(t.pending, slices.Compare)
	for _, cells := range t.pending {
		_ = t.out.Write(cells)
	}
	t.rows, t.pending = t.rows+int64(len(t.pending)), t.pending[:0]
}

// Table writes a CSV file. Its header is quoted, because DuckDB takes a file to have no quoting
// unless the first rows show some.
func (d *DatasetWriter) Table(name, header string, fill func(*DatasetTable) error) error {
	return d.file(name, func(w io.Writer) (int64, error) {
		if _, err := fmt.Fprintf(w, "\"%s\"\n", strings.ReplaceAll(header, ",", `","`)); err != nil {
			return 0, err
		}
		table := &DatasetTable{out: NewCSVWriter(w)}
		err := fill(table)
		table.Flush()
		return table.rows, errors.Join(err, table.out.Flush())
	})
}

// Decisions writes the decisions in force as `import decisions` reads them, without what only served
// their readers: who decided and why, and the names that accounts had.
func (d *DatasetWriter) Decisions(log []record.Decision) error {
	undone := map[int64]bool{}
	for _, entry := range log {
		undone[entry.Undoes] = true
	}
	log = slices.DeleteFunc(log, func(entry record.Decision) bool { return entry.Undoes != 0 || undone[entry.Number] })
	for i := range log {
		entry := &log[i]
		entry.By, entry.Reason, entry.Summary = "curator", "", fmt.Sprintf("decision %d of a dataset", entry.Number)
		for _, step := range entry.Steps {
			for _, targets := range [][]record.Target{step.Left, step.Right, step.Apart} {
				for i := range targets {
					targets[i].Label = ""
				}
			}
			if step.Individual != nil {
				step.Individual.Traits = record.Traits{}
			}
		}
	}
	return d.file(decisionsName, func(w io.Writer) (int64, error) { return int64(len(log)), WriteDecisions(w, log) })
}

// Manifest writes the manifest, which lists the files so far.
func (d *DatasetWriter) Manifest(m Manifest) error {
	m.Format, m.Files = 1, d.Files
	m.Sources, m.Decisions = append([]ManifestSource{}, m.Sources...), append([]ManifestDecision{}, m.Decisions...)
	return d.file(manifestName, func(w io.Writer) (int64, error) {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return 0, encoder.Encode(m)
	})
}
