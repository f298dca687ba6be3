package whodid

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
	"github.com/whodid/whodid/internal/testenv"
)

// world is a few invented sources whose names and addresses collide often.
type world struct {
	*rand.Rand
	sources []Source
	facts   []record.Batch // what each source ends up with
}

func pick[T any](w *world, items ...T) T { return items[w.IntN(len(items))] }

func (w *world) name() string {
	return pick(w, "Mira Holt", "mira holt", "M. Holt", "mholt", "Dev Anand", "Anand, Dev", "Ola Brandt", "Tove Ås", "sam", "", "B\xf8", "glaze[bot]")
}

func (w *world) address() string {
	return pick(w, "mira@kiln.example", "Mira@Kiln.example", "mholt@fern.example", "dev@anand.example", "team@kiln.example", "root@localhost",
		"ola@moss.example", "t@fjord.example", "", "11+mholt@users.noreply.github.com", "12+danand@users.noreply.github.com", "mholt@users.noreply.github.com")
}

func (w *world) signature() record.AccountKey { return record.Signature(w.name(), w.address()) }

func (w *world) moment() time.Time { return time.Unix(1_500_000_000+w.Int64N(40)*5_000_000, 0) }

func (w *world) commit() record.Activity {
	author := record.Role{Name: record.Author, Account: w.signature(), Zone: record.Zone{Minutes: pick[int16](w, 60, -480), Known: true}}
	return record.Activity{Kind: record.Commit, Ref: fmt.Sprintf("%040x", w.Uint64()), At: w.moment(), Roles: []record.Role{
		author,
		{Name: record.Committer, Account: pick(w, author.Account, w.signature()), At: w.moment()},
		{Name: record.Signer, Account: pick(w, author.Account, w.signature(), record.AccountKey{})},
	}}
}

func (w *world) user() record.AccountKey {
	return record.AccountKey{System: record.GitHub, Host: record.GitHubHost, Key: pick(w, "11", "12", "13")}
}

func newWorld(seed uint64) *world {
	w := &world{Rand: rand.New(rand.NewPCG(seed, 0))}
	shared := []record.Activity{w.commit(), w.commit(), w.commit(), w.commit()}
	for _, location := range []string{"/alpha", "/beta", "/gamma"} {
		batch := record.Batch{Activities: slices.Clone(shared[:w.IntN(5)])}
		for range 6 {
			c := w.commit()
			batch.Activities = append(batch.Activities, c)
			batch.Evidence = append(batch.Evidence, pick(w,
				record.Evidence{Type: record.PullLogin, Ref: c.Ref, Account: c.Roles[0].Account, Value: pick(w, "mholt", "danand")},
				record.Evidence{Type: record.MailmapLine, Ref: ".mailmap:" + c.Ref, Detail: c.Ref, Value: fmt.Sprintf("%s <%s> <%s>", w.name(), w.address(), w.address())},
			))
		}
		w.sources, w.facts = append(w.sources, Source{Kind: "git", Location: location, Project: pick(w, "one", "two")}), append(w.facts, batch)
	}
	var forge record.Batch
	for version := range int64(8) {
		forge.Accounts = append(forge.Accounts, record.Account{Key: w.user(), Name: w.name(), Login: pick(w, "mholt", "danand", ""), SeenAt: w.moment()})
		forge.Activities = append(forge.Activities, record.Activity{
			Kind: record.PullRequest, Ref: "github:GithubPullRequest:github.com:" + pick(w, "1", "2", "3"), At: w.moment(), UpdatedAt: time.Unix(version+1, 0),
			Roles: []record.Role{{Name: record.Author, Account: w.user()}, {Name: record.Assignee, Account: w.user()}}, Pull: &record.PullDetail{},
		})
	}
	for _, key := range []string{"11", "12", "13"} { // as a forge does for every user whom it names
		forge.Accounts = append(forge.Accounts, record.Account{Key: record.AccountKey{System: record.GitHub, Host: record.GitHubHost, Key: key}, Type: "User"})
	}
	w.sources = append(w.sources, Source{Kind: "github", Location: "https://github.com/kiln/glaze", Host: record.GitHubHost, Project: "one"})
	w.facts = append(w.facts, forge)
	return w
}

func (w *world) loadWhole(t *testing.T, location string) *DB {
	db := open(t, location)
	for i, source := range w.sources {
		feed(t, db, source, w.facts[i])
	}
	testenv.Must(t, db.Resolve(t.Context()))
	return db
}

// loadInPieces gives the same facts in any order, some twice, with commits that come and go between.
func (w *world) loadInPieces(t *testing.T, location string) *DB {
	type piece struct {
		source  int
		batches []record.Batch
	}
	var pieces []piece
	for i, facts := range w.facts {
		parts := make([]record.Batch, 3)
		for _, a := range facts.Activities {
			part := &parts[w.IntN(3)]
			part.Activities = append(part.Activities, a)
		}
		for _, e := range facts.Evidence {
			part := &parts[w.IntN(3)]
			part.Evidence = append(part.Evidence, e)
		}
		for _, a := range facts.Accounts {
			part := &parts[w.IntN(3)]
			part.Accounts = append(part.Accounts, a)
		}
		for _, part := range append(parts, parts[0]) {
			pieces = append(pieces, piece{i, []record.Batch{part}})
		}
		if passing, own := w.commit(), facts.Activities[0]; own.Kind == record.Commit {
			pieces = append(pieces,
				piece{i, []record.Batch{{Activities: []record.Activity{passing}}, {Withdrawn: []string{passing.Ref}}}},
				piece{i, []record.Batch{{Withdrawn: []string{own.Ref}}, {Activities: []record.Activity{own}, Evidence: facts.Evidence}}})
		}
	}
	w.Shuffle(len(pieces), func(i, j int) { pieces[i], pieces[j] = pieces[j], pieces[i] })
	db := open(t, location)
	for _, p := range pieces {
		if feed(t, db, w.sources[p.source], p.batches...); w.IntN(4) == 0 {
			testenv.Must(t, db.Resolve(t.Context()))
		}
	}
	return db
}

