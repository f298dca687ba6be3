package main

import (
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/whodid/whodid/internal/record"
)

// population invents git signatures with the skew of real ones: a few names and mail domains are
// very common and most are rare, and about one person in four has several signatures.
type population struct {
	*rand.Rand
	given, family, domain *rand.Zipf
	facts                 record.Facts
	sources               [][]int32
}

// inventFacts returns the same facts for the same sizes.
func inventFacts(accounts, projects int) record.Facts {
	random := rand.New(rand.NewPCG(1, 2))
	p := &population{
		Rand:   random,
		given:  rand.NewZipf(random, 1.3, 30, 50_000),  // the commonest is 1% of people
		family: rand.NewZipf(random, 1.1, 8, 500_000),  // 1.7%
		domain: rand.NewZipf(random, 1.15, 2, 200_000), // besides the mail providers
	}
	p.facts.Accounts = make([]record.Summary, 0, accounts+8)
	p.facts.Ties = make([]record.Tie, 0, accounts/8)
	for project := range projects {
		name := "project" + strconv.Itoa(project)
		p.facts.Sources = append(p.facts.Sources, record.Origin{Kind: string(record.Git), Location: name, Project: name})
		p.sources = append(p.sources, []int32{int32(project)})
	}
	for len(p.facts.Accounts) < accounts {
		p.addPerson()
	}
	return p.facts
}

// syllables spells a number as a pronounceable word.
func syllables(number uint64) string {
	const consonants, vowels = "bcdfghjklmnprstvwyz", "aeiou"
	var word []byte
	for number += 95; number > 0; number /= 95 {
		mixed := (number + uint64(len(word))*number/95*7) % 95
		word = append(word, consonants[mixed%19], vowels[mixed/19])
	}
	return string(word)
}

func capital(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func (p *population) addPerson() {
	given, family := syllables(p.given.Uint64()), syllables(p.family.Uint64()*31)+"n"
	name := capital(given) + " " + capital(family)
	login := [...]string{given[:1] + family, given + family, syllables(p.Uint64N(1 << 28)), given + strconv.Itoa(p.IntN(9999))}[p.IntN(4)]
	home, start := p.sources[p.IntN(len(p.sources))], 1_200_000_000+p.Int64N(500_000_000)
	zone := [...]int16{-480, -420, -300, -240, 0, 60, 60, 120, 180, 330, 480, 540}[p.IntN(12)]
	add := func(name, email string) {
		account := record.Summary{Key: record.Signature(name, email), Sources: home}
		account.ID = account.Key.UUID()
		account.Name, account.Email = account.Key.NameAndEmail()
		account.Activities = 1 + int32(p.ExpFloat64()*5)
		account.Authored, account.Zones = account.Activities, []record.ZoneCount{{Minutes: zone, Count: account.Activities}}
		for range min(account.Activities, 4) {
			account.AddTime(start + p.Int64N(40_000_000))
		}
		if p.IntN(10) == 0 {
			p.facts.Ties = append(p.facts.Ties, record.Tie{
				Type: record.PullLogin, Account: record.Index(len(p.facts.Accounts)), Other: record.Nobody, Value: login, Count: 1,
			})
		}
		p.facts.Accounts = append(p.facts.Accounts, account)
	}
	// The number keeps two namesakes from having one address.
	serial := strconv.Itoa(len(p.facts.Accounts) + 1)
	email := login + serial + "@gmail.com"
	if p.IntN(5) < 3 {
		email = given + "." + family + "@" + syllables(p.domain.Uint64()) + ".example"
	}
	add(name, email)
	for i, chance := range [...]int{8, 12, 20, 40} {
		if p.IntN(chance) > 0 {
			continue
		}
		switch i {
		case 0:
			add(name, login+"@"+syllables(p.domain.Uint64())+serial+".example")
		case 1:
			add(login, email)
		case 2:
			add(login, serial+"+"+login+"@users.noreply.github.com")
			user := record.AccountKey{System: record.GitHub, Host: record.GitHubHost, Key: serial}
			p.facts.Accounts = append(p.facts.Accounts, record.Summary{ID: user.UUID(), Key: user})
		case 3:
			add(capital(given), given+"@laptop"+serial+".local")
		}
	}
}
