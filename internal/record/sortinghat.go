package record

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// SortingHat is the system of the accounts that stand for an imported Identity.
const SortingHat System = "sortinghat"

// The actions of an import from SortingHat.
const (
	// SetIndividual: SortingHat has Individual, in place of any with its id. Its identities leave
	// the individuals that had them before.
	SetIndividual    Action = "set-individual"
	RetireIndividual Action = "retire-individual" // the individual whose id is Value is gone
)

// Individual is a group of identities that SortingHat takes for one person, with its profile.
type Individual struct {
	ID         string     `json:"id"`
	Name       string     `json:"name,omitempty"`
	Email      string     `json:"email,omitempty"`
	Bot        bool       `json:"bot,omitempty"`
	Locked     bool       `json:"locked,omitempty"`
	Identities []Identity `json:"identities,omitempty"` // by id
	Traits
}

// Traits are the parts of a profile that whodid keeps only to export them again.
type Traits struct {
	Gender         string  `json:"gender,omitempty"`
	GenderAccuracy int     `json:"gender_acc,omitempty"`
	Country        Country `json:"country,omitzero"`
}

// Country is a country of ISO 3166.
type Country struct {
	Alpha3 string `json:"alpha3"`
	Code   string `json:"code"`
	Name   string `json:"name"`
}

// Identity is how one of GrimoireLab's sources named somebody.
type Identity struct {
	ID       string `json:"id"`
	Source   string `json:"source"`
	Name     string `json:"name,omitempty"`
	Email    string `json:"email,omitempty"`
	Username string `json:"username,omitempty"`
}

// Key is that of the account which stands for the identity.
func (i Identity) Key() AccountKey { return AccountKey{System: SortingHat, Key: i.ID} }

var identitySources = map[string]System{
	"git": Git, "scm": Git, "github": GitHub, "github2": GitHub, "githubql": GitHub, "gitlab": GitLab, "jira": Jira, "azure": Azure,
	"mbox": Mail, "mls": Mail, "pipermail": Mail, "hyperkitty": Mail, "groupsio": Mail, "nntp": Mail, "gmane": Mail,
}

// System is where whodid would collect the identity, or empty for a source that it does not know.
func (i Identity) System() System { return identitySources[strings.ToLower(i.Source)] }

// ProfileKey is the key of the account that stands for an individual none of whose identities has its id.
func ProfileKey(id string) AccountKey { return AccountKey{System: SortingHat, Key: "individual:" + id} }

// Members lists what becomes an account. The first stands for the whole individual: it is the
// identity with the individual's id, or else the profile, which has no Source.
func (i *Individual) Members() []Identity {
	at := slices.IndexFunc(i.Identities, func(identity Identity) bool { return identity.ID == i.ID })
	switch {
	case at < 0:
		return slices.Concat([]Identity{{ID: ProfileKey(i.ID).Key, Name: i.Name, Email: i.Email}}, i.Identities)
	case at == 0:
		return i.Identities
	}
	return slices.Concat(i.Identities[at:at+1], i.Identities[:at], i.Identities[at+1:])
}

// Equal reports whether two individuals say the same.
func (i *Individual) Equal(other *Individual) bool {
	return i.ID == other.ID && i.Name == other.Name && i.Email == other.Email && i.Bot == other.Bot && i.Locked == other.Locked &&
		i.Traits == other.Traits && slices.Equal(i.Identities, other.Identities)
}

// Check fails if the individual or one of its identities lacks what SortingHat requires.
func (i *Individual) Check() error {
	if i.ID == "" {
		return errors.New("it has no uuid")
	}
	if i.GenderAccuracy < 0 || i.GenderAccuracy > 100 {
		return fmt.Errorf("gender_acc is %d, and must be from 1 to 100", i.GenderAccuracy)
	}
	for _, identity := range i.Identities {
		if identity.ID == "" || identity.Source == "" {
			return errors.New("an identity lacks its id or its source")
		}
	}
	return nil
}

// Grouping is a standing Individual, with the import that gave it.
type Grouping struct {
	*Individual
	Decision *Decision
}

// Registry is all that a SortingHat file or server holds.
type Registry struct {
	People        []Enrolled
	Organizations []Organization
	Exclusions    []string
	Notes         []string // on what was left out
}

// Enrolled is an individual with its periods of employment.
type Enrolled struct {
	Individual
	Employments []Employment
}

// The days by which SortingHat and gitdm write an open end.
const (
	FirstDay Day = "1900-01-01"
	LastDay  Day = "2100-01-01"
)

// Between returns a period with the days that stand for an open end, and any beyond them, left open.
func Between(organization string, from, until Day) Employment {
	if from <= FirstDay {
		from = ""
	}
	if until >= LastDay {
		until = ""
	}
	return Employment{Organization: strings.TrimSpace(organization), From: from, Until: until}
}

// SortedEmployments puts periods in order of time and drops repeats.
func SortedEmployments(periods []Employment) []Employment {
	slices.SortStableFunc(periods, func(a, b Employment) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.Until, b.Until), cmp.Compare(a.Organization, b.Organization))
	})
	return slices.CompactFunc(periods, SamePeriod)
}

// SamePeriod reports whether two periods differ in nothing but where they were read.
func SamePeriod(a, b Employment) bool {
	a.Origin = b.Origin
	return a == b
}
