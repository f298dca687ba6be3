package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
)

// size is that of a generated community.
type size struct{ accounts, activities int }

// name is that of its database.
func (s size) name() string { return fmt.Sprintf("bench_%d_%d", s.accounts, s.activities) }

// projects have five sources each.
func (s size) projects() int { return max(s.accounts/10_000, 1) }

// community is an invented foundation. Activity follows Zipf's law, so that the busiest member
// writes about a twentieth of it.
type community struct {
	size
	random  *rand.Rand
	members []member
	made    int // accounts
	serial  int // of the last activity
}

// core is how many members work in every project, and maintain them.
const core = 200

const jiraHost = "issues.kiln.example"

type member struct {
	name, login, address string
	accounts             map[record.System][]record.AccountKey
}

var projectSources = []struct {
	system  record.System
	percent int // of all activity
}{{record.Git, 30}, {record.Git, 20}, {record.GitHub, 25}, {record.Mail, 15}, {record.Jira, 10}}

func newCommunity(of size) *community {
	c := &community{size: of, random: rand.New(rand.NewPCG(1, 2))}
	for c.made < of.accounts {
		c.members = append(c.members, c.newMember(len(c.members)))
	}
	return c
}

// zipf picks below n, with a chance that falls as one over the rank.
func (c *community) zipf(n int) int { return int(math.Pow(float64(n+1), c.random.Float64())) - 1 }

func madeUpWord(n int) string {
	const consonants, vowels = "bdfghklmnprstvz", "aeiou"
	word := ""
	for n += 75; n > 0; n /= 75 {
		word += string(consonants[n%15]) + string(vowels[n/15%5])
	}
	return strings.ToUpper(word[:1]) + word[1:] + "n"
}

// newMember gives the busy ones many accounts. Given names are skewed, so there are namesakes.
func (c *community) newMember(rank int) member {
	given, family := madeUpWord(c.zipf(4000)), madeUpWord(4000+c.random.IntN(1+c.random.IntN(60_000)))
	m := member{name: given + " " + family, login: strings.ToLower(given[:1]+family) + strconv.Itoa(rank), accounts: map[record.System][]record.AccountKey{}}
	m.address = fmt.Sprintf("%s@%s.example", m.login, strings.ToLower(madeUpWord(c.zipf(3000))))
	if rank%100 == 7 {
		m.name, m.login = m.login+"[bot]", m.login+"[bot]"
	}
	add := func(percent int, key record.AccountKey) {
		if rank < core || c.random.IntN(100) < percent {
			m.accounts[key.System], c.made = append(m.accounts[key.System], key), c.made+1
		}
	}
	id := strconv.Itoa(1000 + rank)
	add(100, record.Signature(m.name, m.address))
	add(20, record.Signature(m.name, strings.ToLower(given+"."+family)+id+"@mail.example"))
	add(10, record.Signature(m.login, m.address))
	add(20, record.Signature(m.name, id+"+"+m.login+"@users.noreply.github.com"))
	add(45, record.AccountKey{System: record.GitHub, Host: record.GitHubHost, Key: id})
	add(25, record.Sender(m.name, m.address))
	add(15, record.AccountKey{System: record.Jira, Host: jiraHost, Key: "user" + id})
	for laptop := range 24 / (rank + 1) {
		add(100, record.Signature(m.name, fmt.Sprintf("%s@laptop%d.example", m.login, laptop)))
	}
	return m
}

// pick returns an account on a system. Beyond the core, members keep to one project.
func (c *community) pick(system record.System, project, among int) record.AccountKey {
	for {
		rank := c.zipf(among)
		if rank >= core {
			rank = min(rank-rank%c.projects()+project, len(c.members)-1)
		}
		if keys := c.members[rank].accounts[system]; len(keys) > 0 {
			return keys[c.zipf(len(keys))]
		}
	}
}

// fill stores the community through the writer that collecting uses, and leaves it unresolved.
func (c *community) fill(ctx context.Context, location string) (err error) {
	s, err := store.Open(ctx, location, true)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	for project := range c.projects() {
		for i, share := range projectSources {
			source := store.Source{
				Kind: string(share.system), Location: fmt.Sprintf("/invented/%d/%d", project, i), Project: projectName(project), Options: "{}", Enabled: true,
				Host: map[record.System]string{record.GitHub: record.GitHubHost, record.Jira: jiraHost}[share.system],
			}
			if err := c.fillSource(ctx, s, source, project, c.activities/100*share.percent/c.projects()); err != nil {
				return err
			}
		}
	}
	return nil
}

func projectName(project int) string { return fmt.Sprint("project", project) }

func (c *community) fillSource(ctx context.Context, s *store.Store, source store.Source, project, activities int) error {
	err := s.Update(ctx, func(tx *store.Tx) (err error) {
		source, err = tx.PutSource(ctx, source)
		return err
	})
	var batch record.Batch
	var debuts []record.AccountKey // so that every account is active
	system, start := record.System(source.Kind), time.Date(2010, 1, 1, 0, 0, project, 0, time.UTC)
	for rank := project; rank < len(c.members); rank += c.projects() {
		m := &c.members[rank]
		if debuts = append(debuts, m.accounts[system]...); source.Host != "" && len(m.accounts[system]) > 0 {
			batch.Accounts = append(batch.Accounts, record.Account{Key: m.accounts[system][0], Name: m.name, Login: m.login, SeenAt: start})
		}
	}
	writer, step := store.NewWriter(source), 15*365*24*time.Hour/time.Duration(activities)
	for i := 0; i < activities && err == nil; i++ {
		author := c.pick(system, project, len(c.members))
		if len(debuts) > 0 && c.random.IntN(activities-i) < len(debuts) {
			author, debuts = debuts[0], debuts[1:]
		}
		c.serial++
		batch.Activities = append(batch.Activities, c.activity(deed{author, c.pick(system, project, core), project, i}, start.Add(time.Duration(i)*step)))
		if len(batch.Activities) == 20_000 || i == activities-1 {
			err = s.Update(ctx, func(tx *store.Tx) error { return writer.Write(ctx, tx, batch) })
			batch = record.Batch{}
		}
	}
	return err
}
