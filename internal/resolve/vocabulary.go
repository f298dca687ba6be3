package resolve

import (
	_ "embed"
	"strings"
	"sync"
)

//go:embed words.txt
var wordLists string

// lore is what words.txt says about one word.
type lore struct {
	frequent, common bool // as a given or family name
	role             bool
	title            bool
	nicknames        uint64 // a bit for each line of nicknames that it is on
}

var vocabulary = sync.OnceValue(func() map[string]lore {
	known := make(map[string]lore, 2048)
	list, nicknameLine := "", uint64(1)
	for line := range strings.Lines(wordLists) {
		if line[0] == ':' {
			list = strings.TrimSpace(line[1:])
		}
		if line[0] == ':' || line[0] == '#' {
			continue
		}
		for word := range strings.FieldsSeq(line) {
			entry := known[word]
			switch list {
			case "frequent":
				entry.frequent, entry.common = true, true
			case "common":
				entry.common = true
			case "role":
				entry.role = true
			case "title":
				entry.title = true
			case "nickname":
				entry.nicknames |= nicknameLine
			}
			known[word] = entry
		}
		if list == "nickname" {
			nicknameLine <<= 1
		}
	}
	return known
})
