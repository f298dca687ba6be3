package web

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/record"
)

const rowsPerPage = 50

func (s *Server) addPages() {
	reads, writes := rule{page: true}, rule{page: true, curates: true, maxBody: maxForm}
	s.handle("GET /{$}", reads, s.overviewPage)
	s.handle("GET /people", reads, s.peoplePage)
	s.handle("GET /people/{who}", reads, s.personPage)
	s.handle("GET /accounts", reads, s.accountsPage)
	s.handle("GET /organizations", reads, s.organizationsPage)
	s.handle("GET /activity", reads, s.activityPage)
	s.handle("GET /records", reads, s.recordPage)
	s.handle("GET /review", reads, s.reviewPage)
	s.handle("POST /review", writes, s.postReview)
	s.handle("GET /decisions", reads, s.decisionsPage)
	s.handle("POST /decisions", writes, s.postDecision)
	s.handle("GET /import", reads, s.importPage)
	s.handle("POST /import", rule{page: true, curates: true, maxBody: maxUpload}, s.previewImport)
	s.handle("POST /import/confirm", writes, s.confirmImport)
	s.handle("GET /signin", reads, func(w http.ResponseWriter, _ *http.Request) error { return seeOther(w, localAddress("/")) })
	s.handle("POST /signin", rule{page: true, public: true, maxBody: maxForm}, s.signIn)
	s.handle("POST /signout", rule{page: true, public: true, maxBody: maxForm}, s.signOut)
	s.handle("GET /static/{file}", rule{public: true}, serveAsset)
}

func pagingOf(r *http.Request) Paging { return Paging{r.FormValue("cursor"), rowsPerPage} }

func (s *Server) overviewPage(w http.ResponseWriter, r *http.Request) error {
	overview, err := s.db.Overview(r.Context())
	if err != nil {
		return err
	}
	page := struct {
		whodid.Overview
		Accounts int64
		Chart    *barChart
	}{Overview: overview, Chart: newBarChart(overview.Active)}
	for _, accounts := range overview.Census.Accounts {
		page.Accounts += accounts
	}
	return s.render(w, r, http.StatusOK, "overview", "Overview", page)
}

// filters is the form above a listing of people or accounts.
type filters struct {
	Text, Project, Active string
	Organization          string
	Source                whodid.System
	Kind                  whodid.Kind
	Joined                bool

	Projects []string
	Systems  []whodid.System
}

func (s *Server) filtersOf(r *http.Request) (filters, error) {
	f := filters{
		Text: strings.TrimSpace(r.FormValue("q")), Project: r.FormValue("project"), Active: r.FormValue("active"), Organization: r.FormValue("organization"),
		Source: whodid.System(r.FormValue("source")), Kind: whodid.Kind(r.FormValue("kind")), Joined: r.FormValue("joined") != "",
		Systems: []whodid.System{record.Git, record.GitHub, record.GitLab, record.Azure, record.Jira, record.Mail, record.Roster, record.SortingHat},
	}
	sources, err := s.db.Sources(r.Context())
	for _, source := range sources {
		f.Projects = append(f.Projects, source.Project)
	}
	slices.Sort(f.Projects)
	f.Projects = slices.Compact(f.Projects)
	return f, err
}

type filtered[T any] struct {
	Page[T]
	Filters filters
}

func (s *Server) peoplePage(w http.ResponseWriter, r *http.Request) error {
	f, err := s.filtersOf(r)
	if err != nil {
		return err
	}
	query := whodid.PeopleQuery{Search: f.Text, Project: f.Project, Source: f.Source, Joined: f.Joined, Organization: f.Organization}
	if months := numberIn(f.Active); months > 0 {
		query.ActiveSince = time.Now().AddDate(0, -int(months), 0)
	}
	people, err := s.pageOfPeople(r.Context(), pagingOf(r), "", query)
	if err != nil {
		return err
	}
	return s.render(w, r, http.StatusOK, "people", "People", filtered[whodid.Person]{people, f})
}

