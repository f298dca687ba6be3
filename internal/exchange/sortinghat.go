package exchange

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/record"
)

// SortingHatFile is the JSON of SortingHat 0.7's export and load. The fields are in the order of
// their keys, as there. Aliases and IsLocked are whodid's additions, for what later versions have.
type SortingHatFile struct {
	Aliases       map[string][]string             `json:"aliases,omitempty"` // by organization
	Blacklist     []string                        `json:"blacklist"`
	Organizations map[string][]SortingHatDomain   `json:"organizations"`
	Source        nullable                        `json:"source"`
	Time          string                          `json:"time"`
	Individuals   map[string]SortingHatIndividual `json:"uidentities"`
}

// SortingHatDomain is a domain of an organization.
type SortingHatDomain struct {
	Domain string `json:"domain"`
	IsTop  *bool  `json:"is_top"`
}

// SortingHatIndividual is a group of identities.
type SortingHatIndividual struct {
	Enrollments []SortingHatEnrollment `json:"enrollments"`
	Identities  []SortingHatIdentity   `json:"identities"`
	IsLocked    bool                   `json:"is_locked,omitempty"`
	Profile     SortingHatProfile      `json:"profile"`
	UUID        string                 `json:"uuid"`
}

// SortingHatEnrollment is a period with an organization.
type SortingHatEnrollment struct {
	End          string `json:"end"`
	Organization string `json:"organization"`
	Start        string `json:"start"`
	UUID         string `json:"uuid"` // the individual's
}

// SortingHatIdentity is a name, an address and a username in one source.
type SortingHatIdentity struct {
	Email    nullable `json:"email"`
	ID       string   `json:"id"`
	Name     nullable `json:"name"`
	Source   string   `json:"source"`
	Username nullable `json:"username"`
	UUID     string   `json:"uuid"` // the individual's
}

// SortingHatProfile is how an individual is shown.
type SortingHatProfile struct {
	Country        *record.Country `json:"country"`
	Email          nullable        `json:"email"`
	Gender         nullable        `json:"gender"`
	GenderAccuracy *int            `json:"gender_acc"`
	IsBot          bool            `json:"is_bot"`
	Name           nullable        `json:"name"`
	UUID           string          `json:"uuid"` // the individual's
}

// nullable is text that is written as null when it is empty.
type nullable string

func (n nullable) MarshalJSON() ([]byte, error) {
	if n == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(n))
}

func (n nullable) text() string { return record.Text(strings.TrimSpace(string(n))) }

// ReadSortingHat reads an export of identities, of organizations or of both.
func ReadSortingHat(r io.Reader) (record.Registry, error) {
	const mostMiB = 1024 // an individual takes about 1.5 KB
	text, err := readUTF8(r, mostMiB)
	if err != nil {
		return record.Registry{}, err
	}
	var file SortingHatFile
	if err := json.Unmarshal(text, &file); err != nil {
		return record.Registry{}, placeJSONError(text, err)
	}
	if file.Individuals == nil && file.Organizations == nil {
		return record.Registry{}, Errorf(0, "", `this is not an export of SortingHat: it has neither "uidentities" nor "organizations"`)
	}
	return file.Registry()
}

