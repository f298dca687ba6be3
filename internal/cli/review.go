package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/english"
	"github.com/whodid/whodid/internal/store"
)

var suggestionColumns = []column[whodid.Suggestion]{
	{name: "score", value: func(s whodid.Suggestion) whodid.Cell { return store.FloatCell(s.Score) }},
	textColumn("account_id", func(s whodid.Suggestion) string { return s.Account.ID }),
	textColumn("account", func(s whodid.Suggestion) string { return s.Account.Label() }),
	textColumn("other_account_id", func(s whodid.Suggestion) string { return s.Other.ID }),
	textColumn("other_account", func(s whodid.Suggestion) string { return s.Other.Label() }),
	textColumn("reason", func(s whodid.Suggestion) string { return strings.Join(s.For, " ") }),
	textColumn("against", func(s whodid.Suggestion) string { return strings.Join(s.Against, " ") }),
}

func (a *app) reviewCommand() *cobra.Command {
	var query whodid.SuggestionQuery
	cmd := &cobra.Command{
		Use:   "review",
		Short: "List doubtful links, best first; on a terminal, step through them",
		Long:  "List doubtful links, best first. On a terminal, step through them, unless --format is given.",
		Args:  cobra.NoArgs,
	}
	as, curator := formatFlag(cmd), curatorFlags(cmd)
	cmd.Flags().StringVar(&query.Project, "project", "", "only where one of the two is active in this `project`")
	cmd.Flags().IntVar(&query.Limit, "limit", 0, "list at most this many `suggestions`")
	cmd.RunE = a.withDB(func(ctx context.Context, db *whodid.DB, _ []string) error {
		if isTerminal(a.in) && isTerminal(os.Stdout) && !cmd.Flags().Changed("format") {
			return (&review{app: a, db: db, by: curator(), project: query.Project}).run(ctx, readLines(a.in))
		}
		suggestions, err := db.Suggestions(ctx, query)
		if err != nil || *as != asTable {
			return list(a.out, *as, suggestionColumns, listed(suggestions, err))
		}
		if len(suggestions) == 0 {
			a.say("Nothing waits for review.")
		}
		for _, s := range suggestions {
			who, other := s.Sides()
			a.say(fmt.Sprintf("%.2f  %s  and  %s", s.Score, s.Account.Label(), s.Other.Label()))
			a.sayEvidence(s.For, s.Against)
			a.say("  decide   ", a.program(), " merge|split ", shellWord(who), " ", shellWord(other))
			a.say()
		}
		return nil
	})
	return cmd
}

// readLines reads in the background, so that an interrupt need not wait for a line.
func readLines(in io.Reader) <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(in); scanner.Scan(); {
			lines <- scanner.Text()
		}
	}()
	return lines
}

// nextAnswer returns the next line, trimmed and in lower case. There is none after an interrupt or
// at the end of the input.
func nextAnswer(ctx context.Context, lines <-chan string) (word string, answered bool) {
	select {
	case word, answered = <-lines:
	case <-ctx.Done():
	}
	return strings.ToLower(strings.TrimSpace(word)), answered
}

// review is one sitting at a terminal.
type review struct {
	*app
	db      *whodid.DB
	by      whodid.Curator
	project string
	answers []answer
}

// answer is a suggestion that was dealt with.
type answer struct {
	accounts [2]string
	decision int64 // 0 if it was skipped
}

func (r *review) run(ctx context.Context, lines <-chan string) error {
	for {
		next, waiting, err := r.next(ctx)
		if err != nil {
			return err
		} else if waiting == 0 && len(r.answers) == 0 {
			r.say("Nothing waits for review.")
			return nil
		}
		prompt := "[s]ame, [d]ifferent, s[k]ip, [u]ndo, [q]uit? "
		if waiting == 0 {
			prompt = "That was the last one. [u]ndo, [q]uit? "
		} else if err := r.present(ctx, next, waiting); err != nil {
			return err
		}
		fmt.Fprint(r.out, prompt)
		if err := r.out.Flush(); err != nil {
			return err
		}
		word, answered := nextAnswer(ctx, lines)
		if !answered || word == "q" || word == "quit" || waiting == 0 && word != "u" && word != "undo" {
			return nil
		}
		if err := r.obey(ctx, word, next); errors.Is(err, whodid.ErrConflict) {
			r.say(err.Error())
		} else if err != nil {
			return err
		}
		r.say()
	}
}

// next returns the best suggestion that was not skipped, and how many such there are.
func (r *review) next(ctx context.Context) (whodid.Suggestion, int, error) {
	waiting, err := r.db.Waiting(ctx, r.project)
	if err != nil {
		return whodid.Suggestion{}, 0, err
	}
	best, err := r.db.Suggestions(ctx, whodid.SuggestionQuery{Project: r.project, Limit: len(r.answers) + 1})
	for skipped, s := range best {
		if !slices.Contains(r.answers, answer{accounts: [2]string{s.Account.ID, s.Other.ID}}) {
			return s, int(waiting) - skipped, nil
		}
	}
	return whodid.Suggestion{}, 0, err
}

func (r *review) present(ctx context.Context, s whodid.Suggestion, waiting int) error {
	r.say(fmt.Sprintf("Score %.2f, %d to go", s.Score, waiting))
	who, other := s.Sides()
	for i, side := range []string{who, other} {
		accounts, err := store.All(r.db.Accounts(ctx, side, whodid.AccountQuery{AsPreferred: true}))
		if err != nil {
			return err
		}
		marker := "  " + "AB"[i:i+1] + "  "
		for _, account := range accounts {
			r.say(marker, account.Label(), "  ", english.Count(account.Activities, "activity", "activities"), "  ", period(account.Totals))
			marker = "     "
		}
	}
	r.sayEvidence(s.For, s.Against)
	return nil
}

func (r *review) obey(ctx context.Context, word string, s whodid.Suggestion) (err error) {
	var decision whodid.Decision
	who, other := s.Sides()
	switch word {
	case "s", "same":
		decision, err = r.db.Merge(ctx, r.by, who, other)
	case "d", "different":
		decision, err = r.db.Split(ctx, r.by, who, other)
	case "k", "skip":
	case "u", "undo":
		return r.undo(ctx)
	default:
		r.say("Type one of the letters in brackets, then Enter.")
		return nil
	}
	if err != nil {
		return err
	}
	r.answers = append(r.answers, answer{[2]string{s.Account.ID, s.Other.ID}, decision.Number})
	if decision.Number != 0 {
		r.sayDecision(decision)
	}
	return nil
}

// undo takes back the last answer of this sitting, and nobody else's decision.
func (r *review) undo(ctx context.Context) error {
	if len(r.answers) == 0 {
		r.say("There is nothing to undo in this review.")
		return nil
	}
	last := r.answers[len(r.answers)-1]
	r.answers = r.answers[:len(r.answers)-1]
	if last.decision == 0 {
		return nil
	}
	entry, err := r.db.Undo(ctx, r.by, last.decision)
	if err == nil {
		r.sayDecision(entry)
	}
	return err
}
