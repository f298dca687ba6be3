package sortinghat

import (
	"context"
	"fmt"

	"github.com/whodid/whodid/internal/exchange"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/remote"
)

// pageSize is large since the server loads the whole list to count it for every page.
const pageSize = 1000

// The aliases in the selections give fields the names that they have in an export.
const (
	individualFields = `uuid: mk is_locked: isLocked
		profile { name email gender gender_acc: genderAcc is_bot: isBot country { code name alpha3 } }
		identities { id: uuid source name email username }
		enrollments { start end group { name type parentOrg { name } } }`
	organizationFields = `name domains { domain is_top: isTopDomain } aliases { alias }`
)

type individual struct {
	exchange.SortingHatIndividual
	Enrollments []struct {
		Start, End string
		Group      struct {
			Name, Type string
			ParentOrg  *struct{ Name string }
		}
	} `json:"enrollments"`
}

type organization struct {
	Name    string
	Domains []exchange.SortingHatDomain
	Aliases []struct{ Alias string }
}

// Read returns all that the server holds, or fails. Status is told how far it has come.
func (s Server) Read(ctx context.Context, status func(string)) (record.Registry, error) {
	c, err := s.connect(ctx, func(wait remote.Wait) { status(wait.String()) })
	if err != nil {
		return record.Registry{}, err
	}
	file := exchange.SortingHatFile{
		Aliases: map[string][]string{}, Organizations: map[string][]exchange.SortingHatDomain{}, Individuals: map[string]exchange.SortingHatIndividual{},
	}
	err = c.each(ctx, "organizations", organizationFields, status, func(o organization) string {
		file.Organizations[o.Name] = o.Domains
		for _, a := range o.Aliases {
			file.Aliases[o.Name] = append(file.Aliases[o.Name], a.Alias)
		}
		return o.Name
	})
	if err != nil {
		return record.Registry{}, err
	}
	err = c.each(ctx, "recommenderExclusionTerms", "term", status, func(e struct{ Term string }) string {
		file.Blacklist = append(file.Blacklist, e.Term)
		return e.Term
	})
	if err != nil {
		return record.Registry{}, err
	}
	inLooseTeams := 0
	err = c.each(ctx, "individuals", individualFields, status, func(i individual) string {
		inLooseTeams += i.flatten()
		file.Individuals[i.UUID] = i.SortingHatIndividual
		return i.UUID
	})
	if err != nil {
		return record.Registry{}, err
	}
	registry, err := file.Registry()
	if inLooseTeams > 0 {
		registry.Notes = append(registry.Notes, fmt.Sprintf("enrollments left out, since their team is in no organization: %d", inLooseTeams))
	}
	return registry, err
}

// flatten counts an enrollment in a team for the team's organization, and returns how many have none.
func (i *individual) flatten() (left int) {
	for _, e := range i.Enrollments {
		name := e.Group.Name
		if e.Group.ParentOrg != nil {
			name = e.Group.ParentOrg.Name
		} else if record.LowerASCII(e.Group.Type) == "team" {
			left++
			continue
		}
		i.SortingHatIndividual.Enrollments = append(i.SortingHatIndividual.Enrollments, exchange.SortingHatEnrollment{Start: e.Start, End: e.End, Organization: name})
	}
	return left
}

// each gives every entity of a list to take, which returns its key. Pages go by position, so a
// change meanwhile can hide an entity; that shows in the count.
func (c *session) each[Entity any](ctx context.Context, list, fields string, status func(string), take func(Entity) string) error {
	query := `query($page: Int, $pageSize: Int) { list: ` + list + `(page: $page, pageSize: $pageSize) {
		entities { ` + fields + ` } pageInfo { hasNext totalResults } } }`
	seen, total := map[string]bool{}, 0
	for number := 1; ; number++ {
		var data struct {
			List *struct {
				Entities []Entity
				PageInfo struct {
					HasNext      bool
					TotalResults int
				}
			}
		}
		if err := c.ask(ctx, query, variables{Page: number, PageSize: pageSize}, &data); err != nil {
			return fmt.Errorf("reading %s: %w", list, err)
		}
		if data.List == nil {
			return fmt.Errorf("reading %s: %s gave no such list", list, c)
		}
		before, page := len(seen), data.List.PageInfo
		for _, entity := range data.List.Entities {
			seen[take(entity)] = true
		}
		if number == 1 {
			total = page.TotalResults
		}
		if page.TotalResults != total || page.HasNext && (len(seen) == before || len(seen) >= total) || !page.HasNext && len(seen) != total {
			return fmt.Errorf("the server's %s changed while they were read: pause GrimoireLab and SortingHat's jobs, and try again", list)
		}
		if status(fmt.Sprintf("%d of %d %s", len(seen), total, list)); !page.HasNext {
			return nil
		}
	}
}
