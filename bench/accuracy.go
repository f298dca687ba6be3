package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/automation"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/testenv"
)

// signaturesPerReview is how many signatures a curator is taken to review one suggestion for.
const signaturesPerReview = 25

// labelled is a history with the true person of each author's signature.
type labelled struct {
	repo  string
	truth map[signature]string
}

type signature struct{ name, email string }

// pairCounts counts hard pairs: two signatures of one person with different addresses.
type pairCounts struct{ right, wrong, missed, reviewed int }

func (c pairCounts) precision() float64 { return float64(c.right) / float64(max(c.right+c.wrong, 1)) }

func (c pairCounts) shareOfTrue(found int) float64 {
	return float64(found) / float64(max(c.right+c.missed, 1))
}

func (c pairCounts) String() string {
	return fmt.Sprintf("precision %.3f  recall %.3f  wrong %d  missed %d  errors %d  reviewed recall %.3f",
		c.precision(), c.shareOfTrue(c.right), c.wrong, c.missed, c.wrong+c.missed, c.shareOfTrue(c.reviewed))
}

// measureAccuracy hides each repository's .mailmap from whodid and scores it against that mailmap.
// Without repositories it takes the corpus's labelled histories, and checks the targets.
func measureAccuracy(ctx context.Context, b *bench, args []string) error {
	repos := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "--list" })
	histories, err := labelledHistories(repos)
	if err != nil {
		return err
	}
	var pooled pairCounts
	for _, h := range histories {
		c, err := score(ctx, b, h, len(repos) < len(args))
		if err != nil {
			return err
		}
		fmt.Printf("%-16s%v\n", filepath.Base(h.repo), c)
		pooled = pairCounts{pooled.right + c.right, pooled.wrong + c.wrong, pooled.missed + c.missed, pooled.reviewed + c.reviewed}
	}
	fmt.Printf("%-16s%v\n", "pooled", pooled)
	if len(repos) == 0 {
		b.atMost("errors", float64(pooled.wrong+pooled.missed), 245)
		b.atLeast("precision", pooled.precision(), 0.97)
		b.atLeast("reviewed recall", pooled.shareOfTrue(pooled.reviewed), 0.98)
	}
	return nil
}

func labelledHistories(repos []string) (histories []labelled, err error) {
	for _, repo := range repos {
		truth, err := truthFromMailmap(repo)
		if err != nil {
			return nil, err
		}
		histories = append(histories, labelled{repo, truth})
	}
	if len(repos) > 0 {
		return histories, nil
	}
	pattern, err := corpus("git", "*.people.tsv")
	if err != nil {
		return nil, err
	}
	files, _ := filepath.Glob(pattern)
	if len(files) == 0 {
		return nil, errors.New("no labels at " + pattern)
	}
	for _, file := range files {
		text, readErr := os.ReadFile(file)
		repo, err := history(strings.TrimSuffix(filepath.Base(file), ".people.tsv"))
		if err = errors.Join(readErr, err); err != nil {
			return nil, err
		}
		h := labelled{repo, map[signature]string{}}
		for line := range strings.Lines(string(text)) {
			// A name that is not UTF-8 has no one right spelling.
			if cells := strings.Split(line, "\t"); len(cells) == 4 && !strings.Contains(line, "\uFFFD") {
				h.truth[signature{cells[1], cells[2]}] = cells[0]
			}
		}
		histories = append(histories, h)
	}
	return histories, nil
}

// truthFromMailmap takes two authors for one person when git shows both under one address, or under
// one name and placeholder address. Bots are left out.
func truthFromMailmap(repo string) (map[signature]string, error) {
	rules, err := automation.Load("")
	if err != nil {
		return nil, err
	}
	log, err := testenv.Git(repo, "", "log", "--branches", "--tags", "--format=%an%x00%ae%x00%aN%x00%aE%x00")
	if err != nil {
		return nil, err
	}
	truth, mapped := map[signature]string{}, false
	for line := range strings.Lines(log) {
		f := strings.Split(line, "\x00")
		if len(f) != 5 || strings.Contains(f[0]+f[1], "[bot]") || record.Text(f[0]+f[1]) != f[0]+f[1] {
			continue
		}
		person := record.FoldAddress(f[3])
		if person == "" || rules.Match(automation.Email, person) != nil {
			person += " " + f[2]
		}
		truth[signature{strings.ReplaceAll(f[0], "\t", " "), f[1]}], mapped = person, mapped || f[1] != f[3]
	}
	if !mapped {
		return nil, fmt.Errorf("%s has no .mailmap that joins two addresses, so there is nothing to score against", repo)
	}
	return truth, nil
}

