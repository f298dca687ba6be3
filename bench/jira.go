package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/source/jira/jiratest"
)

// measureJira times a collect of the Alloy export and of a large made-up one, each in turns with a
// pass that only decodes it. Then it times how long one more issue takes to reach the large one's views.
func measureJira(ctx context.Context, b *bench, args []string) (err error) {
	count := 50_000
	if len(args) > 0 {
		if count, err = strconv.Atoi(args[0]); err != nil {
			return err
		}
	}
	alloy, err := corpus("jira", "appcelerator-alloy", "issues.jsonl")
	if err != nil {
		return err
	}
	large, one := filepath.Join(b.scratch, "large.jsonl"), filepath.Join(b.scratch, "one.jsonl")
	if err := errors.Join(writeIssues(large, "kiln.example", 0, count), writeIssues(one, "kiln.example", count, count+1)); err != nil {
		return err
	}
	var db string
	var first float64
	for _, path := range []string{alloy, large} {
		var decodes, collects []time.Duration
		var took cost
		for range 3 {
			start := time.Now()
			if err := decodeJSON(path); err != nil {
				return err
			}
			decodes, db = append(decodes, time.Since(start)), b.newSQLite()
			if took, err = timed(b.whodid(ctx, "--db", db, "collect", path)); err != nil {
				return err
			}
			collects = append(collects, took.wall)
		}
		decode := median(decodes).Seconds()
		first = median(collects).Seconds()
		fmt.Printf("%s: decoding %.3f s, first collect %.3f s (%.1f times), peak %.0f MiB\n", filepath.Base(path), decode, first, first/decode, took.mib)
	}
	took, err := timed(b.whodid(ctx, "--db", db, "collect", one))
	if err != nil {
		return err
	}
	fmt.Printf("one issue more than %d: %.3f s (%.2f of the first collect)\n", count, took.wall.Seconds(), took.wall.Seconds()/first)
	return nil
}

func decodeJSON(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	for decoder := json.NewDecoder(file); err == nil && decoder.More(); {
		err = decoder.Decode(new(map[string]any))
	}
	return errors.Join(err, file.Close())
}

// inventIssue makes up a resolved issue with three comments, among 2,000 users.
func inventIssue(i int) *jiratest.Issue {
	user := func(n int) *jiratest.User {
		name := "user" + strconv.Itoa(n%2000)
		return &jiratest.User{Key: name, Name: name, DisplayName: name}
	}
	at, text := time.Unix(1_400_000_000+int64(i)*3600, 0), strings.Repeat("The glaze cracks as it cools. ", 12)
	issue := &jiratest.Issue{ID: i + 1, Key: "KILN-" + strconv.Itoa(i+1), Summary: "Glaze cracks", Reporter: user(i), Assignee: user(i * 7), Created: at}
	for c := range 3 {
		issue.Comments = append(issue.Comments, jiratest.Comment{ID: 3*i + c + 1, Author: user(i*3 + c), At: at, Body: text})
	}
	issue.Resolve(issue.Assignee, at.Add(time.Minute))
	return issue
}

func writeIssues(path, host string, from, to int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	for i := from; i < to; i++ {
		fmt.Fprint(out, jiratest.Export("https://"+host, inventIssue(i)))
	}
	return errors.Join(out.Flush(), file.Close())
}
