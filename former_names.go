package whodid

import (
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/exchange"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
)

// withoutFormerNames keeps a mailmap from spelling the other names of people who have a preferred one.
// It takes one rewrite for each signature, in the same order. It drops those with a word of a former
// name in an address, and marks as Private those whose line must not quote the signature's name.
func withoutFormerNames(signatures []store.Signature, all []exchange.Rewrite) (kept []exchange.Rewrite) {
	const shortestWord = 3
	former := map[int64][]string{} // the words of a person's full names that the preferred one lacks
	for _, s := range signatures {
		if words := strings.Fields(record.FoldName(s.Name)); s.PrefersName && len(words) > 1 {
			preferred := record.FoldName(s.PersonName)
			former[s.Person] = append(former[s.Person], slices.DeleteFunc(words, func(word string) bool {
				return len(word) < shortestWord || strings.Contains(preferred, word)
			})...)
		}
	}
	for i, s := range signatures {
		rewrite := all[i]
		rewrite.Private = s.PrefersName && record.FoldName(s.Name) != record.FoldName(s.PersonName)
		spelled := record.FoldName(rewrite.Shown.String() + " " + rewrite.Seen.Email)
		if !slices.ContainsFunc(former[s.Person], func(word string) bool { return strings.Contains(spelled, word) }) {
			kept = append(kept, rewrite)
		}
	}
	return kept
}
