// Package mailmap reads the lines of a .mailmap and applies them as git does.
package mailmap

import (
	"strings"

	"github.com/whodid/whodid/internal/record"
)

// Entry is one line: signatures with OldEmail, and with OldName if there is one, get Name and
// Email. An empty Name or Email leaves that part as it is.
type Entry struct {
	Name, Email       string
	OldName, OldEmail string
}

// Parse reads one line. It reports false for what git ignores: comments and lines with no address.
func Parse(line string) (Entry, bool) {
	line, _, _ = strings.Cut(line, "\x00")
	name, email, rest, ok := cutIdentity(line)
	if !ok || email == "" || line[0] == '#' {
		return Entry{}, false
	}
	if oldName, oldEmail, _, ok := cutIdentity(rest); ok {
		return Entry{Name: name, Email: email, OldName: oldName, OldEmail: oldEmail}, true
	}
	return Entry{Name: name, OldEmail: email}, true
}

func cutIdentity(s string) (name, email, rest string, ok bool) {
	name, rest, _ = strings.Cut(s, "<")
	email, rest, ok = strings.Cut(rest, ">")
	return strings.Trim(name, " \t\r\n"), email, rest, ok
}

// Map answers what git shows for a signature. The zero value is an empty mailmap.
type Map struct {
	byEmail     map[string]Mapping
	bySignature map[[2]string]Mapping
}

// Mapping is the result of a look-up.
type Mapping struct {
	Name, Email string
	Line        record.Line // the line that gave the address, or else the name
	Exact       bool        // the line names both the name and the address that it replaces
}

// New reads lines in the order given.
func New(lines []record.Line) *Map {
	m := &Map{}
	for _, line := range lines {
		m.Add(line)
	}
	return m
}

// Add reads one more line, which wins over the earlier ones.
func (m *Map) Add(line record.Line) {
	entry, ok := Parse(line.Text)
	if !ok {
		return
	}
	if m.byEmail == nil {
		m.byEmail, m.bySignature = map[string]Mapping{}, map[[2]string]Mapping{}
	}
	email := record.LowerASCII(entry.OldEmail)
	if entry.OldName != "" {
		m.bySignature[[2]string{record.LowerASCII(entry.OldName), email}] = Mapping{entry.Name, entry.Email, line, true}
		return
	}
	if entry.Name == "" && entry.Email == "" {
		return
	}
	mapping := m.byEmail[email]
	if entry.Name != "" {
		mapping.Name = entry.Name
	}
	if entry.Email != "" || mapping.Email == "" {
		mapping.Email, mapping.Line = entry.Email, line
	}
	m.byEmail[email] = mapping
}

// Lookup returns the name and address that git shows for a signature, and whether any line spoke
// for it. Mapping takes one step: the result is not looked up again.
func (m *Map) Lookup(name, email string) (Mapping, bool) {
	folded := record.LowerASCII(email)
	mapping, found := m.bySignature[[2]string{record.LowerASCII(name), folded}]
	if !found {
		mapping, found = m.byEmail[folded]
	}
	if mapping.Name == "" {
		mapping.Name = name
	}
	if mapping.Email == "" {
		mapping.Email = email
	}
	return mapping, found
}
