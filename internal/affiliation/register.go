package affiliation

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/maildomain"
	"github.com/whodid/whodid/internal/record"
)

// Register is the organizations that the standing decisions declare.
type Register struct {
	named   map[string]*organization // by each folded name and alias
	domains map[string][]holding     // each by the day that it ends, an open end last
	nobody  organization             // holds the domains that are no employer
}

type organization struct {
	name    string
	aliases []string
}

// holding says whose a domain is, from the end of the holding before it.
type holding struct {
	record.Domain
	owner    *organization
	decision int64
}

// Replay reads the Declare steps: those of imports first, so that a curator has the last word.
func Replay(decisions []record.Decision) *Register {
	r := &Register{named: map[string]*organization{}, domains: map[string][]holding{}}
	for _, imported := range []bool{true, false} {
		for _, decision := range decisions {
			for i := range decision.Steps {
				if step := &decision.Steps[i]; step.Action == record.Declare && (step.Value != "") == imported {
					r.declare(step.Organization, decision.Number, imported)
				}
			}
		}
	}
	return r
}

func (r *Register) declare(declared *record.Organization, decision int64, imported bool) {
	owner := &r.nobody
	if name := strings.TrimSpace(declared.Name); name != "" {
		owner = r.organization(name)
		renames := func(other string) bool { return record.FoldName(other) == record.FoldName(owner.name) }
		if renames(name) || slices.ContainsFunc(declared.Aliases, renames) {
			owner.aliases, owner.name = append(owner.aliases, owner.name), name
		}
		for _, alias := range declared.Aliases {
			r.addAlias(owner, strings.TrimSpace(alias))
		}
	}
	for _, domain := range declared.Domains {
		if domain.Name = FoldDomain(domain.Name); IsImpersonal(domain.Name) {
			continue
		}
		// Imports add to a domain's history, and a curator replaces it.
		held := slices.DeleteFunc(r.domains[domain.Name], func(h holding) bool { return !imported || h.Until == domain.Until })
		held = append(held, holding{domain, owner, decision})
		slices.SortFunc(held, func(a, b holding) int { return cmp.Compare(end(a.Until), end(b.Until)) })
		r.domains[domain.Name] = held
	}
}

// FoldDomain is the form in which domains are compared.
func FoldDomain(domain string) string { return strings.Trim(record.FoldAddress(domain), "@.") }

// IsImpersonal reports whether a domain is a mail provider's, a noreply host or a forwarding domain.
func IsImpersonal(domain string) bool {
	_, class := maildomain.Classify(FoldDomain(domain))
	return class.Impersonal()
}

func (r *Register) organization(name string) *organization {
	key := record.FoldName(name)
	if r.named[key] == nil {
		r.named[key] = &organization{name: name}
	}
	return r.named[key]
}

// addAlias folds any organization that goes by the alias into the owner.
func (r *Register) addAlias(owner *organization, alias string) {
	if alias == "" {
		return
	}
	other := r.named[record.FoldName(alias)]
	if other == owner {
		return
	}
	names := []string{alias}
	if other != nil {
		names = append(other.aliases, other.name)
		for _, held := range r.domains {
			for i := range held {
				if held[i].owner == other {
					held[i].owner = owner
				}
			}
		}
	}
	for _, name := range names {
		r.named[record.FoldName(name)] = owner
	}
	owner.aliases = append(owner.aliases, names...)
}

// Name returns the name of the organization with this name, alias or domain, if one is declared.
func (r *Register) Name(spelling string) (name string, declared bool) {
	if known := r.named[record.FoldName(spelling)]; known != nil {
		return known.name, true
	}
	if held := r.domains[FoldDomain(spelling)]; len(held) > 0 && held[len(held)-1].owner != &r.nobody {
		return held[len(held)-1].owner.name, true
	}
	return strings.TrimSpace(spelling), false
}

// holdings returns those of the longest declared domain that takes in a host.
func (r *Register) holdings(host string) (held []holding) {
	for domain, more := host, true; more && len(held) == 0; _, domain, more = strings.Cut(domain, ".") {
		for _, h := range r.domains[domain] {
			if !h.Exact || domain == host {
				held = append(held, h)
			}
		}
	}
	return held
}

// Organizations lists the declared ones by name. One without a name has the domains that are no employer.
func (r *Register) Organizations() []record.Organization {
	domains := map[*organization][]record.Domain{}
	for _, o := range r.named {
		domains[o] = nil
	}
	for _, name := range slices.Sorted(maps.Keys(r.domains)) {
		for _, h := range r.domains[name] {
			domains[h.owner] = append(domains[h.owner], h.Domain)
		}
	}
	all := make([]record.Organization, 0, len(domains))
	for o, own := range domains {
		aliases := slices.DeleteFunc(slices.Clone(o.aliases), func(alias string) bool { return record.FoldName(alias) == record.FoldName(o.name) })
		slices.Sort(aliases)
		all = append(all, record.Organization{Name: o.name, Aliases: slices.Compact(aliases), Domains: own})
	}
	slices.SortFunc(all, func(a, b record.Organization) int { return strings.Compare(a.Name, b.Name) })
	return all
}
