package resolve_test

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/testenv"
)

// All histories share one database, first as a project each and then as one. Other histories must
// not become bridges between the people of any one of them.
func TestNoPersonSwellsAsTheDatabaseGrows(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(testenv.Corpus(t, "git"), "*.history.xz"))
	testenv.Must(t, err)
	db, err := whodid.Open(t.Context(), testenv.SQLite(t), whodid.Options{})
	testenv.Must(t, err)
	defer func() { testenv.Must(t, db.Close()) }()
	var repos []string
	labels := map[string]string{}
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".history.xz")
		repos = append(repos, testenv.History(t, name))
		_, err := db.Collect(t.Context(), repos[len(repos)-1:], whodid.CollectOptions{Project: name, NoMailmap: true})
		testenv.Must(t, err)
		if text, err := os.ReadFile(testenv.Corpus(t, "git") + "/" + name + ".people.tsv"); err == nil {
			labels[name] = string(text)
		}
	}
	checkPrecision(t, "many projects", db, labels)
	for _, repo := range repos {
		_, err := db.MoveSource(t.Context(), repo, "one")
		testenv.Must(t, err)
	}
	checkPrecision(t, "one project", db, labels)
}

func checkPrecision(t *testing.T, layout string, db *whodid.DB, labels map[string]string) {
	personOf := map[string]string{}
	for a, err := range db.Accounts(t.Context(), "", whodid.AccountQuery{}) {
		testenv.Must(t, err)
		personOf[a.Name+"\t"+a.Email] = a.Person
	}
	right, wrong, mostFused := 0, 0, 0
	for _, text := range labels {
		rowsOf := map[string][][]string{}
		for line := range strings.Lines(text) {
			if row := strings.Split(line, "\t"); personOf[row[1]+"\t"+row[2]] != "" {
				person := personOf[row[1]+"\t"+row[2]]
				rowsOf[person] = append(rowsOf[person], row)
			}
		}
		for _, rows := range rowsOf {
			labelled := map[string]bool{}
			for i, row := range rows {
				labelled[row[0]] = true
				for _, other := range rows[:i] {
					if hard := !strings.EqualFold(row[2], other[2]); hard && row[0] == other[0] {
						right++
					} else if hard {
						wrong++
					}
				}
			}
			mostFused = max(mostFused, len(labelled))
		}
	}
	precision := float64(right) / float64(right+wrong)
	health, err := db.Check(t.Context())
	testenv.Must(t, err)
	t.Logf("%s: %d right, %d wrong, precision %.3f; at most %d labelled people in one; warnings: %q", layout, right, wrong, precision, mostFused, health.Warnings)
	if precision < 0.97 || right < 1850 || mostFused > 3 || !health.Sound() || strings.Contains(strings.Join(health.Warnings, ""), "suspiciously large") {
		t.Errorf("%s falls short", layout)
	}
}

// Lucene's committers checked which GitHub login each Jira user has. Every GitHub user with the
// display name of a Jira user is added too, as a namesake to be told apart.
func TestJiraUsersAgainstLucenesAccountMap(t *testing.T) {
	read := func(name string) [][]string {
		file, err := os.Open(testenv.Corpus(t, "jira", "lucene-account-map", name))
		testenv.Must(t, err)
		defer func() { testenv.Must(t, file.Close()) }()
		reader := csv.NewReader(file)
		reader.FieldsPerRecord, reader.LazyQuotes = -1, true
		rows, err := reader.ReadAll()
		testenv.Must(t, err)
		return rows[1:]
	}
	w := newWorld(t)
	at := map[record.AccountKey]int{}
	add := func(system record.System, login, name string) int {
		key := record.AccountKey{System: system, Host: string(system) + ".com", Key: strings.ToLower(login)}
		if _, known := at[key]; !known {
			at[key] = len(w.facts.Accounts)
			w.facts.Accounts = append(w.facts.Accounts, record.Summary{ID: key.UUID(), Key: key, Login: login, Name: name, Sources: []int32{0}})
		}
		return at[key]
	}
	for _, row := range read("jira-users.csv") {
		add(record.Jira, row[0], row[1])
	}
	for _, row := range read("github-committers.csv") {
		add(record.GitHub, row[0], row[1])
	}
	for _, row := range read("account-map-candidates.csv") {
		if row[1] != "" {
			add(record.GitHub, row[1], row[2])
		}
	}
	truth := map[int]int{}
	for _, row := range read("account-map-verified.csv") {
		truth[add(record.Jira, row[0], row[2])] = add(record.GitHub, row[1], "")
	}
	right, wrong := 0, 0
	standings := w.outcome().Standings
	for jira, github := range truth {
		if anchor := standings[jira].Person; anchor == record.Index(github) {
			right++
		} else if anchor != record.Nobody && w.facts.Accounts[anchor].Key.System == record.GitHub {
			wrong++
		}
	}
	t.Logf("of %d verified users, %d are linked rightly and %d wrongly", len(truth), right, wrong)
	if right*10 < len(truth)*7 || wrong*20 > right {
		t.Error("too few are right, or too many wrong")
	}
}
