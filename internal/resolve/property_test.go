package resolve_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/whodid/whodid/internal/record"
)

// tangle invents a world from few values, so that every rule meets every other.
func tangle(t *testing.T, random *rand.Rand) *world {
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	name := func() string {
		return pick("Jide Okafor", "J. Okafor", "Okafor, Jide", "Jide T. Okafor", "Ada Okafor", "jokafor", "Mira Holt", "mira", "zebrafinch", "Lin Zhou",
			"unknown", "", "kiln[bot]", "王晓兰", "M\xfcller \xff", "ъ ъ", "a \u0301 b", "(", `"`, "Mira (heron) Holt", ", ,")
	}
	login := func() string { return pick("heron", "jokafor", "zebrafinch", "mira") }
	address := func() string {
		return pick("jide@kiln.example", "JIDE@kiln.example", "mira@fern.example", "team@kiln.example", "zebrafinch@gmail.com", "root@localhost", "", "@", "\xfe@\xff",
			"x1@moss.example", "x2@moss.example", login()+"@users.noreply.github.com", pick("1", "2", "3")+"+"+login()+"@users.noreply.github.com")
	}
	line := func() string { return fmt.Sprintf("%s <%s> %s <%s>", name(), address(), pick("", name()), address()) }
	w := newWorld(t)
	places := []option{w.source("default", line(), line()), w.source("other", line()), w.source("default")}
	for range 5 + random.IntN(30) {
		from := 2015 + random.IntN(6)
		options := []option{places[random.IntN(3)], zone(int16(random.IntN(3) * 4)), active(1+random.Int32N(9), from, from+random.IntN(3))}
		switch random.IntN(10) {
		case 0:
			w.github(1+random.IntN(3), login(), name(), append(options, had(login(), from, from), had("tern", from, from+1), created(2012+random.IntN(9)))...)
		case 1:
			w.jira(login(), name(), options...)
		case 2:
			w.roster(pick("1", "2"), name()+" <"+address()+">")
		case 3:
			w.mail(name()+" <"+address()+">", options...)
		default:
			w.git(name()+" <"+address()+">", options...)
		}
	}
	anyone := func() record.Index { return random.Int32N(int32(len(w.facts.Accounts))) }
	for i := range random.IntN(8) {
		w.tie(record.PullLogin, anyone(), record.Nobody, login()).Detail = fmt.Sprint(i)
		w.tie([]record.EvidenceType{record.SignOff, record.CommittedBy, record.CitedTicket}[i%3], anyone(), anyone(), "").Detail = fmt.Sprint(i)
		if a := anyone(); w.facts.Accounts[a].Key.System == record.GitHub {
			w.tie(record.Attribution, a, record.Nobody, record.FoldAddress(address())).Detail = fmt.Sprint(i)
		}
	}
	for _, address := range []string{"x1@moss.example", "x2@moss.example", "mira@fern.example"}[:random.IntN(4)] {
		w.resolution(address, login(), 2014+random.IntN(9))
	}
	for range random.IntN(3) {
		w.merge(anyone(), anyone())
		if a, b := anyone(), anyone(); a != b {
			w.split(a, b)
		}
	}
	return w
}

func eachTangle(t *testing.T, test func(w *world, random *rand.Rand)) {
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 0))
		if test(tangle(t, random), random); t.Failed() {
			t.Fatalf("with seed %d", seed)
		}
	}
}

func shuffled[T any](random *rand.Rand, list []T) (result []T, movedTo []int32) {
	result, movedTo = make([]T, len(list)), make([]int32, len(list))
	for from, to := range random.Perm(len(list)) {
		result[to], movedTo[from] = list[from], int32(to)
	}
	return result, movedTo
}

