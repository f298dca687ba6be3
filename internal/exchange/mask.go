package exchange

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"strings"
	"time"

	"golang.org/x/net/publicsuffix"

	"github.com/whodid/whodid/internal/record"
)

// Mask makes a dataset's values pseudonymous. A nil Mask leaves them as they are.
type Mask struct {
	Domains bool // domains and organizations stay
	mac     hash.Hash
}

// NewMask returns a mask whose pseudonyms follow from the secret alone.
func NewMask(secret string, domains bool) *Mask {
	return &Mask{Domains: domains, mac: hmac.New(sha256.New, []byte(secret))}
}

// ID rekeys an id of some kind. The kind stands in front, so that no reader takes it for a number.
func (m *Mask) ID(kind, id string) string {
	if m == nil || id == "" {
		return id
	}
	m.mac.Reset()
	m.mac.Write([]byte(kind + "\x00" + id))
	return kind + "-" + hex.EncodeToString(m.mac.Sum(nil)[:10])
}

// Organization rekeys an organization, whose name may be a domain.
func (m *Mask) Organization(name string) string {
	if m != nil && m.Domains {
		return name
	}
	return m.ID("organization", name)
}

// Time spells a time in UTC, or with a mask its day. An unknown one is empty.
func (m *Mask) Time(t time.Time) string {
	if t.IsZero() {
		return ""
	} else if m != nil {
		return t.UTC().Format(time.DateOnly)
	}
	return t.UTC().Format(time.RFC3339)
}

// DomainOf returns the registered domain of an address. The rest of a host, and a machine's name,
// are often a person's.
func DomainOf(address string) string {
	_, host, hasHost := strings.CutLast(address, "@")
	host = record.FoldAddress(host)
	suffix, listed := publicsuffix.PublicSuffix(host)
	domain, err := publicsuffix.EffectiveTLDPlusOne(host)
	if !hasHost || err != nil || !listed && suffix != "example" {
		return ""
	}
	return domain
}
