// Package automation decides what kind an account is, from rules that are held as data.
package automation

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/whodid/whodid/internal/record"
)

// Builtin is the rule file that ships with whodid. Its head describes the format.
//
//go:embed rules.txt
var Builtin string

// Field is the part of an account that a rule looks at.
type Field string

// The fields.
const (
	Email Field = "email"
	Name  Field = "name"
	Login Field = "login"
	Type  Field = "type" // the service's own word for the account
	ID    Field = "id"   // HOST/ID
)

// Rule is one line of a rule file.
type Rule struct {
	Kind    record.Kind
	Field   Field
	Pattern string // in lower case; * stands for any text, and nothing else is special
	order   int
}

// String is the rule as it is written.
func (r *Rule) String() string { return string(r.Kind) + " " + string(r.Field) + " " + r.Pattern }

// IsAutomation reports whether the rule names a bot, an agent or a relay. A nil rule does not.
func (r *Rule) IsAutomation() bool { return r != nil && r.Kind.IsAutomation() }

// Rules is a loaded rule set, safe for concurrent use.
type Rules struct {
	all                          []*Rule
	email, name, login, typ, ids patterns
}

// Load reads the built-in rules and then the user's own, which therefore win.
func Load(userRules string) (*Rules, error) {
	rules := &Rules{}
	if err := rules.read(Builtin); err != nil {
		return nil, fmt.Errorf("built-in rules: %w", err)
	}
	if err := rules.read(userRules); err != nil {
		return nil, err
	}
	return rules, nil
}

func (r *Rules) read(text string) error {
	for i, line := range strings.Split(strings.TrimPrefix(text, "\uFEFF"), "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		if err := r.add(line); err != nil {
			return fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	return nil
}

func (r *Rules) add(line string) error {
	if record.Text(line) != line {
		return fmt.Errorf("%q is not UTF-8 text", line)
	}
	kind, rest := cutWord(strings.ToLower(line))
	field, pattern := cutWord(rest)
	rule := &Rule{Kind: record.Kind(kind), Field: Field(field), Pattern: pattern, order: len(r.all)}
	patterns := r.patterns(rule.Field)
	switch {
	case !slices.Contains(record.Kinds, rule.Kind):
		return fmt.Errorf("unknown kind %q: use one of %v", kind, record.Kinds)
	case patterns == nil:
		return fmt.Errorf("unknown field %q: use email, name, login, type or id", field)
	case strings.Trim(pattern, "*") == "":
		return fmt.Errorf("%q needs a pattern with some text in it, as in \"bot email ci@kiln.example\"", line)
	}
	patterns.add(rule)
	r.all = append(r.all, rule)
	return nil
}

func cutWord(s string) (word, rest string) {
	end := strings.IndexFunc(s, unicode.IsSpace)
	if end < 0 {
		return s, ""
	}
	return s[:end], strings.TrimSpace(s[end:])
}

func (r *Rules) patterns(field Field) *patterns {
	switch field {
	case Email:
		return &r.email
	case Name:
		return &r.name
	case Login:
		return &r.login
	case Type:
		return &r.typ
	case ID:
		return &r.ids
	}
	return nil
}

// Match returns the last rule of the field that matches the value, or nil.
func (r *Rules) Match(field Field, value string) *Rule {
	if value == "" {
		return nil
	}
	return r.patterns(field).match(record.FoldAddress(value))
}

// Last returns whichever of the rules stands last, and so wins. Nil rules are passed over.
func Last(rules ...*Rule) *Rule {
	var last *Rule
	for _, rule := range rules {
		if rule != nil && (last == nil || rule.order > last.order) {
			last = rule
		}
	}
	return last
}

// IsAutomationEmail reports whether the address is that of a bot, an agent or a relay.
func (r *Rules) IsAutomationEmail(address string) bool {
	return r.Match(Email, address).IsAutomation()
}

// EmailRules lists the rules that IsAutomationEmail applies, in order: the last one that matches
// the trimmed, lower-case address decides, and with none it is not automation.
func (r *Rules) EmailRules() []*Rule {
	return slices.DeleteFunc(slices.Clone(r.all), func(rule *Rule) bool { return rule.Field != Email })
}
