// Package erasure decides what erasing a person removes, and takes it out of records. What was
// erased is known only by keyed hashes. The same List cleans what is stored and what arrives later,
// so a record comes out the same either way. It does no I/O.
package erasure

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/record"
)

// Reach says where in text a name or login is taken for the erased person's. Each includes those before it.
type Reach int

const (
	// Own is beside their address, and in their own activity.
	Own Reach = iota
	// Mentioned is also where it is written as a login: @jan, [~jan], github.com/jan.
	Mentioned
	// Capitalized is also anywhere but as a lower-case word of a sentence.
	Capitalized
	// Everywhere has no exception.
	Everywhere
)

// Mark is all that is kept of one erased value.
type Mark struct {
	Digest int64 // the keyed hash of its kind and text
	Alias  string
	// Of a phrase: a short hash of its first word, by which a scan passes over most words.
	Hint, Words int
	Reach       Reach
	Replacement string // of an account: its anonymous UUID
	Learned     bool   // it came to light after the erasure
}

// kind keeps apart the hashes of one text in different uses.
type kind string

const (
	accountKind kind = "account" // the UUID of an account of theirs
	sparedKind  kind = "spared"  // that of somebody else's account that has their address, or an address that they shared
	addressKind kind = "address"
	loginKind   kind = "login" // on github.com
	claimKind   kind = "claim" // such a login, if the id behind it was not known
	phraseKind  kind = "phrase"
	sharedKind  kind = "shared" // a phrase that somebody else has turned out to have too
	messageKind kind = "message"
)

// List is what a database has erased. It is not safe for concurrent use.
type List struct {
	secret  string
	mac     hash.Hash
	seed    uint32
	marks   map[int64][]Mark
	lengths []uint16 // by hint: a bit for each number of words that a phrase has
	added   []Mark
	keys    map[record.AccountKey]record.AccountKey
	// original leaves out what was learned, so that a Message-ID always gets the same replacement.
	original *List
	// found, if set, is told of every match in text.
	found func(digest int64, at occurrence)
}

// NewSecret makes the key of a database's hashes.
func NewSecret() string { return rand.Text() }

// NewList returns the list of some marks that were made with the secret.
func NewList(secret string, marks []Mark) *List {
	l := emptyList(secret)
	l.original = emptyList(secret)
	for _, m := range marks {
		l.put(m)
	}
	return l
}

func emptyList(secret string) *List {
	l := &List{secret: secret, mac: hmac.New(sha256.New, []byte(secret)), marks: map[int64][]Mark{}, lengths: make([]uint16, 1<<16)}
	l.seed = uint32(l.digest("seed", ""))
	return l
}

// TakeAdded returns the marks that are new since it was last called, for storing.
func (l *List) TakeAdded() (added []Mark) {
	added, l.added = l.added, nil
	return added
}

func (l *List) put(m Mark) {
	l.marks[m.Digest], l.keys = append(l.marks[m.Digest], m), nil
	if m.Words > 0 {
		l.lengths[m.Hint] |= 1 << m.Words
	}
	if l.original != nil && !m.Learned {
		l.original.put(m)
	}
}

func (l *List) add(m Mark) {
	if !slices.ContainsFunc(l.marks[m.Digest], func(old Mark) bool { return old.Alias == m.Alias && old.Reach >= m.Reach }) {
		l.put(m)
		l.added = append(l.added, m)
	}
}

func (l *List) sum(k kind, text string) []byte {
	l.mac.Reset()
	l.mac.Write([]byte(string(k) + "\x00" + text))
	return l.mac.Sum(nil)
}

func (l *List) digest(k kind, text string) int64 {
	return int64(binary.BigEndian.Uint64(l.sum(k, text)))
}

// token stands in for a value. Without the secret it cannot be told from random digits.
func (l *List) token(k kind, text string) string {
	return hex.EncodeToString(l.sum(k, text)[8:16])
}

// find returns the zero Mark for a value that was not erased.
func (l *List) find(k kind, text string) Mark {
	if marks := l.marks[l.digest(k, text)]; len(marks) > 0 {
		return marks[0]
	}
	return Mark{}
}

func (l *List) addressOwner(address string) string {
	return l.find(addressKind, record.FoldAddress(address)).Alias
}

func (l *List) anonymousAddress(address string) string {
	return l.token(addressKind, record.FoldAddress(address)) + record.ErasedDomain
}

// Resolution reports whether a pair of an address and a github.com login names an erased person.
func (l *List) Resolution(address, login string) bool {
	return l.addressOwner(address) != "" || l.find(loginKind, strings.ToLower(login)).Alias != ""
}

// entry adds the marks of one person.
type entry struct {
	*List
	alias   string
	learned bool
}

func (e entry) mark(k kind, text string) {
	e.add(Mark{Digest: e.digest(k, text), Alias: e.alias, Learned: e.learned})
}

func (e entry) account(key record.AccountKey) {
	if key.ErasedAlias() == "" {
		e.add(Mark{
			Digest: e.digest(accountKind, key.UUID().String()), Alias: e.alias, Learned: e.learned,
			Replacement: e.anonymousKey(key, e.alias).UUID().String(),
		})
	}
}

// phrase marks a text in any case, accents and spacing, and returns its digest.
func (e entry) phrase(text string, reach Reach) int64 {
	words := foldedWords(text)
	digest := e.digest(phraseKind, strings.Join(words, " "))
	if len(words) > 0 && len(words) <= mostWords {
		e.add(Mark{Digest: digest, Alias: e.alias, Hint: e.hint(words[0]), Words: len(words), Reach: reach, Learned: e.learned})
	}
	return digest
}
