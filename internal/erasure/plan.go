package erasure

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/automation"
	"github.com/whodid/whodid/internal/mailmap"
	"github.com/whodid/whodid/internal/record"
)

// Identifiers is what somebody is known by.
type Identifiers struct {
	Names, Addresses, Logins []string
	GitHub                   []string // the Logins that are on github.com
}

func (i *Identifiers) add(other Identifiers) {
	i.Names, i.Addresses = append(i.Names, other.Names...), append(i.Addresses, other.Addresses...)
	i.Logins, i.GitHub = append(i.Logins, other.Logins...), append(i.GitHub, other.GitHub...)
}

// Profile is a stored account with every value that it has had.
type Profile struct {
	Key record.AccountKey
	ID  string // the public one
	Identifiers
	Kind   record.Kind // empty if no source or import has it any more
	Person string
	Owns   bool // its address belongs to its person alone
}

// World is what a plan is drawn up from.
type World struct {
	Profiles    []Profile
	Mailmap     []string
	Decisions   []record.Decision
	Resolutions []record.Resolution // those of the person's addresses and logins
	PullLogins  []string            // those that their commits were merged from
	Rules       *automation.Rules
	IsCommon    func(word string) bool
}

// Value is an address, name or login that an erasure removes.
type Value struct {
	Kind   string // address, name or login
	Text   string
	Reach  Reach
	Why    string // it does not reach further
	Places int    // how often it is replaced in stored text

	asked bool   // the curator wants it replaced everywhere
	of    string // the full name that it is a spelling of
	sure  bool   // it is made of their name, so that it is no ordinary word
}

// Plan is what erasing one person does.
type Plan struct {
	Alias    string
	Accounts []Profile
	Values   []Value

	spared []record.AccountKey
	logins []string // on github.com
}

const (
	addressValue = "address"
	nameValue    = "name"
	loginValue   = "login"
)

// planner sorts a person's identifiers into those that are theirs alone and those that are not.
type planner struct {
	*World
	Plan
	known  Identifiers
	others []Profile
	parts  []string // the words of their full names
}

// Draft plans the erasure of some accounts, given by their ids. The words in also go everywhere, and
// those in keep only where they are the person's own.
func Draft(world *World, accounts, also, keep []string) (*Plan, error) {
	p := &planner{World: world}
	for _, profile := range world.Profiles {
		if slices.Contains(accounts, profile.ID) {
			p.take(profile)
		}
	}
	p.takeFormerAccounts(accounts)
	p.readIndividuals()
	p.readRecords()
	for _, text := range also {
		if local, _, ok := strings.Cut(text, "@"); ok && local != "" {
			p.put(Value{Kind: addressValue, Text: record.FoldAddress(text), Reach: Everywhere, asked: true})
		} else {
			p.put(Value{Kind: nameValue, Text: strings.TrimPrefix(text, "@"), Reach: Everywhere, asked: true})
		}
	}
	p.planAddresses()
	p.planNames()
	p.planLogins()
	p.spareNamesakes()
	for _, text := range keep {
		at := slices.IndexFunc(p.Values, func(v Value) bool { return v.Kind != addressValue && samePhrase(text, v.Text) })
		if at < 0 {
			return nil, fmt.Errorf("%q is none of the person's names and logins, so it cannot be kept", text)
		}
		p.Values[at].Reach, p.Values[at].Why = Own, "you asked to keep it"
	}
	if p.Alias == "" {
		random := make([]byte, record.AliasDigits/2)
		_, _ = rand.Read(random) // never fails
		p.Alias = record.AliasPrefix + hex.EncodeToString(random)
	}
	return &p.Plan, nil
}

// Entry is what the log says of the erasure, once a List has cleaned it. It keeps the domain of each
// address that tells an employer, so that their work and their colleagues' counts for it as before.
func (p *Plan) Entry(employerDomain func(address string) string) record.Decision {
	d := record.Decision{Summary: "a person was erased, and is now " + p.Alias, Steps: []record.Step{{Action: record.Erase, Value: p.Alias}}}
	for _, a := range p.Accounts {
		_, address := a.Key.NameAndEmail()
		if domain := employerDomain(address); domain != "" && a.Key.IsSignature() {
			d.Steps = append(d.Steps, record.Step{
				Action: record.Erase, Value: p.Alias, Left: []record.Target{{Account: a.Key.UUID()}},
				Organization: &record.Organization{Domains: []record.Domain{{Name: domain}}},
			})
		}
	}
	return d
}

// HasWord reports whether a text has a letter or a digit.
func HasWord(text string) bool { return len(foldedWords(text)) > 0 }

func samePhrase(a, b string) bool { return slices.Equal(foldedWords(a), foldedWords(b)) }

func (p *planner) take(profile Profile) {
	p.Accounts = append(p.Accounts, profile)
	if alias := profile.Key.ErasedAlias(); alias != "" {
		p.Alias = cmp.Or(p.Alias, alias)
	} else {
		p.known.add(profile.Identifiers)
	}
}

