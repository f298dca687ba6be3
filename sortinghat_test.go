package whodid

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/whodid/whodid/internal/exchange"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/testenv"
)

func importRegistry(t *testing.T, db *DB, registry record.Registry) Imported {
	t.Helper()
	var file bytes.Buffer
	testenv.Must(t, exchange.WriteSortingHat(&file, registry, time.Now()))
	result, err := db.ImportSortingHat(t.Context(), "hat.json", &file, ImportOptions{By: tess})
	testenv.Must(t, err)
	return result
}

// registry groups the world's identities at random, and so often wrongly.
func (w *world) registry() (registry record.Registry) {
	ids := w.Perm(20)
	for len(ids) > 4 {
		person := record.Individual{ID: fmt.Sprint("u", pick(w, ids[0], ids[0]+100)), Name: record.Text(w.name()), Bot: w.IntN(8) == 0, Locked: w.IntN(6) == 0}
		for range 1 + w.IntN(4) {
			identity := pick(w, record.Identity{Source: "git", Name: record.Text(w.name()), Email: w.address()},
				record.Identity{Source: "mbox", Email: w.address()}, record.Identity{Source: "github", Username: pick(w, "mholt", "danand")})
			identity.ID, ids = fmt.Sprint("u", ids[0]), ids[1:]
			person.Identities = append(person.Identities, identity)
		}
		registry.People = append(registry.People, record.Enrolled{Individual: person, Employments: []record.Employment{{Organization: pick(w, "Kiln", "Fern")}}})
	}
	return registry
}

func TestAnyRegistryHoldsInAnyOrderAndIsUndone(t *testing.T) {
	for seed := range uint64(8) {
		w := newWorld(seed)
		first, second := w.registry(), w.registry()
		late := w.loadWhole(t, testenv.SQLite(t))
		untouched := settled(t, late)
		importRegistry(t, late, first)

		early := open(t, testenv.SQLite(t))
		importRegistry(t, early, first)
		for i, source := range w.sources {
			feed(t, early, source, w.facts[i])
		}
		if diff := cmp.Diff(settled(t, late), settled(t, early)); diff != "" {
			t.Fatalf("seed %d: the order shows: %s", seed, diff)
		}

		importRegistry(t, late, second)
		settled(t, late)
		if again := importRegistry(t, late, second); again.Decision.Number != 0 {
			t.Fatalf("seed %d: a repeat recorded %+v", seed, again)
		}
		var exported bytes.Buffer
		testenv.Must(t, late.ExportSortingHat(t.Context(), &exported))
		if _, err := exchange.ReadSortingHat(&exported); err != nil {
			t.Fatalf("seed %d: the export cannot be read: %v", seed, err)
		}
		for range 2 {
			_, err := late.Undo(t.Context(), tess, 0)
			testenv.Must(t, err)
		}
		if diff := cmp.Diff(untouched, settled(t, late)); diff != "" {
			t.Fatalf("seed %d: after undo: %s", seed, diff)
		}
	}
}
