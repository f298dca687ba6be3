package web

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/english"
	"github.com/whodid/whodid/internal/record"
)

// upload is a file and how to import it.
type upload struct {
	Format   format
	Filename string
	content  []byte
	options  whodid.ImportOptions
}

// format is a kind of file that the Import page takes.
type format struct {
	Name, Title, About string
	read               func(context.Context, *whodid.DB, upload) (whodid.Imported, error)
}

var (
	usersFormat   = format{"users", "Users", "DevLake's users.csv: your roster of people.", fromReader((*whodid.DB).ImportUsers)}
	teamsFormat   = format{"teams", "Teams", "DevLake's teams.csv. Import it before users that name its teams.", fromReader((*whodid.DB).ImportTeams)}
	mappingFormat = format{"mapping", "Account mapping", "user_account_mapping.csv, corrected in a spreadsheet.", fromReader((*whodid.DB).ImportMapping)}

	formats = []format{
		mappingFormat, usersFormat, teamsFormat,
		{"mailmap", "Mailmap", "A git .mailmap, as evidence for every repository.", importMailmap},
		{"resolutions", "Email resolutions", "Addresses with their GitHub logins: CSV, JSON Lines or commitgraph's seed.", importResolutions},
		{"sortinghat", "SortingHat", "Its JSON export: individuals, enrollments, organizations and exclusions.", fromNamedFile((*whodid.DB).ImportSortingHat)},
		{"gitdm", "gitdm", "CNCF's developers_affiliations.txt or github_users.json, an email map or a domain map.", fromNamedFile((*whodid.DB).ImportGitdm)},
	}
)

func fromReader(read func(*whodid.DB, context.Context, io.Reader, whodid.ImportOptions) (whodid.Imported, error)) func(context.Context, *whodid.DB, upload) (whodid.Imported, error) {
	return func(ctx context.Context, db *whodid.DB, u upload) (whodid.Imported, error) {
		return read(db, ctx, bytes.NewReader(u.content), u.options)
	}
}

func fromNamedFile(read func(*whodid.DB, context.Context, string, io.Reader, whodid.ImportOptions) (whodid.Imported, error)) func(context.Context, *whodid.DB, upload) (whodid.Imported, error) {
	return func(ctx context.Context, db *whodid.DB, u upload) (whodid.Imported, error) {
		return read(db, ctx, u.Filename, bytes.NewReader(u.content), u.options)
	}
}

// Location labels an uploaded mailmap among the sources. It is no path, and is never opened.
func (u upload) Location() string { return "upload:" + u.Filename }

func importMailmap(ctx context.Context, db *whodid.DB, u upload) (whodid.Imported, error) {
	return db.ImportMailmap(ctx, u.Location(), bytes.NewReader(u.content), u.options)
}

// importResolutions reports counts only, since such a file can have a million rows.
func importResolutions(ctx context.Context, db *whodid.DB, u upload) (whodid.Imported, error) {
	result, err := db.ImportResolutions(ctx, bytes.NewReader(u.content), u.options)
	imported := whodid.Imported{Unchanged: int(result.Skipped()), Summary: noChange}
	if result.Ingested() > 0 {
		imported.Summary = english.Sprintf("add %d, replace %d", result.Added, result.Replaced)
	}
	if result.ConflictManual > 0 {
		imported.Notes = []string{english.Count(result.ConflictManual, "row gives", "rows give") + " way to a manual row"}
	}
	return imported, err
}

// noChange is the summary of an import that changes nothing.
const noChange = "no change"

// uploadOf reads the field "file" of a multipart form.
func uploadOf(r *http.Request, as format) (upload, error) {
	file, header, err := r.FormFile("file")
	if err != nil {
		return upload{}, refuse(http.StatusBadRequest, "send the file as multipart/form-data, in the field \"file\": %v", err)
	}
	defer func() { _ = file.Close() }()
	u := upload{Format: as, Filename: clip(record.Text(header.Filename), 100)}
	u.options.By = whodid.Curator{Name: visitorOf(r.Context()).Name, Reason: "uploaded " + u.Filename}
	u.content, err = io.ReadAll(file)
	return u, err
}

func (s *Server) importPage(w http.ResponseWriter, r *http.Request) error {
	return s.render(w, r, http.StatusOK, "import", "Import", struct {
		Formats []format
		Limit   int64
	}{formats, maxUpload})
}

type changesPage struct {
	upload
	whodid.Imported
	Key    string // with which to confirm; empty once that is done
	Hidden int64  // changes beyond those shown
}

// Idle reports whether the file changes nothing.
func (p changesPage) Idle() bool { return p.Summary == noChange }

func (s *Server) previewImport(w http.ResponseWriter, r *http.Request) error {
	if err := r.ParseMultipartForm(maxUpload); err != nil {
		return refuse(http.StatusBadRequest, "the form cannot be read: %v", err)
	}
	at := slices.IndexFunc(formats, func(f format) bool { return f.Name == r.PostFormValue("format") })
	if at < 0 {
		return refuse(http.StatusBadRequest, "unknown format %q", r.PostFormValue("format"))
	}
	u, err := uploadOf(r, formats[at])
	if err != nil {
		return err
	}
	u.options.Replace, u.options.DryRun = r.PostFormValue("replace") != "", true
	return s.runImport(w, r, u)
}

func (s *Server) confirmImport(w http.ResponseWriter, r *http.Request) error {
	u, ok := s.uploads.take(r.PostFormValue("key"), visitorOf(r.Context()).Name)
	if !ok {
		return refuse(http.StatusGone, "that upload has been imported already, or has waited too long; upload the file again")
	}
	u.options.DryRun = false
	return s.runImport(w, r, u)
}

func (s *Server) runImport(w http.ResponseWriter, r *http.Request, u upload) error {
	const shown = 500
	result, err := u.Format.read(r.Context(), s.db, u)
	if err != nil {
		return fmt.Errorf("nothing was imported from %s: %w", u.Filename, err)
	}
	page := changesPage{upload: u, Imported: result, Hidden: int64(max(len(result.Changes)-shown, 0))}
	// What takes something away must not hide behind a long list of additions.
	slices.SortStableFunc(page.Changes, func(a, b whodid.Change) int { return cmp.Compare(harmless[a.Action], harmless[b.Action]) })
	if page.Changes = page.Changes[:min(shown, len(page.Changes))]; u.options.DryRun && !page.Idle() {
		page.Key = s.uploads.put(u)
	}
	return s.render(w, r, http.StatusOK, "changes", "Import", page)
}

// harmless ranks the actions of changes. Those that it lacks take something away.
var harmless = map[string]int{"update": 1, "link": 1, "add": 2}