func TestOrderBatchingAndEngineNeverMatter(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		for seed := range uint64(8) {
			w := newWorld(seed)
			want := settled(t, w.loadWhole(t, testenv.SQLite(t)))
			if diff := cmp.Diff(want, settled(t, w.loadInPieces(t, newDB()))); diff != "" {
				t.Fatalf("seed %d: %s", seed, diff)
			}
		}
	})
}

// decideAtRandom makes a decision, and reports false if it was rightly refused.
func (w *world) decideAtRandom(t *testing.T, db *DB, accounts []Account) bool {
	who := func() string {
		a := pick(w, accounts...)
		return pick(w, a.ID, a.UUID, a.Email)
	}
	var err error
	switch w.IntN(4) {
	case 0:
		_, err = db.Merge(t.Context(), tess, who(), who())
	case 1:
		_, err = db.Split(t.Context(), tess, who(), who())
	case 2:
		_, err = db.Mark(t.Context(), tess, who(), pick(w, Bot, Human))
	default:
		_, err = db.Exclude(t.Context(), tess, pick(w, w.name(), w.address()))
	}
	if !errors.Is(err, ErrConflict) && !errors.Is(err, ErrInvalid) {
		testenv.Must(t, err)
	}
	return err == nil
}

// Checking after each step also shows that every standing decision is obeyed.
func TestUndoRestoresPeopleAndIDs(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		for seed := range uint64(4) {
			w := newWorld(seed)
			db := w.loadWhole(t, newDB())
			accounts, err := store.All(db.Accounts(t.Context(), "", AccountQuery{}))
			testenv.Must(t, err)
			states := [][]string{settled(t, db)}
			for range 8 {
				if w.decideAtRandom(t, db, accounts) {
					states = append(states, settled(t, db))
				}
			}
			for _, want := range slices.Backward(states[:len(states)-1]) {
				_, err := db.Undo(t.Context(), tess, 0)
				testenv.Must(t, err)
				if diff := cmp.Diff(want, settled(t, db)); diff != "" {
					t.Fatalf("seed %d: %s", seed, diff)
				}
			}
		}
	})
}

func TestASplitIsNeverBridged(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		for seed := range uint64(4) {
			w := newWorld(seed)
			db := w.loadWhole(t, newDB())
			accounts, err := store.All(db.Accounts(t.Context(), "", AccountQuery{}))
			testenv.Must(t, err)
			linked := pick(w, slices.DeleteFunc(slices.Clone(accounts), func(a Account) bool { return a.Link.To == "" })...)
			_, err = db.Split(t.Context(), tess, linked.ID, linked.Link.To)
			testenv.Must(t, err)
			for step := range uint64(6) {
				w.decideAtRandom(t, db, accounts)
				feed(t, db, w.sources[0], newWorld(100*seed + step + 10).facts[0])
				testenv.Must(t, db.Resolve(t.Context()))
				pair, err := store.All(db.Accounts(t.Context(), "", AccountQuery{IDs: []string{linked.ID, linked.Link.To}}))
				testenv.Must(t, err)
				if pair[0].Person != "" && pair[0].Person == pair[1].Person {
					t.Fatalf("seed %d: %s and %s are one person again", seed, pair[0].Label(), pair[1].Label())
				}
			}
		}
	})
}

func TestPagesAddUpToTheWholeListing(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		db := newWorld(1).loadWhole(t, newDB())
		samePaged(t, func(after *Person, limit int) ([]Person, error) {
			return store.All(db.People(t.Context(), "", PeopleQuery{After: after, Limit: limit}))
		})
		samePaged(t, func(after *Activity, limit int) ([]Activity, error) {
			return store.All(db.Activity(t.Context(), "", ActivityQuery{After: after, Limit: limit}))
		})
		samePaged(t, func(after *Suggestion, limit int) ([]Suggestion, error) {
			return db.Suggestions(t.Context(), SuggestionQuery{After: after, Limit: limit})
		})
	})
}

func samePaged[T any](t *testing.T, page func(after *T, limit int) ([]T, error)) {
	t.Helper()
	whole, err := page(nil, 0)
	testenv.Must(t, err)
	var paged []T
	for next, err := page(nil, 2); len(next) > 0 && len(paged) <= len(whole); next, err = page(&next[len(next)-1], 2) {
		testenv.Must(t, err)
		paged = append(paged, next...)
	}
	if diff := cmp.Diff(whole, paged); diff != "" || len(whole) < 3 {
		t.Errorf("%d rows: %s", len(whole), diff)
	}
}
