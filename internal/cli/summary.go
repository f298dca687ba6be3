package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/english"
	"github.com/whodid/whodid/internal/store"
)

var kindNouns = []struct {
	kind      whodid.Kind
	one, many string
}{
	{whodid.Bot, "bot", "bots"}, {whodid.Agent, "AI agent", "AI agents"}, {whodid.Relay, "relay", "relays"},
	{whodid.Placeholder, "placeholder", "placeholders"}, {whodid.Deleted, "deleted account", "deleted accounts"},
}

// saySummary ends a collect: what the accounts became, the most active people, and what to run next.
func (a *app) saySummary(ctx context.Context, db *whodid.DB) error {
	const shown = 10
	census, err := db.Census(ctx)
	if err != nil {
		return err
	}
	top, err := store.All(db.People(ctx, "", whodid.PeopleQuery{Limit: shown}))
	if err != nil {
		return err
	}
	a.say()
	a.say(describeCensus(census))
	a.say(english.Count(census.Suggestions, "suggestion waits", "suggestions wait"), " for review.")
	if len(top) == 0 {
		return nil
	}
	a.say()
	if err := list(a.out, asTable, summaryColumns, listed(top, nil)); err != nil {
		return err
	}
	a.sayNextSteps(top, census)
	return nil
}

// describeCensus gives a sentence such as "9 signatures became 5 people and 1 bot."
func describeCensus(census whodid.Census) string {
	others := -census.Signatures
	for _, accounts := range census.Accounts {
		others += accounts
	}
	var seen []string
	if census.Signatures > 0 {
		seen = append(seen, english.Count(census.Signatures, "signature", "signatures"))
		if others > 0 {
			seen = append(seen, english.Count(others, "other account", "other accounts"))
		}
	} else {
		seen = append(seen, english.Count(others, "account", "accounts"))
	}
	became := []string{english.Count(census.People, "person", "people")}
	for _, noun := range kindNouns {
		if accounts := census.Accounts[noun.kind] - census.Repeats[noun.kind]; accounts > 0 || noun.kind == whodid.Bot {
			became = append(became, english.Count(accounts, noun.one, noun.many))
		}
	}
	if census.Unlinked > 0 {
		became = append(became, english.Count(census.Unlinked, "unlinked account", "unlinked accounts"))
	}
	last := len(became) - 1
	return strings.Join(seen, " and ") + " became " + strings.Join(became[:last], ", ") + " and " + became[last] + "."
}

var summaryColumns = []column[whodid.Person]{
	textColumn("most active", func(p whodid.Person) string { return p.Name }),
	textColumn("email", func(p whodid.Person) string { return p.Email }),
	numberColumn("accounts", func(p whodid.Person) int64 { return p.Accounts }),
	numberColumn("authored", func(p whodid.Person) int64 { return p.Authored }),
	textColumn("active", func(p whodid.Person) string { return period(p.Totals) }),
}

func (a *app) sayNextSteps(top []whodid.Person, census whodid.Census) {
	// The example is the most active person who has several accounts, and so some evidence to show.
	example := slices.MaxFunc(top, func(p, q whodid.Person) int { return int(min(p.Accounts, 2) - min(q.Accounts, 2)) })
	steps := [][2]string{{"people", "everybody"}, {"why " + example.ID, "the evidence for one person"}}
	if census.Suggestions > 0 {
		steps = append(steps, [2]string{"review", "the links that need a human"})
	}
	a.say()
	a.say("Next:")
	for _, step := range steps {
		a.say(fmt.Sprintf("  %s %-41s # %s", a.program(), step[0], step[1]))
	}
}
