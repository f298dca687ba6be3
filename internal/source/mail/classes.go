package mail

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/mail/quotes"
)

// ClassVersion names the rules behind a message's class, its roles, and what a notification or a
// mirror says. Change it whenever their result can change.
const ClassVersion = "mc-1"

// Derive makes a message's Mail.Derived and Roles again from its raw fields. The sender keeps the
// zone that they have in Roles.
func Derive(a *record.Activity) {
	derived := record.MailDerived{
		ClassRule: ClassVersion,
		HasPatch:  a.Mail.PatchAttached || hasInlinePatch(a.Body),
		CleanText: quotes.Strip(a.Body),
		CleanRule: quotes.Version,
	}
	found := classify(newTraits(a, derived.HasPatch))
	derived.Class, derived.ClassSource = found.class, found.source

	sender := record.Role{Name: record.Author, Account: a.Mail.Sender}
	for _, role := range a.Roles {
		if role.Account == sender.Account {
			sender.Zone = role.Zone
		}
	}
	var named record.Role
	switch derived.Class {
	case record.IssueEvent:
		sender.Name = record.Relayer
		derived.Notice, named = readNotice(a, found)
	case record.GitHubMirror:
		sender.Name = record.Relayer
		derived.Mirror, named = readMirror(a)
	}
	a.Mail.Derived = derived
	a.Roles = slices.DeleteFunc([]record.Role{sender, named}, func(r record.Role) bool { return r.Account.IsZero() })
}

// hasInlinePatch looks only at the starts of lines, so that a quoted patch does not count.
func hasInlinePatch(body string) bool {
	startsLine := func(text string) bool { return strings.HasPrefix(body, text) || strings.Contains(body, "\n"+text) }
	return strings.Contains(body, "+++ ") && startsLine("+++ ") && startsLine("--- ") ||
		strings.Contains(body, "diff --git ") && startsLine("diff --git ") ||
		strings.Contains(body, "Type: text/x-") && (startsLine("Type: text/x-patch") || startsLine("Type: text/x-diff"))
}

// traitNames are the fields that classes.txt can test, in the order of traits.
var traitNames = []string{"subject", "sender", "list_id", "message_id", "body", "reply", "patch"}

type traits [7]string

func newTraits(a *record.Activity, hasPatch bool) *traits {
	yesNo := map[bool]string{true: "yes", false: "no"}
	name, address := a.Mail.Sender.NameAndEmail()
	list := a.Mail.ListAddress
	if ids := messageIDs(a.Mail.ListID); len(ids) > 0 {
		list = strings.ToLower(ids[0])
	}
	return &traits{
		withoutListTag(a.Title), name + " <" + address + ">", list, a.Mail.MessageID, a.Body,
		yesNo[a.Mail.ThreadRoot() != ""], yesNo[hasPatch],
	}
}

// meaningfulTag matches the tags that say what a mail is, and not which list carried it.
var meaningfulTag = regexp.MustCompile(`(?i)^(jira|github|pr|i|scm|vote|results?|ann|announce|announcement|discuss|cancel\w*|rfc|patch.*)$`)

// withoutListTag removes a list's tag from the start of a subject, or from behind its "Re: ".
func withoutListTag(subject string) string {
	prefix, rest := "", subject
	if len(subject) > 4 && strings.EqualFold(subject[:4], "re: ") {
		prefix, rest = "Re: ", subject[4:]
	}
	tag, after, closed := strings.Cut(rest, "] ")
	if !closed || !strings.HasPrefix(tag, "[") || strings.ContainsAny(tag, " ]") || meaningfulTag.MatchString(tag[1:]) ||
		strings.HasPrefix(after, "branch ") {
		return subject
	}
	return prefix + strings.TrimSpace(after)
}

// classRule fits when each of its conditions has an alternative that matches.
type classRule struct {
	class      record.MailClass
	conditions [][]test
}

type test struct {
	trait   int
	pattern *regexp.Regexp
}

//go:embed classes.txt
var classRulesText string

var classRules = sync.OnceValue(func() (rules []classRule) {
	for line := range strings.Lines(classRulesText) {
		words := strings.SplitN(strings.TrimSpace(line), " ", 3)
		if words[0] == "" || words[0][0] == '#' {
			continue
		}
		if words[0] != "and" && words[0] != "or" {
			rules = append(rules, classRule{class: record.MailClass(words[0])})
		}
		rule := &rules[len(rules)-1]
		if words[0] != "or" {
			rule.conditions = append(rule.conditions, nil)
		}
		last := &rule.conditions[len(rule.conditions)-1]
		*last = append(*last, test{slices.Index(traitNames, words[1]), regexp.MustCompile(words[2])})
	}
	return rules
})

// verdict is a class, with the test of the first condition that led to it.
type verdict struct {
	class   record.MailClass
	source  string
	pattern *regexp.Regexp
	text    string
}

// group returns what a named group of the deciding pattern matched.
func (v verdict) group(name string) string {
	if i := v.pattern.SubexpIndex(name); i >= 0 {
		return strings.TrimSpace(v.pattern.FindStringSubmatch(v.text)[i])
	}
	return ""
}

func classify(t *traits) verdict {
	for _, rule := range classRules() {
		first := t.passes(rule.conditions[0])
		if first != nil && !slices.ContainsFunc(rule.conditions[1:], func(c []test) bool { return t.passes(c) == nil }) {
			return verdict{rule.class, traitNames[first.trait], first.pattern, t[first.trait]}
		}
	}
	return verdict{class: record.Discuss, source: "default"}
}

func (t *traits) passes(alternatives []test) *test {
	for i, test := range alternatives {
		if test.pattern.MatchString(t[test.trait]) {
			return &alternatives[i]
		}
	}
	return nil
}
