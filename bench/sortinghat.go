package main

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/exchange"
	"github.com/whodid/whodid/internal/record"
)

// measureSortingHat imports a large SortingHat registry and a gitdm file about the same people,
// repeats both, and exports the registry. It has no targets.
func measureSortingHat(ctx context.Context, b *bench, _ []string) error {
	registry, developers, err := inventRegistry(100_000)
	if err != nil {
		return err
	}
	for _, engine := range []string{"SQLite", "PostgreSQL"} {
		location, err := b.newDatabase(engine)
		if err != nil {
			return err
		}
		for _, step := range []struct{ about, command, input string }{
			{"100,000 individuals with 200,000 identities", "import sortinghat -", registry},
			{"the same again", "import sortinghat -", registry},
			{"their export", "export sortinghat", ""},
			{"100,000 developers of gitdm", "import gitdm -", developers},
			{"the same again", "import gitdm -", developers},
		} {
			cmd := b.whodid(ctx, append([]string{"--db", location}, strings.Fields(step.command)...)...)
			cmd.Stdin = strings.NewReader(step.input)
			took, err := timed(cmd)
			if err != nil {
				return err
			}
			fmt.Printf("%s, %s: %.1f seconds\n", step.about, engine, took.wall.Seconds())
		}
	}
	return nil
}

func inventRegistry(people int) (sortingHat, gitdm string, err error) {
	var registry record.Registry
	var file, developers bytes.Buffer
	r := rand.New(rand.NewPCG(1, 0))
	for i := range people {
		first, last := randomWord(r, 6), randomWord(r, 8)
		name, email := strings.ToUpper(first[:1])+first[1:]+" "+strings.ToUpper(last[:1])+last[1:], first+"."+last+"@kiln.example"
		identities := []record.Identity{{Source: "git", Name: name, Email: email}, {Source: "github", Username: first + last}}
		for j := range identities {
			identities[j].ID = exchange.IdentityID(identities[j])
		}
		employer := fmt.Sprint("Works ", r.IntN(people/20+1))
		registry.People = append(registry.People, record.Enrolled{
			ID: identities[0].ID, Name: name, Email: email, Locked: i%50 == 0, Identities: identities,
			Employments: []record.Employment{{Organization: employer, From: "2020-01-01"}},
		})
		fmt.Fprintf(&developers, "%s: %s\n\tKiln until 2020-01-01\n\t%s from 2020-01-01\n", first+last, strings.Replace(email, "@", "!", 1), employer)
	}
	err = exchange.WriteSortingHat(&file, registry, time.Now())
	return file.String(), developers.String(), err
}
