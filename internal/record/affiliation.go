package record

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// The actions that say who worked for whom, and how a person is shown. They hold for the people
// whom the accounts of Left belong to. In Declare and Enroll, Value names the tool that the step
// was imported from, and is empty for a curator's own word.
const (
	Declare   Action = "declare"   // Organization exists, and has these aliases and domains besides its others
	Affiliate Action = "affiliate" // a curator says that Left had the Employments
	// Enroll: an import says that Left had the Employments, which may be none. It replaces the
	// Enrolls of earlier decisions with the same Left and Value.
	Enroll Action = "enroll"
	Prefer Action = "prefer" // Left is shown as Preferred says
)

// Organization is an employer. One without a name holds domains that are nobody's employer.
type Organization struct {
	Name    string   `json:"name,omitempty"`
	Aliases []string `json:"aliases,omitempty"`
	Domains []Domain `json:"domains,omitempty"`
}

// Domain is the part of an organization's addresses after the @.
type Domain struct {
	Name  string `json:"name"`
	Exact bool   `json:"exact,omitempty"` // its subdomains are not the organization's
	Until Day    `json:"until,omitempty"` // the first day on which it no longer was the organization's
}

// Employment is one period with one organization.
type Employment struct {
	Organization string `json:"organization"` // its name or an alias; it need not be declared
	From         Day    `json:"from,omitempty"`
	Until        Day    `json:"until,omitempty"`   // the first day after the period
	Project      string `json:"project,omitempty"` // it holds only for work there
	Origin       string `json:"origin,omitempty"`  // the imported row, such as FILE:LINE
}

// Preferred is how a person wants to be shown. An empty field changes nothing.
type Preferred struct {
	Name  string `json:"name,omitempty"`
	Email string `json:"email,omitempty"`
}

// Day is a day in UTC as YYYY-MM-DD, so that days compare as text. The empty Day is an open end.
type Day string

// DayOf returns the day of a time, and an open end for the zero time.
func DayOf(t time.Time) Day {
	if t.IsZero() {
		return ""
	}
	return Day(t.UTC().Format(time.DateOnly))
}

// Start returns the day's first instant, and the zero time for an open end.
func (d Day) Start() time.Time {
	start, _ := time.Parse(time.DateOnly, string(d))
	return start
}

func (d Day) check() error {
	if d != "" && d.Start().IsZero() {
		return fmt.Errorf("%q is not a day such as 2024-03-31", d)
	}
	return nil
}

// Check fails if the period has no organization or no day in it.
func (e Employment) Check() error {
	if strings.TrimSpace(e.Organization) == "" {
		return errors.New("the organization has no name")
	}
	if err := errors.Join(e.From.check(), e.Until.check()); err != nil {
		return err
	}
	if e.Until != "" && e.Until <= e.From {
		return errors.New("the period ends before it begins")
	}
	return nil
}

// Check fails if the organization says nothing, or has a domain that no address could have.
func (o Organization) Check() error {
	if strings.TrimSpace(o.Name) == "" && (len(o.Domains) == 0 || len(o.Aliases) > 0) {
		return errors.New("the organization has no name")
	}
	for _, domain := range o.Domains {
		if domain.Name == "" || strings.ContainsAny(domain.Name, "@/:*,; \t\r\n") {
			return fmt.Errorf("%q is not a domain such as kiln.example", domain.Name)
		}
		if err := domain.Until.check(); err != nil {
			return err
		}
	}
	return nil
}
