package resolve_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/whodid/whodid/internal/automation"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/resolve"
	"github.com/whodid/whodid/internal/testenv"
)

// world builds facts and asks about their outcome. It starts with one repository.
type world struct {
	*testing.T
	facts record.Facts
	rules string
}

type option func(*record.Summary)

func newWorld(t *testing.T) *world {
	w := &world{T: t}
	w.source("default")
	return w
}

func (w *world) source(project string, mailmap ...string) option {
	number := int32(len(w.facts.Sources))
	w.facts.Sources = append(w.facts.Sources, record.Origin{Kind: "git", Location: "repo" + strconv.Itoa(int(number)), Project: project})
	w.mailmap(number, mailmap...)
	return func(a *record.Summary) { a.Sources = append(a.Sources, number) }
}

func (w *world) mailmap(source int32, lines ...string) {
	origin := &w.facts.Sources[source]
	for i, line := range lines {
		origin.Mailmap = append(origin.Mailmap, record.Line{Ref: origin.Location + "/.mailmap:" + strconv.Itoa(i+1), Text: line})
	}
}

func year(y int) int64 { return time.Date(y, 6, 1, 0, 0, 0, 0, time.UTC).Unix() }

// active spreads some commits evenly from one year to another.
func active(commits int32, from, to int) option {
	return func(a *record.Summary) {
		a.Tally = record.Tally{Activities: commits, Authored: commits, Zones: a.Zones}
		for i := range int64(commits) {
			a.AddTime(year(from) + (year(to)-year(from))*i/max(int64(commits)-1, 1))
		}
	}
}

func zone(hours int16) option {
	return func(a *record.Summary) { a.Zones = []record.ZoneCount{{Minutes: hours * 60, Count: 1}} }
}

func created(y int) option { return func(a *record.Summary) { a.CreatedAt = year(y) } }

func typed(word string) option { return func(a *record.Summary) { a.Type = word } }

func email(address string) option { return func(a *record.Summary) { a.Email = address } }

func had(login string, from, to int) option {
	return func(a *record.Summary) {
		a.Sightings = append(a.Sightings, record.Sighting{Field: record.LoginField, Value: login, First: year(from), Last: year(to)})
	}
}

func (w *world) add(a record.Summary, options ...option) record.Index {
	a.ID = a.Key.UUID()
	for _, o := range options {
		o(&a)
	}
	if a.Sources == nil && a.Key.System != record.Roster && (a.Name != "" || a.Email != "" || a.Login != "") {
		a.Sources = []int32{0}
	}
	if at := slices.IndexFunc(w.facts.Accounts, func(old record.Summary) bool { return old.ID == a.ID }); at >= 0 {
		if a.Sources != nil {
			w.facts.Accounts[at] = a
		}
		return record.Index(at)
	}
	w.facts.Accounts = append(w.facts.Accounts, a)
	at := record.Index(len(w.facts.Accounts) - 1)
	if noreply, ok := record.ParseNoreply(a.Email); ok && noreply.Account.Key != "" {
		w.add(record.Summary{Key: noreply.Account})
	}
	return at
}

func splitSignature(signature string) (name, address string) {
	name, address, _ = strings.Cut(signature, "<")
	return strings.TrimSpace(name), strings.TrimSuffix(address, ">")
}

// git adds "Name <address>". Unless told otherwise it has the same clock and years as all others,
// which is the hardest case for keeping people apart.
func (w *world) git(signature string, options ...option) record.Index {
	name, address := splitSignature(signature)
	return w.add(record.Summary{Key: record.Signature(name, address), Name: name, Email: address},
		append([]option{zone(2), active(6, 2020, 2022)}, options...)...)
}

func (w *world) mail(signature string, options ...option) record.Index {
	name, address := splitSignature(signature)
	return w.add(record.Summary{Key: record.Sender(name, address), Name: name, Email: address}, append([]option{active(6, 2020, 2022)}, options...)...)
}

func (w *world) user(system record.System, host, key, login, name string, options ...option) record.Index {
	return w.add(record.Summary{Key: record.AccountKey{System: system, Host: host, Key: key}, Login: login, Name: name},
		append([]option{active(6, 2020, 2022)}, options...)...)
}

func (w *world) github(id int, login, name string, options ...option) record.Index {
	return w.user(record.GitHub, record.GitHubHost, strconv.Itoa(id), login, name, options...)
}

func (w *world) jira(username, name string, options ...option) record.Index {
	return w.user(record.Jira, "jira.kiln.example", username, username, name, options...)
}

func (w *world) roster(id, signature string) record.Index {
	name, address := splitSignature(signature)
	return w.add(record.Summary{Key: record.RosterKey(id), Name: name, Email: address})
}

func (w *world) tie(evidence record.EvidenceType, a, other record.Index, value string) *record.Tie {
	w.facts.Ties = append(w.facts.Ties, record.Tie{Type: evidence, Account: a, Other: other, Value: value, Count: 6, Ref: "c0ffee", At: year(2023)})
	return &w.facts.Ties[len(w.facts.Ties)-1]
}

