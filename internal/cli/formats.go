package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/identity"
	"github.com/whodid/whodid/internal/english"
)

func (a *app) otherToolImports() []*cobra.Command {
	return []*cobra.Command{
		a.importResolutions(),
		a.importMailmap(),
		a.importDevLake("users", "Add to the roster from DevLake's users.csv", (*whodid.DB).ImportUsers),
		a.importDevLake("teams", "Add teams from DevLake's teams.csv", (*whodid.DB).ImportTeams),
		a.importDevLake("mapping", "Record the changed rows of user_account_mapping.csv", (*whodid.DB).ImportMapping),
		a.importSortingHat(),
		a.importGitdm(),
	}
}

func (a *app) otherToolExports() []*cobra.Command {
	return []*cobra.Command{
		a.exportFormat("resolutions", "Addresses and their GitHub logins, as CSV", (*whodid.DB).ExportResolutions),
		a.exportMailmap(),
		a.exportFormat("users", "DevLake's users.csv", (*whodid.DB).ExportUsers),
		a.exportFormat("teams", "DevLake's teams.csv", (*whodid.DB).ExportTeams),
		a.exportFormat("mapping", "DevLake's user_account_mapping.csv, to correct and import", (*whodid.DB).ExportMapping),
		a.exportFormat("sortinghat", "People, enrollments and organizations as SortingHat's JSON", (*whodid.DB).ExportSortingHat),
	}
}

func dryRunFlag(cmd *cobra.Command, options *whodid.ImportOptions) {
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "print what would change, and change nothing")
}

const dryRunNote = "This was a dry run, so nothing has changed."

func (a *app) importResolutions() *cobra.Command {
	var options whodid.ImportOptions
	cmd := a.importFormat("resolutions", "Add addresses with their GitHub logins: CSV, JSON Lines or commitgraph's seed",
		func(ctx context.Context, db *whodid.DB, r io.Reader) error {
			result, err := db.ImportResolutions(ctx, r, options)
			if err != nil {
				return err
			}
			a.say(english.Count(result.Ingested()+result.Skipped(), "row", "rows"), english.Sprintf(
				": %d added, %d replaced, %d skipped for a manual row, %d skipped as not newer.",
				result.Added, result.Replaced, result.ConflictManual, result.ConflictOlder))
			if result.Erased > 0 {
				a.say(english.Count(result.Erased, "row names", "rows name"), " an erased person, and went unused.")
			}
			if options.DryRun {
				a.say(dryRunNote)
			}
			return nil
		})
	dryRunFlag(cmd, &options)
	cmd.Flags().StringVar((*string)(&options.Source), "source", string(identity.SourceSeed), "the `source` of rows that name none: live, seed or manual")
	cmd.PreRunE = func(*cobra.Command, []string) error { return options.Source.Validate() }
	return cmd
}

func (a *app) exportMailmap() *cobra.Command {
	var formerNames bool
	cmd := a.exportFormat("mailmap", "A .mailmap with which git shows these people", func(db *whodid.DB, ctx context.Context, w io.Writer) error {
		if formerNames {
			return db.ExportMailmapWithFormerNames(ctx, w)
		}
		return db.ExportMailmap(ctx, w)
	})
	cmd.Flags().BoolVar(&formerNames, "former-names", false, "also write the lines that spell a former name of somebody who prefers another")
	return cmd
}

func (a *app) importMailmap() *cobra.Command {
	var options whodid.ImportOptions
	cmd := a.importFormat("mailmap", "Take a mailmap as evidence for every repository", func(ctx context.Context, db *whodid.DB, r io.Reader) (err error) {
		location := "stdin"
		if file, ok := r.(*os.File); ok && file != a.in {
			if location, err = filepath.Abs(file.Name()); err != nil {
				return err
			}
		}
		result, err := db.ImportMailmap(ctx, location, r, options)
		if err != nil {
			return err
		}
		if a.sayImported(result, options); !options.DryRun && len(result.Changes) > 0 {
			a.say("To take it back: ", a.program(), " sources disable ", shellWord(location))
		}
		return nil
	})
	dryRunFlag(cmd, &options)
	return cmd
}

type decisionImport func(*whodid.DB, context.Context, io.Reader, whodid.ImportOptions) (whodid.Imported, error)

// importDecision is an import that is recorded as one decision. The options are complete once it runs.
func (a *app) importDecision(name, short string, read decisionImport) (*cobra.Command, *whodid.ImportOptions) {
	var options whodid.ImportOptions
	cmd := a.importFormat(name, short, func(ctx context.Context, db *whodid.DB, r io.Reader) error {
		result, err := read(db, ctx, r, options)
		if err == nil {
			a.sayImported(result, options)
		}
		return err
	})
	curator := curatorFlags(cmd)
	cmd.PreRun = func(*cobra.Command, []string) { options.By = curator() }
	dryRunFlag(cmd, &options)
	return cmd, &options
}

func (a *app) importDevLake(name, short string, read decisionImport) *cobra.Command {
	cmd, options := a.importDecision(name, short, read)
	if name != "mapping" {
		cmd.Flags().BoolVar(&options.Replace, "replace", false, "retire the "+name+" that the file does not list")
	}
	return cmd
}

// sayImported lists every change, except that a real import cuts a long list of additions short.
func (a *app) sayImported(result whodid.Imported, options whodid.ImportOptions) {
	const shownAdditions = 50
	additions := 0
	for _, change := range result.Changes {
		if change.Action == "add" && !options.DryRun {
			if additions++; additions > shownAdditions {
				continue
			}
		}
		a.say(describeChange(change))
	}
	if additions > shownAdditions {
		a.say("and ", english.Count(additions-shownAdditions, "more addition", "more additions"))
	}
	for _, note := range result.Notes {
		a.say("Note: ", note, ".")
	}
	a.say("In all: ", result.Summary, "; ", english.Count(result.Unchanged, "row", "rows"), " unchanged.")
	if options.DryRun {
		a.say(dryRunNote)
	} else if result.Decision.Number != 0 {
		a.say(fmt.Sprintf("To take it back: %s undo %d", a.program(), result.Decision.Number))
	}
}

func describeChange(change whodid.Change) string {
	text := strings.TrimSpace(change.Action + " " + change.ID)
	if change.Line != 0 {
		text = fmt.Sprintf("line %d: %s", change.Line, text)
	}
	if change.Detail != "" {
		text += ": " + change.Detail
	}
	return text
}