func (s *Server) accountsPage(w http.ResponseWriter, r *http.Request) error {
	f, err := s.filtersOf(r)
	if err != nil {
		return err
	}
	accounts, err := s.pageOfAccounts(r.Context(), pagingOf(r), "",
		whodid.AccountQuery{Search: f.Text, Project: f.Project, Source: f.Source, Kind: f.Kind, AsPreferred: true})
	if err != nil {
		return err
	}
	return s.render(w, r, http.StatusOK, "accounts", "Accounts", filtered[whodid.Account]{accounts, f})
}

// shownPerson is a profile, ready to be drawn.
type shownPerson struct {
	whodid.Profile
	Name   string
	Anchor whodid.Account
	Totals whodid.Totals
	Chart  laneChart
}

func showPerson(p whodid.Profile, over axis, lanes int) shownPerson {
	shown := shownPerson{p, profileName(p), p.Accounts[0].Account, p.Accounts[0].Totals, newLaneChart(over, p.Timeline, lanes)}
	if p.Person != nil {
		shown.Totals = p.Person.Totals
	}
	return shown
}

// Beyond returns the side of a suggestion that is somebody else.
func (p shownPerson) Beyond(s whodid.Suggestion) whodid.Account {
	if slices.ContainsFunc(p.Accounts, func(own whodid.Witness) bool { return own.ID == s.Other.ID }) {
		return s.Account
	}
	return s.Other
}

func (s *Server) personPage(w http.ResponseWriter, r *http.Request) error {
	const lanes, candidates = 12, 6
	profile, err := s.db.Profile(r.Context(), r.PathValue("who"))
	if err != nil {
		return err
	}
	page := struct {
		shownPerson
		Nodes        []*node
		Wide, Narrow drawing
		With         string // a search for somebody to merge with
		Candidates   []whodid.Person
		Projects     []string
	}{shownPerson: showPerson(profile, sharedAxis(profile), lanes), Nodes: nodesOf(profile), With: strings.TrimSpace(r.FormValue("with"))}
	page.Wide, page.Narrow = drawings(page.Nodes)
	f, err := s.filtersOf(r)
	if err != nil {
		return err
	}
	page.Projects = f.Projects
	if page.With != "" {
		found, err := s.pageOfPeople(r.Context(), Paging{Limit: candidates}, "", whodid.PeopleQuery{Search: page.With})
		if err != nil {
			return err
		}
		page.Candidates = slices.DeleteFunc(found.Items, func(p whodid.Person) bool { return p.ID == page.Anchor.Person })
	}
	return s.render(w, r, http.StatusOK, "person", page.Name, page)
}

func (s *Server) activityPage(w http.ResponseWriter, r *http.Request) error {
	why, err := s.db.Why(r.Context(), r.FormValue("who"))
	if err != nil {
		return err
	}
	roles, err := s.pageOfActivity(r.Context(), pagingOf(r), r.FormValue("who"), whodid.ActivityQuery{})
	if err != nil {
		return err
	}
	name := profileName(whodid.Profile{Explanation: why})
	return s.render(w, r, http.StatusOK, "activity", "Activity of "+name, struct {
		Page[whodid.Activity]
		Name, ID string
	}{roles, name, why.Accounts[0].UUID})
}

func (s *Server) recordPage(w http.ResponseWriter, r *http.Request) error {
	full, err := s.db.Record(r.Context(), r.FormValue("ref"))
	if err != nil {
		return err
	}
	return s.render(w, r, http.StatusOK, "record", cmp.Or(full.Title, shortRef(full.Ref)), full)
}

func (s *Server) decisionsPage(w http.ResponseWriter, r *http.Request) error {
	log, err := s.pageOfDecisions(r.Context(), pagingOf(r))
	if err != nil {
		return err
	}
	return s.render(w, r, http.StatusOK, "decisions", "Decisions", log)
}
