package ticket

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	// importerNote matches the lines that the importers used by Lucene, Arrow, Beam, Spring and Maven
	// add to a body. It starts a line, so that prose and quotations do not count.
	importerNote = regexp.MustCompile(`(?m)^(?:` +
		`(?:Migrated|Imported) from (?:(?i:jira):? )?` +
		`|(?:<sub>)?[*_]*(?:Note[*_:]* [*_]*)?This issue was originally created as ` +
		`|\*\*.*\*\* opened \*\*` +
		`)\[?(` + keyPattern + `)\b`)
	titleTag = regexp.MustCompile(`\[(` + keyPattern + `)\]`)
)

// MigratedFrom returns the Jira key that an importer's note in an issue's body names, if any.
func MigratedFrom(body string) string {
	if !strings.Contains(body, "ted from ") && !strings.Contains(body, "created as ") && !strings.Contains(body, " opened **") {
		return ""
	}
	if match := importerNote.FindStringSubmatch(body); match != nil {
		return match[1]
	}
	return ""
}

func taggedKeys(title string) (keys []string) {
	for _, tag := range titleTag.FindAllStringSubmatch(title, -1) {
		keys = append(keys, tag[1])
	}
	return keys
}

// gatherForge gives each forge issue a ticket: the one it was imported from, or its own. Where an
// import ran twice, the first copy takes the key and the others stay issues without one.
func (d *derivation) gatherForge() {
	var forge []*Issue
	for i := range d.Issues {
		if d.Issues[i].onForge() {
			forge = append(forge, &d.Issues[i])
		}
	}
	origins := d.origins(forge)
	for _, issue := range forge {
		t := origins[issue]
		if t != nil {
			t.copies = append(t.copies, issue)
		}
		if t == nil || t.forge != nil {
			t = d.newTicket("")
		}
		t.forge = issue
	}
}

// origins finds the tickets that forge issues were imported from. People also put a key in a title
// just to refer to it, so a title counts only with something else that an import would leave.
func (d *derivation) origins(forge []*Issue) map[*Issue]*ticket {
	origins := map[*Issue]*ticket{}
	noted := map[*ticket]bool{}
	for _, issue := range forge {
		if key := issue.MigratedFrom; key != "" {
			if d.byKey[key] == nil {
				d.newTicket(key)
			}
			origins[issue], noted[d.byKey[key]] = d.byKey[key], true
		}
	}
	for _, issue := range forge {
		for _, key := range taggedKeys(issue.Title) {
			if t := d.byKey[key]; origins[issue] == nil && t != nil && !noted[t] && t.resembles(issue) {
				origins[issue], noted[t] = t, true
			}
		}
	}
	return origins
}

// resembles reports whether a forge issue kept the ticket's time of creation or most of its title.
func (t *ticket) resembles(issue *Issue) bool {
	title := words(titleTag.ReplaceAllString(issue.Title, " "))
	return slices.ContainsFunc(t.jira, func(jira *Issue) bool {
		return within(jira.CreatedAt, issue.CreatedAt, copyWindow) || mostlyShared(title, words(jira.Title))
	}) || slices.ContainsFunc(t.notices, func(mail *Mail) bool {
		return eventOf(mail) == created && within(mail.At, issue.CreatedAt, noticeWindow) ||
			mostlyShared(title, words(mail.Notice.Title))
	})
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

func mostlyShared(a, b []string) bool {
	shared := 0
	for _, word := range a {
		if slices.Contains(b, word) {
			shared++
		}
	}
	return shared > 0 && 2*shared >= max(len(a), len(b))
}
