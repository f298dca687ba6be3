package exchange

import (
	"bufio"
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/record"
)

// longestMailmapLine is what git reads as one line.
const longestMailmapLine = 1022

// Ident is a name and an address as git shows them.
type Ident struct{ Name, Email string }

func (i Ident) String() string { return strings.TrimSpace(i.Name + " <" + i.Email + ">") }

// Writable reports whether a mailmap can give the ident to a signature.
func (i Ident) Writable() bool {
	return i.Email != "" && !strings.ContainsAny(i.Name+i.Email, "<>\n\x00")
}

// Rewrite says how git should show a signature.
type Rewrite struct {
	Seen, Shown Ident
	// Personal says that the address belongs to this person alone, whatever name comes with it.
	Personal bool
	// Private says that no line may spell the name that was seen.
	Private bool
}

// WriteMailmap writes the fewest lines, sorted, that make git show each signature as given. It
// needs all signatures, also those that stay as they are. It returns those that git's format
// cannot express, such as two that differ only in case but are different people.
func WriteMailmap(w io.Writer, rewrites []Rewrite) (inexpressible []Rewrite, err error) {
	byAddress := map[string][]Rewrite{}
	for _, rewrite := range rewrites {
		address := record.LowerASCII(rewrite.Seen.Email)
		byAddress[address] = append(byAddress[address], rewrite)
	}
	var file mailmapFile
	for _, group := range byAddress {
		slices.SortFunc(group, bySeen)
		file.addAddress(group)
	}
	slices.SortFunc(file.lines, func(a, b string) int {
		return cmp.Or(strings.Compare(strings.ToLower(a), strings.ToLower(b)), strings.Compare(a, b))
	})
	slices.SortFunc(file.left, bySeen)
	out := bufio.NewWriter(w)
	for _, line := range file.lines {
		if _, err := out.WriteString(line + "\n"); err != nil {
			return nil, err
		}
	}
	return file.left, out.Flush()
}

func bySeen(a, b Rewrite) int {
	return cmp.Or(strings.Compare(record.LowerASCII(a.Seen.Name), record.LowerASCII(b.Seen.Name)),
		strings.Compare(a.Seen.Name, b.Seen.Name), strings.Compare(a.Seen.Email, b.Seen.Email))
}

type mailmapFile struct {
	lines []string
	left  []Rewrite
}

// addAddress covers a personal address with one line. Any other gets a line for each name, so that
// a stranger who uses it later is not taken for someone else.
func (f *mailmapFile) addAddress(group []Rewrite) {
	personal := oneShown(group) && slices.ContainsFunc(group, func(r Rewrite) bool { return r.Personal })
	nameless := group[0].Seen.Name == "" && len(changing(byName(group)[0])) > 0
	if (personal || nameless) && f.addCatchAll(group) {
		return
	}
	for _, namesakes := range byName(group) {
		name := namesakes[0].Seen.Name
		if line, ok := mailmapLine(namesakes, name, group); !ok || name == "" {
			f.left = append(f.left, changing(namesakes)...)
		} else if len(changing(namesakes)) > 0 {
			f.lines = append(f.lines, line)
		}
	}
}

// addCatchAll writes a line without a name for the first signature and those shown like it. That
// line catches every name, so each other one needs a line of its own, or else none is written.
func (f *mailmapFile) addCatchAll(group []Rewrite) (added bool) {
	var caught []Rewrite
	var lines []string
	for i, namesakes := range byName(group) {
		if i == 0 || oneShown(namesakes) && namesakes[0].Shown == group[0].Shown {
			caught = append(caught, namesakes...)
		} else if line, ok := mailmapLine(namesakes, namesakes[0].Seen.Name, group); ok {
			lines = append(lines, line)
		} else {
			return false
		}
	}
	line, ok := mailmapLine(caught, "", group)
	if ok && len(changing(caught)) > 0 {
		f.lines = append(append(f.lines, lines...), line)
	}
	return ok
}

// byName divides an address's sorted signatures into those that git cannot tell apart.
func byName(group []Rewrite) (parts [][]Rewrite) {
	for start, i := 0, 1; i <= len(group); i++ {
		if i == len(group) || record.LowerASCII(group[i].Seen.Name) != record.LowerASCII(group[start].Seen.Name) {
			parts, start = append(parts, group[start:i]), i
		}
	}
	return parts
}

func oneShown(group []Rewrite) bool {
	return !slices.ContainsFunc(group, func(r Rewrite) bool { return r.Shown != group[0].Shown })
}

func changing(group []Rewrite) []Rewrite {
	return slices.DeleteFunc(slices.Clone(group), func(r Rewrite) bool { return r.Seen == r.Shown })
}

// mailmapLine reports false if no one line can say it.
func mailmapLine(group []Rewrite, seenName string, atAddress []Rewrite) (line string, ok bool) {
	shown, seen := group[0].Shown, group[0].Seen.Email
	line = shown.String()
	if seenName != "" {
		line += " " + seenName + " <" + seen + ">"
	} else if slices.ContainsFunc(atAddress, func(r Rewrite) bool { return r.Seen.Email != shown.Email }) {
		line += " <" + record.LowerASCII(seen) + ">"
	}
	if strings.HasPrefix(line, "#") {
		line = " " + line // only the first column starts a comment
	}
	if seenName != "" && slices.ContainsFunc(group, func(r Rewrite) bool { return r.Private }) {
		return "", false
	}
	return line, oneShown(group) && shown.Writable() && len(line) <= longestMailmapLine &&
		!strings.ContainsAny(seenName+seen, "<>\n\x00")
}
