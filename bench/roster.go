package main

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
)

// measureRoster imports a large roster, one more user, and a DevLake mapping with an account for each.
func measureRoster(ctx context.Context, b *bench, _ []string) error {
	const people = 100_000
	users, mapping := bytes.NewBufferString("Id,Name,Email\n"), bytes.NewBufferString("Id,Email,FullName,UserId\n")
	r := rand.New(rand.NewPCG(1, 0))
	for i := range people {
		first, last := randomWord(r, 6), randomWord(r, 8)
		name, email := strings.ToUpper(first[:1])+first[1:]+" "+strings.ToUpper(last[:1])+last[1:], first+"."+last+"@kiln.example"
		fmt.Fprintf(users, "U%d,%s,%s\n", i, name, email)
		fmt.Fprintf(mapping, "%s,%[1]s,%s,U%d\n", email, name, i)
	}
	for _, engine := range []string{"SQLite", "PostgreSQL"} {
		location, err := b.newDatabase(engine)
		if err != nil {
			return err
		}
		for _, step := range []struct {
			about, format, file string
			seconds             float64
		}{
			{"100,000 users", "users", users.String(), 15},
			{"one more user", "users", "Id,Name,Email\nS1,Sia Moon,sia@kiln.example\n", 15},
			{"100,000 accounts of a mapping", "mapping", mapping.String(), 45},
		} {
			cmd := b.whodid(ctx, "--db", location, "import", step.format, "-")
			cmd.Stdin = strings.NewReader(step.file)
			took, err := timed(cmd)
			if err != nil {
				return err
			}
			fmt.Printf("%s into %s: %.0f MiB\n", step.about, engine, took.mib)
			b.atMost("seconds", took.wall.Seconds(), step.seconds)
		}
	}
	return nil
}
