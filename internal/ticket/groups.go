package ticket

import (
	"cmp"
	"iter"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/whodid/whodid/internal/record"
)

// Groups sorts a project's claims into groups that have no bearing on each other, so that they can be
// derived a few at a time. Claims are in one group if they share a name by which Derive could get from
// one to the other: a key, a ref or a mirror's target. Only the caller's ids and the names' hashes are
// kept. Names that hash alike merely make a group larger.
type Groups struct {
	members []member
	named   map[uint32]int32 // the first member with each name
	copies  bool
}

type member struct {
	id     int64
	leader int32 // an earlier member of its group, or itself
	kind   claimKind
	wanted bool // its group can give a row or a link
}

type claimKind uint8

const (
	issueClaim claimKind = iota
	commentClaim
	mailClaim
	pullClaim
)

// Batch has the ids of the claims of some whole groups.
type Batch struct{ Issues, Comments, Mails, Pulls []int64 }

// NewGroups starts on a project.
func NewGroups(moves Moves) *Groups {
	return &Groups{named: map[uint32]int32{}, copies: len(moves) > 0}
}

// AddIssue needs the issue's Ref, System, Title, URL, NodeID, keys and MigratedFrom.
func (g *Groups) AddIssue(id int64, issue *Issue) {
	g.add(member{id: id, kind: issueClaim, wanted: true}, issue.Ref)
	if !issue.onForge() {
		g.join(issue.Key)
		g.join(issue.FormerKeys...)
		return
	}
	tags := taggedKeys(issue.Title)
	g.copies = g.copies || issue.MigratedFrom != "" || len(tags) > 0
	g.join(tags...)
	g.join(issue.MigratedFrom, issue.NodeID, numberedName(issue.URL))
}

// AddComment must come after all issues. It drops a comment on anything else.
func (g *Groups) AddComment(id int64, parent string) {
	if _, found := g.named[hashName(parent)]; found {
		g.add(member{id: id, kind: commentClaim}, parent)
	}
}

// AddMail adds a mail.
func (g *Groups) AddMail(id int64, mail *Mail) {
	g.add(member{id: id, kind: mailClaim, wanted: mail.Notice.Key != "" || mail.Mirror != record.Mirror{}}, mail.Ref)
	g.join(mail.Notice.Key, mail.Mirror.NodeID, mail.mirroredNumber())
	g.join(mail.Ancestors...)
}

// AddPull adds a pull request.
func (g *Groups) AddPull(id int64, pull *Pull) {
	g.add(member{id: id, kind: pullClaim}, pull.NodeID, numberedName(pull.URL))
}

// MayHoldCopies reports whether, given the issues and moves, any Body can matter.
func (g *Groups) MayHoldCopies() bool { return g.copies }

func (g *Groups) add(m member, names ...string) {
	m.leader = int32(len(g.members))
	g.members = append(g.members, m)
	g.join(names...)
}

// join gives names to the latest member.
func (g *Groups) join(names ...string) {
	latest := int32(len(g.members) - 1)
	for _, name := range names {
		if name == "" {
			continue
		}
		hash := hashName(name)
		other, found := g.named[hash]
		if !found {
			g.named[hash] = latest
			continue
		}
		a, b := g.first(latest), g.first(other)
		first, second := &g.members[min(a, b)], &g.members[max(a, b)]
		second.leader, first.wanted = first.leader, first.wanted || second.wanted
	}
}

func hashName(name string) uint32 { return uint32(xxhash.Sum64String(name)) }

// first finds the earliest member of a member's group, and shortens the way for the next time.
func (g *Groups) first(i int32) int32 {
	for m := &g.members[i]; m.leader != i; m = &g.members[i] {
		m.leader = g.members[m.leader].leader
		i = m.leader
	}
	return i
}

// Batches yields the groups, as many at a time as it takes to reach size claims. It uses g up.
func (g *Groups) Batches(size int) iter.Seq[Batch] {
	members := g.members
	g.members, g.named = nil, nil
	for i := range members {
		leader := members[members[i].leader]
		members[i].leader, members[i].wanted = leader.leader, leader.wanted
	}
	members = slices.DeleteFunc(members, func(m member) bool { return !m.wanted })
	slices.SortFunc(members, func(a, b member) int { return cmp.Compare(a.leader, b.leader) })
	return func(yield func(Batch) bool) {
		for len(members) > 0 {
			end := min(size, len(members))
			for end < len(members) && members[end].leader == members[end-1].leader {
				end++
			}
			var ids [pullClaim + 1][]int64
			for _, m := range members[:end] {
				ids[m.kind] = append(ids[m.kind], m.id)
			}
			if members = members[end:]; !yield(Batch{ids[issueClaim], ids[commentClaim], ids[mailClaim], ids[pullClaim]}) {
				return
			}
		}
	}
}
