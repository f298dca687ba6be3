package ticket

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/whodid/whodid/internal/record"
)

const keyPattern = `[A-Z][A-Z0-9_]+-[0-9]+`

var citation = regexp.MustCompile(`\b` + keyPattern + `\b`)

// SyntheticID is the negative platform_issue_id of a row that no forge describes.
func SyntheticID(key string) int64 { return -record.SpecHash(key) }

// Cited returns what looks like a ticket key in a text, sorted and without repeats.
func Cited(text string) []string {
	keys := citation.FindAllString(text, -1)
	slices.Sort(keys)
	return slices.Compact(keys)
}

func keyNumber(key string) int64 {
	number, _ := strconv.ParseInt(key[strings.LastIndexByte(key, '-')+1:], 10, 64)
	return number
}