func placeJSONError(text []byte, err error) error {
	lineAt := func(offset int64) int { return 1 + bytes.Count(text[:min(int(offset), len(text))], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return Errorf(lineAt(syntax.Offset), "", "this is not valid JSON: %w", err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return Errorf(lineAt(wrong.Offset), "", "%s cannot be a JSON %s", cmp.Or(wrong.Field, "an export of SortingHat"), wrong.Value)
	}
	return Errorf(0, "", "%w", err)
}

// Registry checks the file and puts everything in order.
func (f *SortingHatFile) Registry() (registry record.Registry, err error) {
	var remarks notes
	if registry.Organizations, err = f.organizations(&remarks); err != nil {
		return registry, err
	}
	for _, value := range f.Blacklist {
		if value = nullable(value).text(); value == "" {
			return registry, Errorf(0, "", "the blacklist has an empty entry")
		}
		registry.Exclusions = append(registry.Exclusions, value)
	}
	owners, seen := make(map[string]string, len(f.Individuals)), make(map[string]bool, len(f.Individuals))
	registry.People = make([]record.Enrolled, 0, len(f.Individuals))
	for _, key := range slices.Sorted(maps.Keys(f.Individuals)) {
		person, err := f.Individuals[key].enrolled(&remarks)
		if err != nil {
			return registry, Errorf(0, "", "individual %s: %w", key, err)
		}
		if seen[person.ID] {
			return registry, Errorf(0, "", "two individuals have the uuid %s", person.ID)
		}
		for _, identity := range person.Identities {
			if owner, taken := owners[identity.ID]; taken {
				return registry, Errorf(0, "", "the identity %s is listed twice, for the individuals %s and %s", identity.ID, owner, person.ID)
			}
			owners[identity.ID] = person.ID
		}
		registry.People, seen[person.ID] = append(registry.People, person), true
	}
	registry.Notes = remarks.list()
	return registry, nil
}

func (f *SortingHatFile) organizations(remarks *notes) (all []record.Organization, err error) {
	owners := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(f.Organizations)) {
		o := record.Organization{Name: nullable(name).text(), Aliases: f.Aliases[name]}
		if o.Name == "" {
			return nil, Errorf(0, "", "an organization has no name")
		}
		for _, d := range f.Organizations[name] {
			if d.Domain == "" || d.IsTop == nil {
				return nil, Errorf(0, "", `organization %q: a domain needs "domain" and "is_top"`, name)
			}
			domain := record.Domain{Name: strings.TrimLeft(record.FoldAddress(d.Domain), ".@"), Exact: !*d.IsTop}
			if err := (record.Organization{Domains: []record.Domain{domain}}).Check(); err != nil {
				remarks.add("a domain of %s is left out: %v", o.Name, err)
			} else if owner, taken := owners[domain.Name]; taken {
				remarks.add("%s is listed again for %s, and stays with %s", domain.Name, o.Name, owner)
			} else {
				o.Domains, owners[domain.Name] = append(o.Domains, domain), o.Name
			}
		}
		all = append(all, o)
	}
	return all, nil
}

func (i SortingHatIndividual) enrolled(remarks *notes) (record.Enrolled, error) {
	p := i.Profile
	person := record.Enrolled{
		ID: nullable(i.UUID).text(), Name: p.Name.text(), Email: p.Email.text(), Bot: p.IsBot, Locked: i.IsLocked, Gender: p.Gender.text(),
	}
	if p.GenderAccuracy != nil {
		person.GenderAccuracy = *p.GenderAccuracy
	}
	if p.Country != nil {
		person.Country = *p.Country
	}
	if i.Identities == nil {
		return person, errors.New(`it has no "identities"`)
	}
	for _, identity := range i.Identities {
		person.Identities = append(person.Identities, record.Identity{
			ID: nullable(identity.ID).text(), Source: nullable(identity.Source).text(), Name: identity.Name.text(), Email: identity.Email.text(), Username: identity.Username.text(),
		})
	}
	slices.SortFunc(person.Identities, func(a, b record.Identity) int { return strings.Compare(a.ID, b.ID) })
	for _, e := range i.Enrollments {
		start, err := enrollmentTime(e.Start, record.FirstDay)
		end, endErr := enrollmentTime(e.End, record.LastDay)
		if err = cmp.Or(err, endErr); err != nil {
			return person, fmt.Errorf("an enrollment in %q: %w", e.Organization, err)
		}
		period := record.Between(record.Text(e.Organization), dayOf(start), dayOf(end))
		if dayOf(start) == dayOf(end) && !end.Before(start) {
			remarks.add("individual %s: the enrollment in %s on %s is left out, since it lasts less than a day", person.ID, period.Organization, dayOf(start))
		} else if err := period.Check(); err != nil {
			return person, fmt.Errorf("an enrollment in %q: %w", e.Organization, err)
		} else if !strings.EqualFold(period.Organization, "Unknown") { // GrimoireLab's word for none
			person.Employments = append(person.Employments, period)
		}
	}
	person.Employments = record.SortedEmployments(person.Employments)
	return person, person.Check()
}

func enrollmentTime(text string, open record.Day) (time.Time, error) {
	if text == "" {
		return open.Start(), nil
	}
	return ParseTime(text)
}

// dayOf returns the day that begins nearest to a time, so that 23:59:59 and a local midnight both
// end a period where they were meant to.
func dayOf(at time.Time) record.Day {
	if at.Year() > 9000 {
		return record.LastDay
	}
	return record.DayOf(at.Add(12 * time.Hour))
}