// takeFormerAccounts adds those that the resolver no longer sees, such as a force-pushed commit's.
func (p *planner) takeFormerAccounts(accounts []string) {
	owned := map[string]bool{}
	for _, profile := range p.Accounts {
		for _, address := range profile.Addresses {
			owned[record.FoldAddress(address)] = owned[record.FoldAddress(address)] || profile.Owns
		}
	}
	for _, profile := range p.Profiles {
		switch {
		case slices.Contains(accounts, profile.ID) || profile.Key.ErasedAlias() != "":
		case profile.Kind == "" && slices.ContainsFunc(profile.Addresses, func(a string) bool { return owned[record.FoldAddress(a)] }):
			p.take(profile)
		default:
			p.others = append(p.others, profile)
		}
	}
}

// readRecords finds what they are called in mailmaps, resolutions and the log, though no account is.
func (p *planner) readRecords() {
	has := func(address string) bool {
		return slices.ContainsFunc(p.known.Addresses, func(own string) bool { return address != "" && strings.EqualFold(own, address) }) &&
			p.addressLimit(record.FoldAddress(address)) == ""
	}
	for _, text := range p.Mailmap {
		if line, ok := mailmap.Parse(text); ok && (has(line.Email) || has(line.OldEmail) && line.OldName == "") {
			p.known.add(Identifiers{Names: []string{line.Name, line.OldName}, Addresses: []string{line.Email, line.OldEmail}})
		}
	}
	for _, r := range p.Resolutions {
		if has(r.Email) || slices.ContainsFunc(p.known.GitHub, func(login string) bool { return strings.EqualFold(login, r.Login) }) {
			p.known.add(Identifiers{Addresses: []string{r.Email}, Logins: []string{r.Login}, GitHub: []string{r.Login}})
		}
	}
	ids := map[string]bool{}
	for _, a := range p.Accounts {
		ids[a.Key.UUID().String()] = true
	}
	for _, d := range p.Decisions {
		for _, step := range d.Steps {
			if u := step.User; u != nil && ids[record.RosterKey(u.ID).UUID().String()] {
				p.known.add(Identifiers{[]string{u.Name}, append([]string{u.Email}, u.Emails...), slices.Concat(u.GitHub, u.GitLab, u.Azure, u.Jira), u.GitHub})
			}
			if step.Preferred != nil && slices.ContainsFunc(step.Left, func(t record.Target) bool { return ids[t.Account.String()] || has(t.Address) }) {
				p.known.add(Identifiers{Names: []string{step.Preferred.Name}, Addresses: []string{step.Preferred.Email}})
			}
		}
	}
}

// put keeps one Value for each phrase or address, with the widest reach.
func (p *planner) put(v Value) {
	if !HasWord(v.Text) || strings.HasPrefix(v.Text, record.AliasPrefix) {
		return
	}
	at := slices.IndexFunc(p.Values, func(old Value) bool {
		if old.Kind == addressValue || v.Kind == addressValue {
			return old.Kind == v.Kind && old.Text == v.Text
		}
		return samePhrase(old.Text, v.Text)
	})
	if at < 0 {
		p.Values = append(p.Values, v)
	} else if v.Reach > p.Values[at].Reach {
		p.Values[at] = v
	}
}

func (p *planner) isImpersonal(field automation.Field, value string) bool {
	rule := p.Rules.Match(field, value)
	return rule != nil && rule.Kind != record.Human
}

func hasAddress(profile Profile, address string) bool {
	return slices.ContainsFunc(profile.Addresses, func(a string) bool { return record.FoldAddress(a) == address })
}

// addressLimit says why a folded address is not theirs to erase, or is empty.
func (p *planner) addressLimit(address string) string {
	if slices.ContainsFunc(p.Accounts, func(a Profile) bool { return a.Owns && hasAddress(a, address) }) {
		return ""
	} else if p.isImpersonal(automation.Email, address) {
		return "it belongs to no person"
	} else if at := slices.IndexFunc(p.others, func(a Profile) bool { return a.Kind != "" && hasAddress(a, address) }); at >= 0 {
		return alsoHas(p.others[at])
	}
	return ""
}

func alsoHas(other Profile) string {
	shown := strings.TrimSpace(cmp.Or(other.Names...) + " " + cmp.Or(cmp.Or(other.Addresses...), cmp.Or(other.Logins...)))
	return fmt.Sprintf("%s (%s) has it too", record.Text(shown), cmp.Or(other.Person, other.ID))
}

func distinct(values []string, normal func(string) string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(mapped(values, normal)))), func(v string) bool { return v == "" })
}

func (p *planner) planAddresses() {
	for _, address := range distinct(p.known.Addresses, record.FoldAddress) {
		if why := p.addressLimit(address); why != "" {
			p.put(Value{Kind: addressValue, Text: address, Why: why})
		} else if !strings.Contains(address, "@") {
			p.known.Names = append(p.known.Names, address)
		} else {
			p.put(Value{Kind: addressValue, Text: address, Reach: Everywhere})
			if noreply, ok := record.ParseNoreply(address); ok {
				p.known.Logins = append(p.known.Logins, noreply.Login)
				if noreply.Account.Host == record.GitHubHost {
					p.known.GitHub = append(p.known.GitHub, noreply.Login)
				}
			}
		}
	}
	for _, other := range p.others {
		if slices.ContainsFunc(p.Values, func(v Value) bool {
			return v.Kind == addressValue && v.Reach == Everywhere && hasAddress(other, v.Text)
		}) {
			p.spared = append(p.spared, other.Key)
		}
	}
}