func (w *world) resolution(address, login string, y int) {
	w.facts.Resolutions = append(w.facts.Resolutions, record.Resolution{Email: address, Login: login, Source: "seed", At: year(y)})
}

func (w *world) targets(accounts ...record.Index) (targets []record.Target) {
	for _, a := range accounts {
		targets = append(targets, record.Target{Account: w.facts.Accounts[a].ID})
	}
	return targets
}

func (w *world) decide(step record.Step) {
	w.facts.Decisions = append(w.facts.Decisions, record.Decision{
		Number: int64(len(w.facts.Decisions) + 1), By: "curator", At: time.Unix(year(2024), 0), Steps: []record.Step{step},
	})
}

func (w *world) merge(a, b record.Index) {
	w.decide(record.Step{Action: record.Merge, Left: w.targets(a), Right: w.targets(b)})
}

func (w *world) split(a, b record.Index) {
	w.decide(record.Step{Action: record.Split, Left: w.targets(a), Right: w.targets(b)})
}

func (w *world) exclude(value string) { w.decide(record.Step{Action: record.Exclude, Value: value}) }

func (w *world) outcome() record.Outcome {
	rules, err := automation.Load(w.rules)
	testenv.Must(w, err)
	return resolve.People(w.facts, rules)
}

func (w *world) standing(a record.Index) record.Standing { return w.outcome().Standings[a] }

func (w *world) person(a record.Index) record.Person {
	w.Helper()
	out := w.outcome()
	at := slices.IndexFunc(out.People, func(p record.Person) bool { return p.Anchor == out.Standings[a].Person })
	if at < 0 {
		w.Fatalf("%s has no person", w.label(a))
	}
	return out.People[at]
}

func (w *world) label(a record.Index) string { return strconv.Quote(w.facts.Accounts[a].Key.Key) }

// same checks that the accounts are one person, and that the rule links one of them.
func (w *world) same(rule string, accounts ...record.Index) {
	w.Helper()
	standings := w.outcome().Standings
	var rules []string
	for _, a := range accounts {
		if standings[a].Person == record.Nobody || standings[a].Person != standings[accounts[0]].Person {
			w.Errorf("%s and %s are not one person", w.label(accounts[0]), w.label(a))
			return
		}
		rules = append(rules, standings[a].Link.Rule)
	}
	if !slices.Contains(rules, rule) {
		w.Errorf("%s is linked by %q, want %s", w.label(accounts[0]), rules, rule)
	}
}

// apart checks that no two of the accounts are one person.
func (w *world) apart(accounts ...record.Index) {
	w.Helper()
	standings := w.outcome().Standings
	for i, a := range accounts {
		for _, b := range accounts[:i] {
			if standings[a].Person != record.Nobody && standings[a].Person == standings[b].Person {
				w.Errorf("%s and %s are one person: %s %s", w.label(a), w.label(b), standings[a].Link.Reason, standings[b].Link.Reason)
			}
		}
	}
}

func (w *world) suggestion(a, b record.Index) (record.Suggestion, bool) {
	out := w.outcome()
	set := func(a record.Index) record.Index {
		if out.Standings[a].Person == record.Nobody {
			return a
		}
		return out.Standings[a].Person
	}
	for _, s := range out.Suggestions {
		if set(s.Account) == set(a) && set(s.Other) == set(b) || set(s.Account) == set(b) && set(s.Other) == set(a) {
			return s, true
		}
	}
	return record.Suggestion{}, false
}

// suggested checks that two accounts are apart and offered for review, with the words against it.
func (w *world) suggested(a, b record.Index, against string) {
	w.Helper()
	w.apart(a, b)
	if s, ok := w.suggestion(a, b); !ok {
		w.Errorf("%s and %s are not suggested", w.label(a), w.label(b))
	} else {
		w.says(strings.Join(s.Against, " "), against)
	}
}

func (w *world) says(text, want string) {
	w.Helper()
	if !strings.Contains(text, want) {
		w.Errorf("%q does not say %q", text, want)
	}
}

func (w *world) warns(want string) {
	w.Helper()
	var all string
	for _, warning := range w.outcome().Warnings {
		all += warning.Text
	}
	w.says(all, want)
}

func (w *world) isKind(a record.Index, want record.Kind) {
	w.Helper()
	if s := w.standing(a); s.Kind != want || want != record.Human && (s.Person != record.Nobody || s.Note == "") {
		w.Errorf("%s stands as %+v, want %s", w.label(a), s, want)
	}
}

func (w *world) unlinked(a record.Index) {
	w.Helper()
	if s := w.standing(a); s.Kind != record.Human || s.Person != record.Nobody || s.Method != "" {
		w.Errorf("%s stands as %+v, want unlinked", w.label(a), s)
	}
}

// invented returns a different full name for each number.
func invented(n int) string {
	word := func(n int) string {
		return string([]byte{"BDFGKLMNPRSTVZ"[n%14], "aeiou"[n/14%5], "rlnmk"[n/70%5], "aeiou"[n%5], "txzsp"[n/350%5]})
	}
	return word(n) + " " + word(n*3+1) + "sen"
}
