package roster

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/exchange"
	"github.com/whodid/whodid/internal/record"
)

// Exported is an account as an Export needs it.
type Exported struct {
	ID                 string
	System             record.System
	Kind               record.Kind
	Name, Email, Login string
	Person             string // empty if it has none
	Anchor             bool   // its person has its id
	Decided            bool   // a decision links it
}

// Export gathers people into SortingHat's individuals.
type Export struct {
	history   *History
	imported  map[string]importedIdentity // by the id of its account
	groups    map[string]*exportGroup     // by person, or else by imported individual
	collected []Exported
}

type importedIdentity struct {
	record.Identity
	owner *record.Individual
	head  bool
}

type exportGroup struct {
	record.Enrolled
	from *record.Individual // the largest imported individual that it continues
}

// Export begins an export in which the imported individuals and identities keep their ids.
func (h *History) Export() *Export {
	e := &Export{history: h, imported: map[string]importedIdentity{}, groups: map[string]*exportGroup{}}
	for _, individual := range h.individuals {
		for i, identity := range individual.Members() {
			e.imported[identity.Key().PublicID("")] = importedIdentity{identity, individual.Individual, i == 0}
		}
	}
	return e
}

func (e *Export) group(key string) *exportGroup {
	if e.groups[key] == nil {
		e.groups[key] = &exportGroup{}
	}
	return e.groups[key]
}

// AddAccount takes each account once, in a fixed order.
func (e *Export) AddAccount(a Exported) {
	if a.Decided {
		e.group(a.Person).Locked = true
	}
	identity, ok := e.imported[a.ID]
	if !ok {
		e.collected = append(e.collected, a)
		return
	}
	g := e.group(cmp.Or(a.Person, identity.owner.ID))
	g.Bot = g.Bot || a.Kind.IsAutomation()
	if identity.Source != "" {
		g.Identities = append(g.Identities, identity.Identity)
	}
	if identity.head && (g.from == nil || len(identity.owner.Identities) > len(g.from.Identities)) {
		g.from = identity.owner
	}
	if identity.head && a.Person == "" { // so nothing was derived from its enrollments
		if step := e.history.enrolled[enrollmentKey(sortingHat, headOf(identity.owner))]; step != nil {
			g.Employments = slices.Clone(step.Employments)
		}
	}
}

// Show gives a person's name and address.
func (e *Export) Show(person, name, email string) {
	g := e.group(person)
	g.Name, g.Email = name, email
}

// Employ adds one of a person's periods. SortingHat has none that hold for one project only.
func (e *Export) Employ(person string, period record.Employment) {
	if g := e.group(person); period.Project == "" {
		g.Employments = append(g.Employments, period)
	}
}

// Registry returns the individuals and exclusions.
func (e *Export) Registry() (registry record.Registry) {
	e.addCollected()
	taken := map[string]bool{}
	for _, g := range e.groups {
		if g.from != nil {
			g.ID, g.Traits, g.Locked, taken[g.from.ID] = g.from.ID, g.from.Traits, g.Locked || g.from.Locked, true
			if g.Name == "" {
				g.Name, g.Email = g.from.Name, g.from.Email
			}
		}
	}
	for _, g := range e.groups {
		slices.SortFunc(g.Identities, func(a, b record.Identity) int { return strings.Compare(a.ID, b.ID) })
		if g.ID == "" && len(g.Identities) > 0 {
			if g.ID = g.Identities[0].ID; taken[g.ID] { // that identity has left the individual that it named
				g.ID = exchange.IdentityID(record.Identity{Source: "whodid", Username: g.ID})
			}
		}
		if g.Employments = record.SortedEmployments(g.Employments); g.ID != "" {
			registry.People = append(registry.People, g.Enrolled)
		}
	}
	registry.Exclusions = slices.Sorted(maps.Values(e.history.excluded))
	return registry
}

// addCollected adds the accounts that no imported identity stands for. Accounts that differ only
// in case or accents are one identity to SortingHat, which goes with the first.
func (e *Export) addCollected() {
	covered := make(map[string]bool, len(e.imported))
	for _, identity := range e.imported {
		covered[identity.ID] = true
		if system := identity.System(); system != "" {
			covered[exchange.IdentityID(identityOf(Exported{System: system, Name: identity.Name, Email: identity.Email, Login: identity.Username}))] = true
		}
	}
	for _, a := range e.collected {
		identity := identityOf(a)
		if identity.ID = exchange.IdentityID(identity); covered[identity.ID] || identity.Name+identity.Email+identity.Username == "" {
			continue
		}
		g := e.group(cmp.Or(a.Person, a.ID))
		g.Identities, covered[identity.ID] = append(g.Identities, identity), true
		if a.Anchor {
			g.ID = identity.ID
		} else if a.Person == "" {
			g.Name, g.Email, g.Bot = cmp.Or(a.Name, a.Login), a.Email, a.Kind.IsAutomation()
		}
	}
}

// identityOf names the source as GrimoireLab does, so that the ids agree with those that it computes.
func identityOf(a Exported) record.Identity {
	identity := record.Identity{Source: string(a.System), Name: a.Name, Email: a.Email, Username: a.Login}
	if a.System == record.Mail {
		identity.Source = "mbox"
	}
	if (record.AccountKey{System: a.System}).IsSignature() {
		identity.Username = ""
	}
	return identity
}