// predict returns the person of each labelled signature, and the pairs of people suggested, best first.
func predict(ctx context.Context, b *bench, h labelled) (people map[signature]string, suggested [][2]string, err error) {
	db, err := whodid.Open(ctx, b.newSQLite(), whodid.Options{})
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	runs, err := db.Collect(ctx, []string{h.repo}, whodid.CollectOptions{Kind: "git", NoMailmap: true})
	for _, run := range runs {
		err = errors.Join(err, run.Err)
	}
	if err != nil {
		return nil, nil, err
	}
	personOf := func(a whodid.Account) string {
		if a.Person == "" {
			return a.ID
		}
		return a.Person
	}
	people = map[signature]string{}
	for a, err := range db.Accounts(ctx, "", whodid.AccountQuery{}) {
		if err != nil {
			return nil, nil, err
		}
		if s := (signature{strings.ReplaceAll(a.Name, "\t", " "), a.Email}); a.Source == record.Git && h.truth[s] != "" {
			people[s] = personOf(a)
		}
	}
	if len(people) < len(h.truth) {
		return nil, nil, fmt.Errorf("%s: %d signatures have no account", h.repo, len(h.truth)-len(people))
	}
	suggestions, err := db.Suggestions(ctx, whodid.SuggestionQuery{})
	for _, s := range suggestions[:min(len(suggestions), len(h.truth)/signaturesPerReview)] {
		suggested = append(suggested, [2]string{personOf(s.Account), personOf(s.Other)})
	}
	return people, suggested, err
}

func score(ctx context.Context, b *bench, h labelled, list bool) (c pairCounts, err error) {
	people, suggested, err := predict(ctx, b, h)
	if err != nil {
		return c, err
	}
	want, got, afterReview := hardPairs(h.truth), hardPairs(people), hardPairs(review(h.truth, people, suggested))
	var mistakes []string
	note := func(what string, p [2]signature) {
		mistakes = append(mistakes, fmt.Sprintf("%s\t%q <%q>\t%q <%q>\n", what, p[0].name, p[0].email, p[1].name, p[1].email))
	}
	for p := range got {
		if !want[p] {
			c.wrong++
			note("wrong", p)
		}
	}
	for p := range want {
		if afterReview[p] {
			c.reviewed++
		}
		if !got[p] {
			c.missed++
			note("missed", p)
		}
	}
	if c.right = len(want) - c.missed; list {
		slices.Sort(mistakes)
		fmt.Print(strings.Join(mistakes, ""))
	}
	return c, nil
}

func hardPairs(people map[signature]string) map[[2]signature]bool {
	pairs, signatures := map[[2]signature]bool{}, map[string][]signature{}
	for s, person := range people {
		for _, other := range signatures[person] {
			if order := strings.Compare(strings.ToLower(s.email), strings.ToLower(other.email)); order < 0 {
				pairs[[2]signature{s, other}] = true
			} else if order > 0 {
				pairs[[2]signature{other, s}] = true
			}
		}
		signatures[person] = append(signatures[person], s)
	}
	return pairs
}

// review returns the people after a curator has accepted the right suggestions.
func review(truth, people map[signature]string, suggested [][2]string) map[signature]string {
	truly := map[string][]string{}
	for s, person := range people {
		truly[person] = append(truly[person], truth[s])
	}
	mergedInto := map[string]string{}
	find := func(person string) string {
		for mergedInto[person] != "" {
			person = mergedInto[person]
		}
		return person
	}
	for _, pair := range suggested {
		right := slices.ContainsFunc(truly[pair[0]], func(person string) bool { return slices.Contains(truly[pair[1]], person) })
		if a, b := find(pair[0]), find(pair[1]); right && a != b {
			mergedInto[a] = b
		}
	}
	reviewed := map[signature]string{}
	for s, person := range people {
		reviewed[s] = find(person)
	}
	return reviewed
}
