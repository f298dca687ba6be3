// Package resolve works out which accounts are the same person. It does no I/O.
//
// Accounts are joined by the strongest evidence first: decisions, mailmaps, forge facts, equal
// addresses, and last what can be inferred from names, handles and history. docs/matching.md
// states the rules.
package resolve

import (
	"cmp"
	"encoding/binary"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/whodid/whodid/internal/automation"
	"github.com/whodid/whodid/internal/record"
)

// Version is raised whenever the rules change, so that databases resolve again.
const Version = 2

// From this many accounts on, the tables that inference used are handed back before the outcome is
// built, so that the two do not add up.
const manyAccounts = 500_000

// rule names the kind of evidence behind a link. The names are public, as match_method.
type rule string

const (
	byDecision      rule = "decision"
	byMailmap       rule = "mailmap"
	byNoreply       rule = "noreply"
	byAttribution   rule = "attribution"
	byRoster        rule = "roster"
	byMovedReporter rule = "moved-reporter"
	bySortingHat    rule = "sortinghat"
	byAddress       rule = "address"
	byResolution    rule = "resolution"
	byLogin         rule = "login"
	byName          rule = "name"
	bySimilarName   rule = "similar-name"
	byHandle        rule = "handle"
	byHandleOfName  rule = "handle-of-name"
	byPullLogin     rule = "pull-login"
	bySignOff       rule = "sign-off"
	byCommitter     rule = "committer"
	byCitedTicket   rule = "cited-ticket"
)

// id is a position in resolver.accounts. They are in anchor order, which depends on nothing but
// the accounts themselves. Every step walks them in that order, so the input's order never shows.
type id = int32

type resolver struct {
	facts record.Facts
	rules *automation.Rules
	out   record.Outcome

	accounts  []account
	idOf      []id                     // by record.Index
	services  map[record.AccountKey]id // the accounts that have an id of their own
	ties      []tie
	tieStarts []int32 // of each account's ties
	projects  projects

	excluded  map[string]bool // folded values
	marked    map[id]bool     // by a curator
	mappings  map[id][]mapping
	addresses addresses
	names     *names
	handles   handles
	logins    func() *logins // waits until they have been read on another processor
	hints     map[pair][]hint
	notes     map[id]string // why an account is not human, or joins nobody
	resolved  map[id]string // the logins that resolutions give to signatures
	groupings []grouping
	profiled  map[id]*record.Individual // by the account that stands for each
	clusters

	touched int // keeps inOrder's reads from being optimized away
}

// People derives people, links and suggestions. The result does not depend on the order of facts.
func People(facts record.Facts, rules *automation.Rules) record.Outcome {
	r := &resolver{
		facts: facts, rules: rules, clusters: newClusters(len(facts.Accounts)),
		hints: map[pair][]hint{}, notes: map[id]string{}, resolved: map[id]string{},
	}
	r.orderAccounts()
	r.orderTies()
	r.readProjects()
	r.readServices()
	r.readAccounts()
	r.logins = sync.OnceValue(r.readLogins)
	go r.logins() // from here on, nothing may change r.services, or an account's address, user or hasLogin
	r.readMailmaps()
	merges := r.readDecisions()
	r.readGroupings()
	r.settleMappings()
	r.readNames()
	r.findOwners()
	r.readHandles()

	r.joinErased()
	r.joinMerged(merges)
	r.joinLocked()
	r.joinMailmapped()
	r.joinIdentities()
	r.joinByForgeFacts()
	r.joinByAddress()
	r.joinByLogin()
	r.joinGroupings()
	r.infer()

	r.handles = handles{}
	if len(r.accounts) >= manyAccounts {
		debug.FreeOSMemory()
	}
	r.describePeople()
	return r.out
}

// orderAccounts sorts by who anchors a person: GitHub, GitLab, the earliest active, the lowest UUID.
func (r *resolver) orderAccounts() {
	type sortKey struct {
		rank, uuid uint64
		index      record.Index
		signature  bool
		identity   bool
		erased     bool
	}
	all := r.facts.Accounts
	keys := make([]sortKey, len(all))
	for i := range all {
		a := &all[i]
		keys[i] = sortKey{anchorRank(a), binary.BigEndian.Uint64(a.ID[:]), record.Index(i), a.Key.IsSignature(), a.Key.System == record.SortingHat, a.Key.ErasedAlias() != ""}
	}
	slices.SortFunc(keys, func(a, b sortKey) int {
		switch {
		case a.rank != b.rank:
			return cmp.Compare(a.rank, b.rank)
		case a.uuid != b.uuid:
			return cmp.Compare(a.uuid, b.uuid)
		}
		return all[a.index].ID.Compare(all[b.index].ID)
	})
	r.accounts, r.idOf = make([]account, len(all)), make([]id, len(all))
	for a, key := range keys {
		r.accounts[a] = account{
			Summary: &all[key.index], index: key.index, address: none, name: none, nick: none, user: none,
			signature: key.signature, identity: key.identity, erased: key.erased,
		}
		r.idOf[key.index] = id(a)
	}
}

// anchorRank packs the account's system above the time of its first activity.
func anchorRank(a *record.Summary) uint64 {
	const timeBits, never = 60, 1<<58 - 1
	system := uint64(4)
	switch {
	case a.Key.System == record.GitHub && a.Key.Host == record.GitHubHost:
		system = 0
	case a.Key.System == record.GitHub:
		system = 1
	case a.Key.System == record.GitLab && a.Key.Host == record.GitLabHost:
		system = 2
	case a.Key.System == record.GitLab:
		system = 3
	case a.Key.System == record.SortingHat:
		system = 5 // so that an import renumbers nobody
	}
	first := max(min(cmp.Or(a.First, never), never), -never)
	return system<<timeBits | uint64(first+never)
}
