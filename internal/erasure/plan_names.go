package erasure

import (
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/whodid/whodid/internal/automation"
	"github.com/whodid/whodid/internal/record"
)

// isTelling reports whether a folded word is long and rare enough to point at one person.
func (p *planner) isTelling(word string) bool {
	_, notMonth := time.Parse("January", word)
	return utf8.RuneCountInString(word) >= 5 && notMonth != nil && !p.IsCommon(word) && strings.ContainsFunc(word, unicode.IsLetter)
}

var notASCII = regexp.MustCompile(`[^[:ascii:]]`)

const (
	tooCommon     = "it is short or common"
	maybeOrdinary = "it could be an ordinary word"
)

func (p *planner) planNames() {
	for _, raw := range distinct(p.known.Names, strings.TrimSpace) {
		name, _, _ := strings.Cut(record.Text(raw), " (")
		name, _, _ = strings.Cut(name, " [")
		switch words := foldedWords(name); {
		case p.isImpersonal(automation.Name, raw) || strings.Contains(name, "@") || strings.HasPrefix(name, record.AliasPrefix):
		case len(words) > 1 && (strings.ContainsAny(name, " ,") || !isASCIIWord(name[0])):
			p.planFullName(name, words)
		default:
			p.known.Logins = append(p.known.Logins, name)
		}
	}
}

func (p *planner) planFullName(name string, words []string) {
	if letters := strings.Join(words, ""); len(letters) < 4 {
		p.put(Value{Kind: nameValue, Text: name, Why: tooCommon})
		return
	}
	reach, why := Capitalized, "its words are short or common"
	if slices.ContainsFunc(words, p.isTelling) {
		reach, why = Everywhere, ""
	}
	spellings := []string{name}
	if fields := strings.Fields(strings.ReplaceAll(name, ",", " ")); len(fields) > 1 {
		given, family := fields[:len(fields)-1], fields[len(fields)-1]
		p.put(Value{Kind: nameValue, Text: family + ", " + strings.Join(given, " "), Reach: Capitalized, of: name, sure: true})
		if len(given[0]) > 2 && len(family) > 2 {
			spellings = append(spellings, given[0]+" "+family)
		}
		if together := strings.Join(foldedWords(given[0]+" "+family), ""); len(together) >= 9 {
			spellings = append(spellings, together)
		}
	}
	// Pipermail writes a question mark for each letter that is not ASCII.
	if lossy := notASCII.ReplaceAllString(name, "?"); strings.Count(lossy, "?") <= 2 && len(lossy) >= 8 {
		spellings = append(spellings, lossy)
		for part := range strings.FieldsSeq(lossy) {
			if strings.Contains(part, "?") && p.isTelling(strings.Join(foldedWords(part), "")) {
				p.put(Value{Kind: nameValue, Text: part, Reach: Capitalized, Why: maybeOrdinary})
			}
		}
	}
	for _, spelling := range spellings {
		p.put(Value{Kind: nameValue, Text: spelling, Reach: reach, Why: why, of: name, sure: len(foldedWords(spelling)) > 1})
	}
	for start, end := nextWord(name, 0); start < len(name); start, end = nextWord(name, end) {
		part := Value{Kind: nameValue, Text: name[start:end], Why: tooCommon}
		if p.isTelling(fold(part.Text)) {
			part.Reach, part.Why = Capitalized, maybeOrdinary
		}
		if p.parts = append(p.parts, fold(part.Text)); utf8.RuneCountInString(part.Text) > 1 {
			p.put(part)
		}
	}
}

// spellsName reports whether a handle is made of their name, as jvisser and jan.visser2 are.
func (p *planner) spellsName(handle string) bool {
	letters := strings.Join(foldedWords(handle), "")
	for _, part := range p.parts {
		before, after, found := strings.Cut(letters, part)
		isInitials := func(rest string) bool {
			rest = strings.TrimRight(rest, "0123456789")
			return rest == "" || slices.ContainsFunc(p.parts, func(other string) bool { return other != part && strings.HasPrefix(other, rest) })
		}
		if found && len(part) >= 3 && len(letters) >= 6 && letters != part && isInitials(before) && isInitials(after) {
			return true
		}
	}
	return false
}

// handle judges a login, or a name of one word.
func (p *planner) handle(text string) Value {
	v, letters := Value{Kind: loginValue, Text: text, Reach: Mentioned, Why: tooCommon}, strings.Join(foldedWords(text), "")
	switch {
	case !p.isTelling(letters):
	case p.spellsName(text), len(letters) >= 9, len(letters) >= 7 && strings.ContainsAny(letters, "0123456789"):
		v.Reach, v.Why, v.sure = Everywhere, "", p.spellsName(text)
	case len(letters) >= 6:
		v.Reach, v.Why = Capitalized, maybeOrdinary
	}
	return v
}

func (p *planner) planLogins() {
	locals := map[string]bool{}
	for _, v := range slices.Clone(p.Values) {
		if local, _, _ := strings.Cut(v.Text, "@"); v.Kind == addressValue && v.Reach == Everywhere {
			if locals[local] = true; p.spellsName(local) {
				p.put(p.handle(local))
			}
		}
	}
	// The owner of a merged branch may be an organization or somebody who passed their work on.
	for _, login := range p.PullLogins {
		if locals[strings.ToLower(login)] || p.spellsName(login) {
			p.known.add(Identifiers{Logins: []string{login}, GitHub: []string{login}})
		}
	}
	for _, login := range distinct(p.known.Logins, strings.TrimSpace) {
		if !p.isImpersonal(automation.Login, login) && !strings.Contains(login, "@") {
			p.put(p.handle(login))
		}
	}
	p.logins = slices.DeleteFunc(distinct(p.known.GitHub, strings.ToLower), func(login string) bool {
		return slices.ContainsFunc(p.others, func(other Profile) bool {
			return other.Kind != "" && slices.ContainsFunc(other.GitHub, func(theirs string) bool { return strings.EqualFold(theirs, login) })
		})
	})
}

// spareNamesakes narrows the reach of whatever is also in another person's name, address or login.
func (p *planner) spareNamesakes() {
	l, values := p.trial(Everywhere)
	for _, other := range p.others {
		if other.Kind != record.Human && other.Kind != "" {
			continue
		}
		text := strings.Join(slices.Concat(other.Names, other.Logins, other.Addresses), "\n\n")
		l.replacePhrases(l.replaceAddresses(text), func(m Mark, _ occurrence) bool {
			v := values[m.Digest]
			if v == nil {
				return false
			} else if v.asked {
				v.Why = alsoHas(other) + ", and will lose it"
				return false
			}
			reach := Own
			if v.Kind == loginValue && !slices.ContainsFunc(other.Logins, func(login string) bool { return samePhrase(login, v.Text) }) {
				reach = Mentioned
			}
			for _, spelling := range values {
				if (spelling == v || v.of != "" && spelling.of == v.of) && reach < spelling.Reach && !spelling.asked {
					spelling.Reach, spelling.Why = reach, alsoHas(other)
				}
			}
			return false
		})
	}
}
