package web

import (
	"cmp"
	"fmt"
	"html/template"
	"math"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/english"
	"github.com/whodid/whodid/internal/record"
)

var templateFuncs = template.FuncMap{
	"asset":       func(name string) string { return "/static/" + name + "?" + assetVersion() },
	"withQuery":   withQuery,
	"number":      english.Number[int64],
	"count":       english.Count[int64],
	"day":         func(at time.Time) string { return formatTime(at, "2 Jan 2006") },
	"minute":      func(at time.Time) string { return formatTime(at, "2 Jan 2006, 15:04 UTC") },
	"period":      period,
	"sentence":    sentence,
	"spaced":      func(word any) string { return strings.NewReplacer("_", " ", "-", " ").Replace(fmt.Sprint(word)) },
	"lines":       func(text string) []string { return strings.FieldsFunc(text, func(c rune) bool { return c == '\n' }) },
	"join":        strings.Join,
	"capital":     capital,
	"initials":    initials,
	"personName":  personName,
	"accountName": accountName,
	"handle":      handle,
	"shortSource": shortSource,
	"shortRef":    shortRef,
	"webLink":     webLink,
	"decisionIn":  decisionIn,
	"deeds":       deeds,
	"shares":      sharesOf,
	"kinds":       whodid.Kinds,
}

func formatTime(at time.Time, layout string) string {
	if at.IsZero() {
		return ""
	}
	return at.UTC().Format(layout)
}

const monthLayout = "Jan 2006"

func period(t whodid.Totals) string {
	first, last := formatTime(t.First, monthLayout), formatTime(t.Last, monthLayout)
	if first == last {
		return first
	}
	return first + " – " + last
}

// sentence gives an error's text a capital and a full stop.
func sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(text[size:], ".") + "."
}

func capital(text string) string { return strings.TrimSuffix(sentence(text), ".") }

func initials(name string) string {
	name, _, _ = strings.Cut(strings.TrimPrefix(name, "@"), "@")
	var letters []rune
	for word := range strings.FieldsFuncSeq(name, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsMark(c) }) {
		first, _ := utf8.DecodeRuneInString(word)
		letters = append(letters[:min(len(letters), 1)], unicode.ToUpper(first))
	}
	return cmp.Or(string(letters), "?")
}

func personName(p whodid.Person) string { return cmp.Or(p.Name, p.Login, p.Email, "Nameless") }

func accountName(a whodid.Account) string { return cmp.Or(a.Name, a.Login, a.Email, "Nameless") }

// handle is what tells an account from others of its name.
func handle(a whodid.Account) string {
	if a.Login != "" && (a.Host != "" || a.Email == "") {
		return "@" + a.Login
	}
	return a.Email
}

func profileName(p whodid.Profile) string {
	if p.Person != nil {
		return personName(*p.Person)
	}
	return accountName(p.Accounts[0].Account)
}

// shortSource is a source's location as people speak of it: a directory's name, or a URL's end.
func shortSource(location string) string {
	location = strings.TrimSuffix(strings.TrimRight(strings.ReplaceAll(location, `\`, "/"), "/"), ".git")
	if address, err := url.Parse(location); err == nil && address.Host != "" {
		return cmp.Or(strings.TrimPrefix(path.Join(path.Base(path.Dir(address.Path)), path.Base(address.Path)), "/"), address.Host)
	}
	return path.Base(location)
}

var commitHash = regexp.MustCompile(`\b([0-9a-f]{10})(?:[0-9a-f]{30}|[0-9a-f]{54})\b`)

// shortRef abbreviates the commit hashes in a text.
func shortRef(text string) string { return commitHash.ReplaceAllString(text, "$1") }

// webLink is empty unless a source's link is an ordinary web address.
func webLink(link string) string {
	if _, ok := record.ParseWebURL(link); !ok {
		return ""
	}
	return link
}

// decisionIn returns the number of the decision that made a link, or 0.
func decisionIn(link whodid.Link) int64 {
	var number int64
	_, _ = fmt.Sscanf(link.Evidence, "decision %d", &number)
	return number
}

// deeds folds the roles in one record into one row, which names them all.
func deeds(roles []whodid.Activity) []whodid.Activity {
	var rows []whodid.Activity
	for _, role := range roles {
		at := slices.IndexFunc(rows, func(row whodid.Activity) bool { return row.Ref == role.Ref })
		if at < 0 {
			rows = append(rows, role)
		} else if !slices.Contains(strings.Split(string(rows[at].Role), ", "), string(role.Role)) {
			rows[at].Role += ", " + role.Role
		}
	}
	return rows
}

// shares is an attribution in percent, rounded down so that 100 means all.
type shares struct {
	Total                           int64
	ByPeople, Automated, Unassigned float64
}

func sharesOf(a whodid.Attribution) shares {
	total := a.ByPeople + a.Automated + a.Unassigned
	share := func(part int64) float64 { return math.Floor(1000*float64(part)/float64(max(total, 1))) / 10 }
	return shares{total, share(a.ByPeople), share(a.Automated), share(a.Unassigned)}
}

// AfterAutomated is where the third part of the bar starts.
func (s shares) AfterAutomated() float64 { return s.ByPeople + s.Automated }
