package whodid

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/exchange"
	"github.com/whodid/whodid/internal/mailmap"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/roster"
	"github.com/whodid/whodid/internal/source/git"
	"github.com/whodid/whodid/internal/store"
)

// ImportMailmap takes a mailmap as evidence about the signatures of every repository. It becomes a
// source at the location given: importing there again replaces it, and EnableSource switches it off.
func (db *DB) ImportMailmap(ctx context.Context, location string, r io.Reader, options ImportOptions) (result Imported, err error) {
	text, err := exchange.ReadText(r)
	if err != nil {
		return result, blameFile(err)
	}
	lines, notes := git.AppendMailmap(nil, filepath.Base(location), text), ignoredLines(text)
	if len(lines) == 0 {
		return result, invalid(errors.New("this is not a mailmap: no line has an <address>"))
	}
	err = db.try(ctx, options.DryRun, func(tx *store.Tx) error {
		known, _, err := tx.FindSource(ctx, record.ImportedMailmap, location)
		if err != nil {
			return err
		}
		erased, err := tx.Erased(ctx)
		if err != nil {
			return err
		}
		if all := len(lines); erased != nil {
			lines = slices.DeleteFunc(lines, erased.Evidence)
			notes = append(notes, roster.ErasedRows(all-len(lines))...)
		}
		var before []string
		if known.Enabled {
			if before, err = tx.MailmapLines(ctx, known.ID); err != nil {
				return err
			}
		}
		result = compareMailmaps(before, lines)
		source, err := tx.PutSource(ctx, Source{Kind: record.ImportedMailmap, Location: location, Project: cmp.Or(known.Project, DefaultProject), Enabled: true})
		if err != nil {
			return err
		}
		if err := tx.FinishRun(ctx, source.ID, time.Now(), "", notes); err != nil {
			return err
		}
		return store.NewWriter(source).Write(ctx, tx, record.Batch{Evidence: lines, Restates: []record.EvidenceType{record.MailmapLine}})
	})
	if err != nil {
		return Imported{}, err
	}
	result.Notes = notes
	return result, nil
}

// ignoredLines returns a note for each of the first lines that are neither a mapping nor a comment.
func ignoredLines(text string) (notes []string) {
	const shown = 20
	for i, line := range strings.Split(text, "\n") {
		trimmed := strings.TrimSpace(line)
		if _, ok := mailmap.Parse(line); !ok && trimmed != "" && trimmed[0] != '#' && len(notes) < shown {
			notes = append(notes, fmt.Sprintf("line %d is ignored, as git ignores it: it has no <address>", i+1))
		}
	}
	return notes
}

func compareMailmaps(before []string, after []record.Evidence) (result Imported) {
	stays := map[string]bool{}
	for _, line := range before {
		stays[line] = false
	}
	for _, line := range after {
		if _, known := stays[line.Value]; known {
			result.Unchanged++
		} else {
			number, _ := strconv.Atoi(line.Ref[strings.LastIndexByte(line.Ref, ':')+1:])
			result.Changes = append(result.Changes, Change{Line: number, Action: "add", Detail: record.Text(line.Value)})
		}
		stays[line.Value] = true
	}
	for _, line := range slices.DeleteFunc(before, func(line string) bool { return stays[line] }) {
		result.Changes = append(result.Changes, Change{Action: "remove", Detail: record.Text(line)})
	}
	result.Summary = summarize(result.Changes)
	return result
}

// ExportMailmap writes a minimal, sorted .mailmap with which git shows our people. A comment names
// each signature that the format cannot map. No line spells another name of somebody who has a preferred one.
func (db *DB) ExportMailmap(ctx context.Context, w io.Writer) error {
	return db.exportMailmap(ctx, w, false)
}

// ExportMailmapWithFormerNames also has the lines that ExportMailmap keeps back.
func (db *DB) ExportMailmapWithFormerNames(ctx context.Context, w io.Writer) error {
	return db.exportMailmap(ctx, w, true)
}

func (db *DB) exportMailmap(ctx context.Context, w io.Writer, formerNames bool) error {
	signatures, err := db.store.Signatures(ctx)
	if err != nil {
		return err
	}
	all := rewrites(signatures)
	if !formerNames {
		all = withoutFormerNames(signatures, all)
	}
	left, err := exchange.WriteMailmap(w, all)
	for _, rewrite := range left {
		if err == nil && !rewrite.Private {
			_, err = fmt.Fprintf(w, "# git cannot show %+q as %+q\n", rewrite.Seen, rewrite.Shown)
		}
	}
	return err
}

// rewrites maps each signature to its person's name and address. If that pair is already somebody
// else's, git would count the two people as one, so the person's most active signature is used instead.
func rewrites(signatures []store.Signature) []exchange.Rewrite {
	owners := map[exchange.Ident]int64{}
	for _, s := range signatures {
		owners[exchange.Ident{Name: s.Name, Email: s.Email}] = s.Person
	}
	shown := map[int64]exchange.Ident{}
	all := make([]exchange.Rewrite, len(signatures))
	for i, s := range signatures {
		seen := exchange.Ident{Name: s.Name, Email: s.Email}
		if _, chosen := shown[s.Person]; !chosen || s.Person == 0 {
			ident := exchange.Ident{Name: cmp.Or(s.PersonName, s.Name), Email: cmp.Or(s.PersonEmail, s.Email)}
			if owner, taken := owners[ident]; taken && owner != s.Person || !ident.Writable() {
				ident = seen
			}
			shown[s.Person], owners[ident] = ident, s.Person
		}
		all[i] = exchange.Rewrite{Seen: seen, Shown: shown[s.Person], Personal: s.Personal && s.Person != 0}
	}
	return all
}