func permuted(random *rand.Rand, facts record.Facts) record.Facts {
	var accountAt, sourceAt []int32
	facts.Accounts, accountAt = shuffled(random, facts.Accounts)
	facts.Sources, sourceAt = shuffled(random, facts.Sources)
	facts.Ties, _ = shuffled(random, facts.Ties)
	facts.Resolutions, _ = shuffled(random, facts.Resolutions)
	for i := range facts.Accounts {
		a := &facts.Accounts[i]
		a.Sightings, _ = shuffled(random, a.Sightings)
		a.Sources, _ = shuffled(random, a.Sources)
		for j, source := range a.Sources {
			a.Sources[j] = sourceAt[source]
		}
	}
	for i := range facts.Ties {
		for _, end := range []*record.Index{&facts.Ties[i].Account, &facts.Ties[i].Other} {
			if *end != record.Nobody {
				*end = accountAt[*end]
			}
		}
	}
	return facts
}

// told writes a whole outcome with accounts in place of their positions.
func told(w *world) (lines []string) {
	out := w.outcome()
	who := func(a record.Index) string {
		if a == record.Nobody {
			return "nobody"
		}
		return w.facts.Accounts[a].ID.String()
	}
	for a, s := range out.Standings {
		lines = append(lines, fmt.Sprintln(who(record.Index(a)), s.Kind, who(s.Person), s.Method, s.Login, s.Alias, s.Note, who(s.Link.To), s.Link.Rule, s.Link.Reason, s.Link.Evidence))
	}
	slices.Sort(lines)
	for _, p := range out.People {
		lines = append(lines, fmt.Sprintln(who(p.Anchor), p.Name, p.Email, p.Login, who(p.GitHub), who(p.GitLab), who(p.Roster)))
	}
	for _, s := range out.Suggestions {
		lines = append(lines, fmt.Sprintln(who(s.Account), who(s.Other), s.Score, s.For, s.Against))
	}
	for _, warning := range out.Warnings {
		lines = append(lines, fmt.Sprintln(who(warning.Account), warning.Text))
	}
	return lines
}

func TestOrderNeverMatters(t *testing.T) {
	eachTangle(t, func(w *world, random *rand.Rand) {
		want := told(w)
		w.facts = permuted(random, w.facts)
		if got := told(w); !slices.Equal(want, got) {
			t.Error(cmp.Diff(want, got))
		}
	})
}

func TestASplitIsNeverBridged(t *testing.T) {
	eachTangle(t, func(w *world, random *rand.Rand) {
		standings := w.outcome().Standings
		for _, a := range random.Perm(len(standings)) {
			if anchor := standings[a].Person; anchor != record.Nobody && anchor != record.Index(a) {
				w.split(anchor, record.Index(a))
				w.apart(anchor, record.Index(a))
				if s, again := w.suggestion(anchor, record.Index(a)); again {
					t.Errorf("suggested after the split: %+v", s)
				}
				return
			}
		}
	})
}

func TestEveryOutcomeIsWellFormed(t *testing.T) {
	eachTangle(t, func(w *world, _ *rand.Rand) {
		out := w.outcome()
		for a, s := range out.Standings {
			end := record.Index(a)
			for steps := 0; out.Standings[end].Link.To != record.Nobody && steps < len(out.Standings); steps++ {
				end = out.Standings[end].Link.To
			}
			linked := s.Link.To != record.Nobody
			if s.Person != record.Nobody && (end != s.Person || s.Kind != record.Human || s.Method == "") || linked && (s.Link.Rule == "" || s.Link.Reason == "") {
				t.Errorf("%s stands as %+v", w.label(record.Index(a)), s)
			}
		}
		for _, s := range out.Suggestions {
			w.apart(s.Account, s.Other)
			if len(s.For) == 0 || len(s.Against) == 0 || s.Score < 0 || s.Score > 1 {
				t.Errorf("suggestion: %+v", s)
			}
		}
		for _, line := range told(w) {
			if !utf8.ValidString(line) {
				t.Errorf("not text: %q", line)
			}
		}
	})
}
