package store

import (
	"context"
	"encoding/json"
	"maps"
	"math"
	"slices"

	"github.com/whodid/whodid/internal/record"
)

// Census counts what a database holds.
type Census struct {
	Sources     int64                 `json:"sources"`
	Accounts    map[record.Kind]int64 `json:"accounts"`
	Signatures  int64                 `json:"signatures"` // the git accounts among them
	Unlinked    int64                 `json:"unlinked"`   // human accounts without a person
	People      int64                 `json:"people"`
	Suggestions int64                 `json:"suggestions"`
	// Repeats counts, of the accounts that are not human, those that are another's noreply address.
	Repeats map[record.Kind]int64 `json:"repeats,omitempty"`
}

// Attribution divides what was written in a source by who wrote it.
type Attribution struct {
	People     int64 `json:"people"`     // who had any role there
	ByPeople   int64 `json:"by_people"`  // commits, pull requests and messages that have a person
	Automated  int64 `json:"automated"`  // those of bots, agents and relays
	Unassigned int64 `json:"unassigned"` // those of unlinked, placeholder and deleted accounts
}

// Figures sums up the last resolution.
type Figures struct {
	Census   Census
	BySource map[int64]Attribution
	Active   map[record.Month]int64 // people with any role in the month
	Waiting  map[string]int64       // suggestions with a side in the project
	Systems  []record.System        // those that have accounts
}

// Figures reads the sums, with the present number of enabled sources.
func (r Reader) Figures(ctx context.Context) (Figures, error) {
	f := Figures{Census: Census{Accounts: map[record.Kind]int64{}}}
	var body string
	var sources int64
	err := r.one(ctx, []param{&body, &sources}, "SELECT body, (SELECT count(*) FROM source WHERE disabled = 0) FROM figures")
	if err == nil {
		err = json.Unmarshal([]byte(body), &f)
	}
	f.Census.Sources = sources
	return f, err
}

// Census counts the sources, accounts, people and suggestions.
func (r Reader) Census(ctx context.Context) (Census, error) {
	f, err := r.Figures(ctx)
	return f.Census, err
}

func (tx *Tx) saveFigures(ctx context.Context, f Figures) error {
	body, err := json.Marshal(f)
	if err == nil {
		_, err = tx.exec(ctx, "UPDATE figures SET body = $1 WHERE body <> $1", string(body))
	}
	return err
}

func figuresOf(l *loadedFacts, outcome *record.Outcome) Figures {
	c := Census{Accounts: map[record.Kind]int64{}, People: int64(len(outcome.People)), Suggestions: int64(len(outcome.Suggestions))}
	systems := map[record.System]int64{}
	for i := range outcome.Standings {
		s := &outcome.Standings[i]
		c.Accounts[s.Kind]++
		systems[l.Accounts[i].Key.System]++
		if s.Kind == record.Human && s.Person == record.Nobody {
			c.Unlinked++
		}
	}
	c.Signatures, c.Repeats = systems[record.Git], repeats(l, outcome)
	return Figures{c, attributions(l, outcome), activePeople(l, outcome), waitingByProject(l, outcome), slices.Sorted(maps.Keys(systems))}
}

func repeats(l *loadedFacts, outcome *record.Outcome) map[record.Kind]int64 {
	kinds, counts := map[record.AccountKey]record.Kind{}, map[record.Kind]int64{}
	for i := range outcome.Standings {
		if kind := outcome.Standings[i].Kind; kind != record.Human {
			kinds[l.Accounts[i].Key] = kind
		}
	}
	for key, kind := range kinds {
		if kinds[noreplyOwner(key)] == kind {
			counts[kind]++
		}
	}
	return counts
}

func waitingByProject(l *loadedFacts, outcome *record.Outcome) map[string]int64 {
	waiting, seen := map[string]int64{}, map[string]bool{}
	for _, s := range outcome.Suggestions {
		clear(seen)
		for _, source := range slices.Concat(l.Accounts[s.Account].Sources, l.Accounts[s.Other].Sources) {
			if project := l.Sources[source].Project; !seen[project] {
				seen[project] = true
				waiting[project]++
			}
		}
	}
	return waiting
}

func attributions(l *loadedFacts, outcome *record.Outcome) map[int64]Attribution {
	shares, people := make([]Attribution, len(l.Sources)), make([][]record.Index, len(l.Sources))
	for _, c := range l.contributions {
		switch s, share := &outcome.Standings[l.index(c.account)], &shares[c.source]; {
		case s.Person != record.Nobody:
			share.ByPeople += int64(c.authored)
			people[c.source] = append(people[c.source], s.Person)
		case s.Kind.IsAutomation():
			share.Automated += int64(c.authored)
		default:
			share.Unassigned += int64(c.authored)
		}
	}
	bySource := map[int64]Attribution{}
	for id, source := range l.sources {
		slices.Sort(people[source])
		shares[source].People = int64(len(slices.Compact(people[source])))
		bySource[id] = shares[source]
	}
	return bySource
}

func activePeople(l *loadedFacts, outcome *record.Outcome) map[record.Month]int64 {
	// Each person's accounts are chained, so that a month need only remember whom it counted last.
	first, next := slices.Repeat([]record.Index{record.Nobody}, len(l.Accounts)), make([]record.Index, len(l.Accounts))
	for i := range outcome.Standings {
		if person := outcome.Standings[i].Person; person != record.Nobody {
			first[person], next[i] = record.Index(i), first[person]
		}
	}
	months := make([]struct{ people, counted int32 }, math.MaxUint16+1)
	for person := range int32(len(first)) {
		for i := first[person]; i != record.Nobody; i = next[i] {
			for _, month := range l.Accounts[i].Months {
				if m := &months[month]; m.counted != person+1 {
					m.people, m.counted = m.people+1, person+1
				}
			}
		}
	}
	active := map[record.Month]int64{}
	for month, m := range months {
		if m.people > 0 {
			active[record.Month(month)] = int64(m.people)
		}
	}
	return active
}
