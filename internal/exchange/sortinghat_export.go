package exchange

import (
	"cmp"
	"crypto/sha1"
	"encoding/hex"
	"encoding/json"
	"io"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"

	"github.com/whodid/whodid/internal/record"
)

// IdentityID computes the id that SortingHat gives an identity. Empty values count as missing.
func IdentityID(i record.Identity) string {
	unaccented := strings.Map(func(c rune) rune {
		if unicode.Is(unicode.Mn, c) {
			return -1
		}
		return c
	}, norm.NFD.String(i.Name))
	text := i.Source + ":" + cmp.Or(i.Email, "None") + ":" + cmp.Or(unaccented, "None") + ":" + cmp.Or(i.Username, "None")
	sum := sha1.Sum([]byte(cases.Lower(language.Und).String(text)))
	return hex.EncodeToString(sum[:])
}

// WriteSortingHat writes a registry as SortingHat 0.7 exports it.
func WriteSortingHat(w io.Writer, registry record.Registry, at time.Time) error {
	file := SortingHatFile{
		Blacklist: append([]string{}, registry.Exclusions...), Time: at.UTC().Format("2006-01-02 15:04:05.000000"),
		Aliases: map[string][]string{}, Organizations: map[string][]SortingHatDomain{}, Individuals: make(map[string]SortingHatIndividual, len(registry.People)),
	}
	for _, person := range registry.People {
		file.Individuals[person.ID] = individualOf(&person)
		for _, period := range person.Employments {
			file.Organizations[period.Organization] = []SortingHatDomain{}
		}
	}
	for _, o := range registry.Organizations {
		if o.Name == "" {
			continue
		}
		domains := []SortingHatDomain{}
		for _, domain := range o.Domains {
			if domain.Until == "" { // SortingHat knows only a domain's present owner
				domains = append(domains, SortingHatDomain{domain.Name, new(!domain.Exact)})
			}
		}
		if file.Organizations[o.Name] = domains; len(o.Aliases) > 0 {
			file.Aliases[o.Name] = o.Aliases
		}
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "    ")
	return encoder.Encode(file)
}

func individualOf(person *record.Enrolled) SortingHatIndividual {
	individual := SortingHatIndividual{
		UUID: person.ID, IsLocked: person.Locked, Identities: []SortingHatIdentity{}, Enrollments: []SortingHatEnrollment{},
		Profile: SortingHatProfile{UUID: person.ID, Name: nullable(person.Name), Email: nullable(person.Email), IsBot: person.Bot, Gender: nullable(person.Gender)},
	}
	if person.GenderAccuracy != 0 {
		individual.Profile.GenderAccuracy = &person.GenderAccuracy
	}
	if person.Country != (record.Country{}) {
		individual.Profile.Country = &person.Country
	}
	for _, i := range person.Identities {
		individual.Identities = append(individual.Identities, SortingHatIdentity{nullable(i.Email), i.ID, nullable(i.Name), i.Source, nullable(i.Username), person.ID})
	}
	const midnight = "T00:00:00"
	for _, e := range person.Employments {
		individual.Enrollments = append(individual.Enrollments, SortingHatEnrollment{
			string(cmp.Or(e.Until, record.LastDay)) + midnight, e.Organization, string(cmp.Or(e.From, record.FirstDay)) + midnight, person.ID,
		})
	}
	return individual
}
