package whodid

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/affiliation"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
)

// Organization is an employer, or a domain that was declared to be none.
type Organization struct {
	Name string `json:"name"`
	// Status is "declared", "named" if only periods name it, "domain" for a domain that stands for
	// itself, or "ignored".
	Status  string   `json:"status"`
	People  int64    `json:"people"` // affiliated with it at some time
	Aliases []string `json:"aliases,omitempty"`
	Domains []string `json:"domains,omitempty"`
}

// Organizations lists all, or those with some text in a name, alias or domain. Those with the most people come first.
func (db *DB) Organizations(ctx context.Context, search string) (all []Organization, err error) {
	err = db.store.View(ctx, func(r store.Reader) error {
		register, err := r.Register(ctx)
		if err != nil {
			return err
		}
		staffs, err := r.Staffs(ctx)
		all = organizations(register.Organizations(), staffs)
		return err
	})
	search = record.FoldName(search)
	all = slices.DeleteFunc(all, func(o Organization) bool {
		return search != "" && !slices.ContainsFunc(o.spellings(), func(own string) bool { return strings.Contains(own, search) })
	})
	slices.SortFunc(all, Organization.Compare)
	return all, err
}

// findOrganization returns the name of the one with this name, alias or domain.
func (db *DB) findOrganization(ctx context.Context, spelling string) (string, error) {
	all, err := db.Organizations(ctx, spelling)
	if err != nil {
		return "", err
	}
	if at := slices.IndexFunc(all, func(o Organization) bool {
		return slices.ContainsFunc(o.spellings(), func(own string) bool { return own == record.FoldName(spelling) })
	}); at >= 0 {
		return all[at].Name, nil
	}
	return "", notFound(fmt.Errorf("there is no organization %q; `whodid organizations` lists them", spelling))
}

// spellings returns the name, aliases and domains, folded.
func (o Organization) spellings() []string {
	all := append([]string{o.Name}, o.Aliases...)
	for _, spelled := range o.Domains {
		domain, _, _ := strings.Cut(spelled, " ") // without the remarks of spellDomains
		all = append(all, domain)
	}
	for i := range all {
		all[i] = record.FoldName(all[i])
	}
	return all
}

// Compare gives the order of Organizations.
func (o Organization) Compare(other Organization) int {
	return cmp.Or(cmp.Compare(other.People, o.People), strings.Compare(o.Name, other.Name), strings.Compare(o.Status, other.Status))
}

func organizations(declared []record.Organization, staffs map[string]store.Staff) (all []Organization) {
	for _, o := range declared {
		if o.Name == "" {
			for _, domain := range o.Domains {
				all = append(all, Organization{Name: domain.Name, Status: "ignored"})
			}
			continue
		}
		all = append(all, Organization{o.Name, "declared", staffs[o.Name].People, o.Aliases, spellDomains(o.Domains)})
		delete(staffs, o.Name)
	}
	for name, staff := range staffs {
		o := Organization{Name: name, Status: "named", People: staff.People}
		if staff.ByDomain {
			o.Status = "domain"
		}
		all = append(all, o)
	}
	return all
}

func spellDomains(domains []record.Domain) (spelled []string) {
	for _, d := range domains {
		if d.Exact {
			d.Name += " (without subdomains)"
		}
		if d.Until != "" {
			d.Name += " (until " + string(lastDay(d.Until)) + ")"
		}
		spelled = append(spelled, d.Name)
	}
	return spelled
}

// Declaration is what a curator says about an organization. It adds to what was said before.
type Declaration struct {
	Name    string
	Aliases []string // an organization that has one of these as its name becomes part of this one
	Domains []string // with their subdomains; they stop being any other organization's
}

// Declare records an organization, or more of its aliases and domains.
func (db *DB) Declare(ctx context.Context, by Curator, d Declaration) (Decision, error) {
	o := record.Organization{Name: oneLine(d.Name)}
	if o.Name == "" {
		return Decision{}, invalid(errors.New("give the organization's name"))
	}
	for _, alias := range d.Aliases {
		if alias = oneLine(alias); alias != "" {
			o.Aliases = append(o.Aliases, alias)
		}
	}
	return db.declare(ctx, by, o, d.Domains)
}

// IgnoreDomains records that addresses at some domains tell no employer.
func (db *DB) IgnoreDomains(ctx context.Context, by Curator, domains ...string) (Decision, error) {
	if len(domains) == 0 {
		return Decision{}, invalid(errors.New("give the domain to ignore"))
	}
	return db.declare(ctx, by, record.Organization{}, domains)
}

func (db *DB) declare(ctx context.Context, by Curator, o record.Organization, domains []string) (Decision, error) {
	for _, domain := range domains {
		if domain = affiliation.FoldDomain(domain); affiliation.IsImpersonal(domain) {
			return Decision{}, neverAnEmployer(domain)
		}
		o.Domains = append(o.Domains, record.Domain{Name: domain})
	}
	if err := o.Check(); err != nil {
		return Decision{}, invalid(err)
	}
	return db.decide(ctx, by, func(*store.Tx) (record.Decision, error) {
		return saying(record.Step{Action: record.Declare, Organization: &o}, describeDeclaration(o)), nil
	})
}

func neverAnEmployer(domain string) error {
	return invalid(fmt.Errorf("%s is a mail provider, a noreply host or a forwarding domain, so it is never an employer", domain))
}

func describeDeclaration(o record.Organization) string {
	domains := strings.Join(spellDomains(o.Domains), ", ")
	if o.Name == "" {
		return "addresses at " + domains + " tell no employer"
	}
	summary := o.Name + " is an organization"
	if len(o.Aliases) > 0 {
		summary += ", also called " + strings.Join(o.Aliases, "; ")
	}
	if domains != "" {
		summary += ", with addresses at " + domains
	}
	return summary
}
