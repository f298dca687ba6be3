// Package maildomain tells what the part of an address after the @ says about its owner.
package maildomain

import (
	_ "embed"
	"strings"
	"sync"

	"golang.org/x/net/publicsuffix"
)

// Lists is the text of domains.txt.
//
//go:embed domains.txt
var Lists string

// Class is a sort of host.
type Class uint8

// The classes.
const (
	Unregistered Class = iota // a machine's or a private network's name
	Own                       // an organization's or a person's
	Provider                  // it gives an address to anyone
	Forwarder                 // it serves members, or takes no mail at all
)

// Impersonal reports whether addresses of the class never tell an employer.
func (c Class) Impersonal() bool { return c == Provider || c == Forwarder }

type entry struct{ list, word string }

var listed = sync.OnceValue(func() map[entry]bool {
	entries, list := map[entry]bool{}, ""
	for line := range strings.Lines(Lists) {
		if line[0] == ':' {
			list = strings.TrimSpace(line[1:])
		} else if line[0] != '#' {
			for word := range strings.FieldsSeq(line) {
				entries[entry{list, word}] = true
			}
		}
	}
	return entries
})

// Classify returns the class of a host in lower case, and its registered domain if it has one.
func Classify(host string) (registered string, class Class) {
	registered, err := publicsuffix.EffectiveTLDPlusOne(host)
	name, suffix, _ := strings.Cut(registered, ".")
	has := listed()
	if has[entry{"provider", name}] || has[entry{"provider", registered}] {
		return registered, Provider
	}
	if _, public := publicsuffix.PublicSuffix(host); err == nil && (public || suffix == "example" || suffix == "test") {
		class = Own
	}
	forwards := has[entry{"forwarder", registered}] || has[entry{"forwarder", host}]
	for label := range strings.SplitSeq(strings.TrimSuffix(host, registered), ".") {
		forwards = forwards || has[entry{"label", label}]
	}
	if class == Unregistered {
		registered = ""
	}
	if forwards {
		class = Forwarder
	}
	return registered, class
}
