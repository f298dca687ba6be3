package store

import (
	"context"
	"database/sql"
	"encoding/binary"
	"slices"
	"strings"
	"sync"

	"github.com/whodid/whodid/internal/record"
)

// No index serves "any part of any name", and either database needs more than a page's time to pass
// over 100,000 accounts. So the resolver leaves what searches need in a few large rows. A process
// keeps them in memory, and reads again only those whose digest has changed.

const idsPerBlock = 512

// entry is an account in the finder.
type entry struct {
	id, person             int64
	publicID, kind, system string
	projects               string // each between NULs
	terms                  string // its folded name, address and login, and those that its person prefers, between NULs
	// For an anchor, the person's:
	uuid                                 string
	accounts, authored, activities, last int64
}

func (e *entry) numbers() [6]*int64 {
	return [...]*int64{&e.id, &e.person, &e.accounts, &e.authored, &e.activities, &e.last}
}

func (e *entry) texts() [6]*string {
	return [...]*string{&e.publicID, &e.kind, &e.system, &e.projects, &e.terms, &e.uuid}
}

func (e *entry) appendTo(block []byte) []byte {
	for _, number := range e.numbers() {
		block = binary.AppendVarint(block, *number)
	}
	for _, text := range e.texts() {
		block = append(binary.AppendVarint(block, int64(len(*text))), *text...)
	}
	return block
}

func decodeBlock(block []byte) []entry {
	entries, text, at := make([]entry, 0, idsPerBlock), string(block), 0
	next := func() int64 {
		number, size := binary.Varint(block[at:])
		at += size
		return number
	}
	for at < len(block) {
		entries = append(entries, entry{})
		e := &entries[len(entries)-1]
		for _, number := range e.numbers() {
			*number = next()
		}
		for _, field := range e.texts() {
			size := int(next())
			*field, at = text[at:at+size], at+size
		}
	}
	return entries
}

type finderBlock struct {
	id      int64
	entries string
}

func finderBlocks(l *loadedFacts, outcome *record.Outcome, people []personTotals, wishes preferences) []finderBlock {
	var blocks []finderBlock
	var block []byte
	var sources []int32
	projects := make([]string, len(l.Sources))
	for i, source := range l.Sources {
		projects[i] = "\x00" + source.Project + "\x00"
	}
	for i := range l.Accounts {
		a, s, p := &l.Accounts[i], &outcome.Standings[i], &people[i]
		e := entry{
			id: l.ids[i], person: l.id(s.Person), publicID: l.publicIDs[i], kind: string(s.Kind), system: string(a.Key.System),
			terms: record.FoldName(a.Name) + "\x00" + record.FoldName(a.Email) + "\x00" + record.FoldName(loginOf(a, s)),
			uuid:  p.uuid, accounts: p.accounts, authored: int64(p.Authored), activities: int64(p.Activities), last: p.Last,
		}
		if wish, ok := wishes[s.Person]; ok {
			e.terms += "\x00" + record.FoldName(wish.Name) + "\x00" + record.FoldName(wish.Email)
		}
		sources = append(sources[:0], a.Sources...)
		slices.Sort(sources)
		for _, source := range sources {
			if !strings.Contains(e.projects, projects[source]) {
				e.projects += projects[source]
			}
		}
		if block = e.appendTo(block); i == len(l.ids)-1 || l.ids[i+1]/idsPerBlock != e.id/idsPerBlock {
			blocks, block = append(blocks, finderBlock{e.id / idsPerBlock, string(block)}), block[:0]
		}
	}
	return blocks
}

func (tx *Tx) saveFinder(ctx context.Context, blocks []finderBlock) error {
	return tx.sync(ctx, "finder", "entries", rowsOf(blocks, func(r *row, b *finderBlock) { r.int(b.id).blob(b.entries) }))
}

// finderCache holds the blocks that were last read, by their digests.
type finderCache struct {
	sync.Mutex
	blocks map[int64][]entry
}

// finder returns the blocks that a snapshot sees, in the order of their ids. They must not be changed.
func (r Reader) finder(ctx context.Context) ([][]entry, error) {
	digests, err := r.column[int64](ctx, "SELECT digest FROM finder ORDER BY id")
	if err != nil {
		return nil, err
	}
	r.cache.finder.Lock()
	defer r.cache.finder.Unlock()
	current := make(map[int64][]entry, len(digests))
	var missing []int64
	for _, digest := range digests {
		if current[digest] = r.cache.finder.blocks[digest]; current[digest] == nil {
			missing = append(missing, digest)
		}
	}
	if len(missing) > 0 {
		var digest int64
		var block sql.RawBytes
		err = r.each(ctx, []param{&digest, &block}, func() { current[digest] = decodeBlock(block) },
			"SELECT digest, entries FROM finder WHERE digest = ANY($1)", missing)
	}
	r.cache.finder.blocks = current
	blocks := make([][]entry, len(digests))
	for i, digest := range digests {
		blocks[i] = current[digest]
	}
	return blocks, err
}
