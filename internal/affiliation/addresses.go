package affiliation

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"uuid"

	"github.com/whodid/whodid/internal/maildomain"
	"github.com/whodid/whodid/internal/record"
)

const (
	day = 24 * 60 * 60
	// reach is how long before and after its use a work address speaks for a person's other activity.
	reach = 90 * day
	// longestPause is how many months a work address may go unused without the employment ending.
	longestPause = 12
)

// host is what the addresses at one host tell.
type host struct {
	claims []Claim
	domain *undeclared
}

// undeclared is a registered domain that no decision mentions.
type undeclared struct {
	claims []Claim
	user   *record.Summary // the first one seen
	person record.Index
	// It takes all three to tell it from the domain of a family, or of somebody whose accounts are not joined.
	severalPeople, severalAddresses, severalFamilyNames bool
}

// readAddresses returns the claims that each account's address makes. Only signatures have any: a
// service's profile shows today's address, not the one under which the work was done.
func readAddresses(accounts []record.Summary, standings []record.Standing, register *Register, erased map[uuid.UUID]string) [][]Claim {
	hosts, domains := map[string]*host{}, map[string]*undeclared{}
	hostOf := make([]*host, len(accounts))
	for i := range accounts {
		account, person := &accounts[i], standings[i].Person
		name := cmp.Or(erased[account.ID], hostPart(account.Email))
		if name == "" || person == record.Nobody || !account.Key.IsSignature() {
			continue
		}
		if hosts[name] == nil {
			hosts[name] = readHost(FoldDomain(name), register, domains)
		}
		if hostOf[i] = hosts[name]; hostOf[i].domain != nil {
			hostOf[i].domain.addUser(account, person)
		}
	}
	told := make([][]Claim, len(accounts))
	for i, h := range hostOf {
		switch {
		case h == nil:
		case h.domain == nil:
			told[i] = h.claims
		case h.domain.severalPeople && h.domain.severalAddresses && h.domain.severalFamilyNames:
			told[i] = h.domain.claims
		}
	}
	return told
}

func hostPart(address string) string {
	_, host, _ := strings.CutLast(address, "@")
	return host
}

// erasedDomains returns the domains that erasures kept of their accounts' addresses.
func erasedDomains(decisions []record.Decision) map[uuid.UUID]string {
	domains := map[uuid.UUID]string{}
	for _, decision := range decisions {
		for i := range decision.Steps {
			if step := &decision.Steps[i]; step.Action == record.Erase && len(step.Left) == 1 && step.Organization != nil {
				for _, domain := range step.Organization.Domains {
					domains[step.Left[0].Account] = domain.Name
				}
			}
		}
	}
	return domains
}

// EmployerDomain returns the declared or shared domain that takes in an address, or "" if it tells no
// employer. Told is the organizations that Derive found by an address.
func (r *Register) EmployerDomain(address string, told []string) string {
	host := FoldDomain(hostPart(address))
	held := r.holdings(host)
	if slices.ContainsFunc(held, func(h holding) bool { return h.owner != &r.nobody }) {
		return held[0].Name
	}
	registered, _ := maildomain.Classify(host)
	if name, _ := r.Name(registered); len(held) == 0 && r.domains[registered] == nil && slices.Contains(told, name) {
		return registered
	}
	return ""
}

func readHost(name string, register *Register, domains map[string]*undeclared) *host {
	h := &host{}
	registered, class := maildomain.Classify(name)
	if class.Impersonal() {
		return h
	}
	from, held := always.From, register.holdings(name)
	for _, holding := range held {
		if holding.owner.name != "" {
			h.claims = append(h.claims, Claim{Span: Span{from, end(holding.Until)}, Organization: holding.owner.name, Rule: Domain, Decision: holding.decision})
		}
		from = end(holding.Until)
	}
	if len(held) > 0 || class != maildomain.Own || register.domains[registered] != nil || strings.HasPrefix(registered, "example.") {
		return h
	}
	if domains[registered] == nil {
		organization, _ := register.Name(record.Text(registered))
		domains[registered] = &undeclared{claims: []Claim{{Span: always, Organization: organization, Rule: SharedDomain}}}
	}
	h.domain = domains[registered]
	return h
}

func (d *undeclared) addUser(account *record.Summary, person record.Index) {
	if d.user == nil {
		d.user, d.person = account, person
	}
	d.severalPeople = d.severalPeople || person != d.person
	d.severalAddresses = d.severalAddresses || !strings.EqualFold(account.Email, d.user.Email)
	d.severalFamilyNames = d.severalFamilyNames || !strings.EqualFold(lastWord(account.Name), lastWord(d.user.Name))
}

func lastWord(name string) string { return name[strings.LastIndexByte(name, ' ')+1:] }

// workAddresses fills an empty slice with the claims that a person's work addresses make on their other
// activity, the strongest first: the spans in which each was in use, then the time after these, then the time before.
func workAddresses(claims []Claim, accounts []record.Summary, members []record.Index, told [][]Claim) []Claim {
	for _, a := range members {
		for _, held := range told[a] {
			for span := range spansOfUse(&accounts[a].Tally) {
				if span = span.within(held.Span); !span.isEmpty() {
					claims = append(claims, Claim{Span: span, Organization: held.Organization, Rule: WorkAddress, Via: a})
				}
			}
		}
	}
	used := len(claims)
	claims = append(append(claims, claims...), claims...)
	after, before := claims[used:2*used], claims[2*used:]
	for i, claim := range claims[:used] {
		after[i].Span, before[i].Span = Span{claim.Until, claim.Until + reach}, Span{claim.From - reach, claim.From}
	}
	byStart := func(part []Claim, direction int) {
		slices.SortFunc(part, func(a, b Claim) int {
			if a.From != b.From {
				return direction * cmp.Compare(a.From, b.From)
			}
			x, y := &accounts[a.Via], &accounts[b.Via]
			return cmp.Or(cmp.Compare(y.Activities, x.Activities), x.ID.Compare(y.ID))
		})
	}
	const latestFirst, earliestFirst = -1, 1
	byStart(claims[:used], latestFirst)
	byStart(after, latestFirst)
	byStart(before, earliestFirst)
	return claims
}

// spansOfUse yields the whole days from an account's first activity to its last, without long pauses.
func spansOfUse(t *record.Tally) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		active := Span{t.First - t.First%day, t.Last - t.Last%day + day}
		for start, i := 0, 1; i <= len(t.Months); i++ {
			if i == len(t.Months) || t.Months[i]-t.Months[i-1] > longestPause+1 {
				if !yield(Span{t.Months[start].Start().Unix(), (t.Months[i-1] + 1).Start().Unix()}.within(active)) {
					return
				}
				start = i
			}
		}
	}
}
