package whodid

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/affiliation"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/store"
)

// Employment is a period with one organization, as a curator gives it.
type Employment struct {
	Organization string // its name, an alias or a domain; it need not be declared
	// From and Until are each a day, a month or a year, such as 2024-03-31, 2024-03 or 2024, and are
	// both part of the period. An empty one leaves that end open.
	From, Until string
	Project     string // if the period holds only for work there
}

// Affiliate records that somebody worked for an organization. It corrects the end of a period that
// an earlier decision gave with the same organization, start and project.
func (db *DB) Affiliate(ctx context.Context, by Curator, who string, period Employment) (Decision, error) {
	e, err := period.parse()
	if err != nil {
		return Decision{}, invalid(err)
	}
	if err := db.checkProject(ctx, e.Project); err != nil {
		return Decision{}, err
	}
	return db.decide(ctx, by, func(tx *store.Tx) (record.Decision, error) {
		person, targets, err := findPerson(ctx, tx.Reader, who)
		if err != nil {
			return record.Decision{}, err
		}
		register, err := tx.Register(ctx)
		if err != nil {
			return record.Decision{}, err
		}
		name, declared := register.Name(e.Organization)
		if e.Organization = name; !declared && affiliation.IsImpersonal(name) {
			return record.Decision{}, neverAnEmployer(name)
		}
		summary := fmt.Sprintf("%s is affiliated with %s", cmp.Or(person.Name, person.Email, person.Login), e.Organization)
		if when := stated(e).When(); when != "" {
			summary += " " + when
		}
		return saying(record.Step{Action: record.Affiliate, Left: targets, Employments: []record.Employment{e}}, summary), nil
	})
}

func (e Employment) parse() (record.Employment, error) {
	from, _, err := calendarSpan(e.From)
	if err != nil {
		return record.Employment{}, err
	}
	_, until, err := calendarSpan(e.Until)
	if err != nil {
		return record.Employment{}, err
	}
	parsed := record.Employment{Organization: oneLine(e.Organization), From: from, Until: until, Project: e.Project}
	return parsed, parsed.Check()
}

// calendarSpan returns the first day of a day, month or year, and the first day after it.
func calendarSpan(date string) (first, next record.Day, err error) {
	if date = strings.TrimSpace(date); date == "" {
		return "", "", nil
	}
	for _, unit := range []struct {
		layout              string
		years, months, days int
	}{{time.DateOnly, 0, 0, 1}, {"2006-01", 0, 1, 0}, {"2006", 1, 0, 0}} {
		if start, err := time.Parse(unit.layout, date); err == nil && start.Year() >= 1900 && start.Year() < 3000 {
			return record.DayOf(start), record.DayOf(start.AddDate(unit.years, unit.months, unit.days)), nil
		}
	}
	return "", "", fmt.Errorf("%q is not a date; write 2024-03-31, 2024-03 or 2024", date)
}
