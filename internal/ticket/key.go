package ticket

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/whodid/whodid/internal/record"
)

const keyPattern = `[A-Z][A-Z0-9_]+-[0-9]+`

var wholeKey = regexp.MustCompile(`^` + keyPattern + `$`)

// SyntheticID is the negative platform_issue_id of a row that no forge describes.
func SyntheticID(key string) int64 { return -record.SpecHash(key) }

// Cited returns what looks like a ticket key in a text, sorted and without repeats.
// It tries only the words around a hyphen before a digit, as it is run on every commit message.
func Cited(text string) (keys []string) {
	for at := 0; ; {
		hyphen := strings.IndexByte(text[at:], '-')
		if at += hyphen + 1; hyphen < 0 || at == len(text) {
			break
		}
		if text[at] < '0' || text[at] > '9' {
			continue
		}
		start, end := len(strings.TrimRightFunc(text[:at-1], inWord)), len(text)-len(strings.TrimLeftFunc(text[at:], inWord))
		if wholeKey.MatchString(text[start:end]) {
			keys = append(keys, text[start:end])
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func inWord(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'A' <= r && r <= 'Z' || 'a' <= r && r <= 'z'
}

func keyNumber(key string) int64 {
	number, _ := strconv.ParseInt(key[strings.LastIndexByte(key, '-')+1:], 10, 64)
	return number
}
