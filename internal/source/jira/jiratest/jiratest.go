// Package jiratest is a Jira for tests. It answers as Server or as Cloud does, limits included.
package jiratest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Jira serves its issues. Tests may change it between requests, or in BeforeSearch.
type Jira struct {
	Issues       []*Issue
	Cloud        bool
	Zone         *time.Location // the server's own; UTC by default
	PageLimit    int            // the most that any page holds; 100 by default
	Token        string         // the Authorization header that it accepts
	Private      bool           // it shows nothing without the token
	BeforeSearch func()
}

// User is a Jira user. Server's have Key and Name, and Cloud's an AccountID.
type User struct {
	AccountID   string `json:"accountId,omitempty"`
	AccountType string `json:"accountType,omitempty"`
	Key         string `json:"key,omitempty"`
	Name        string `json:"name,omitempty"`
	DisplayName string `json:"displayName,omitempty"`
	Email       string `json:"emailAddress,omitempty"`
}

// Issue is a ticket.
type Issue struct {
	ID                         int
	Key, Summary               string
	Status, Category           string
	Reporter, Assignee         *User
	Created, Updated, Resolved time.Time
	Comments                   []Comment
	Changes                    []Change
}

// Comment is a comment on an Issue.
type Comment struct {
	ID     int
	Author *User
	At     time.Time
	Body   string
}

// Change is an entry in an Issue's changelog.
type Change struct {
	Author          *User
	At              time.Time
	Field, From, To string
}

// Resolve closes the issue.
func (i *Issue) Resolve(by *User, at time.Time) {
	i.Status, i.Category, i.Resolved, i.Updated = "Resolved", "done", at, at
	i.Changes = append(i.Changes, Change{by, at, "resolution", "", "Fixed"})
}

// Reopen opens the issue again.
func (i *Issue) Reopen(by *User, at time.Time) {
	i.Status, i.Category, i.Resolved, i.Updated = "Reopened", "new", time.Time{}, at
	i.Changes = append(i.Changes, Change{by, at, "resolution", "Fixed", ""})
}

// Move gives the issue a key in another project.
func (i *Issue) Move(key string, at time.Time) {
	i.Changes = append(i.Changes, Change{nil, at, "Key", i.Key, key})
	i.Key, i.Updated = key, at
}

type object = map[string]any

// Export returns the issues as a file with one a line. Their links start with base, if it is set.
func Export(base string, issues ...*Issue) string {
	var file strings.Builder
	for _, issue := range issues {
		line, _ := json.Marshal(new(Jira).render(base, issue))
		file.Write(append(line, '\n'))
	}
	return file.String()
}

var (
	query   = regexp.MustCompile(`^project = "(\w+)"(?: AND updated >= (\d+))? ORDER BY updated ASC, key ASC$`)
	subpath = regexp.MustCompile(`^issue/(\d+)/(comment|changelog)$`)
)

func (j *Jira) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status, body := j.answer(r)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func refuse(status int, message string) (int, object) {
	return status, object{"errorMessages": []string{message}}
}

func (j *Jira) answer(r *http.Request) (int, object) {
	_, path, _ := strings.Cut(r.URL.Path, "/rest/api/2/")
	signedIn := j.Token != "" && r.Header.Get("Authorization") == j.Token
	visible := j.Issues
	if j.Private && !signedIn {
		visible = nil
	}
	project, isProject := strings.CutPrefix(path, "project/")
	switch parts := subpath.FindStringSubmatch(path); {
	case path == "myself" && !signedIn:
		return refuse(http.StatusUnauthorized, "You are not authenticated.")
	case path == "myself", isProject && len(inProject(visible, project)) > 0:
		return http.StatusOK, object{}
	case path == "search" && j.Cloud:
		return refuse(http.StatusGone, "The requested API has been removed.")
	case path == "search", path == "search/jql" && j.Cloud:
		return j.search(r, visible)
	case parts != nil:
		at := slices.IndexFunc(visible, func(i *Issue) bool { return strconv.Itoa(i.ID) == parts[1] })
		if at >= 0 && parts[2] == "comment" {
			return http.StatusOK, j.page(r, "startAt", "comments", j.comments(visible[at]))
		} else if at >= 0 && j.Cloud {
			return http.StatusOK, j.page(r, "startAt", "values", j.changes(visible[at]))
		}
	}
	return refuse(http.StatusNotFound, "Not found.")
}

func inProject(issues []*Issue, project string) []*Issue {
	return slices.DeleteFunc(slices.Clone(issues), func(i *Issue) bool { return !strings.HasPrefix(i.Key, project+"-") })
}

// search gives Cloud the weakest kind of token, an offset.
func (j *Jira) search(r *http.Request, visible []*Issue) (int, object) {
	jql := query.FindStringSubmatch(r.FormValue("jql"))
	if jql == nil {
		return refuse(http.StatusBadRequest, "Error in the JQL Query.")
	}
	if j.BeforeSearch != nil {
		j.BeforeSearch()
		visible = j.Issues
	}
	issues := inProject(visible, jql[1])
	if len(issues) == 0 && !j.Cloud {
		return refuse(http.StatusBadRequest, "The value '"+jql[1]+"' does not exist for the field 'project'.")
	}
	since, _ := strconv.ParseInt(jql[2], 10, 64)
	slices.SortFunc(issues, func(a, b *Issue) int { return cmp.Or(a.Updated.Compare(b.Updated), a.ID-b.ID) })
	found := []object{}
	for _, issue := range issues {
		if issue.Updated.UnixMilli() >= since {
			found = append(found, j.render("http://"+r.Host, issue))
		}
	}
	if !j.Cloud {
		return http.StatusOK, j.page(r, "startAt", "issues", found)
	}
	page := j.page(r, "nextPageToken", "issues", found)
	reply := object{"issues": page["issues"]}
	if end := page["startAt"].(int) + len(page["issues"].([]object)); end < len(found) {
		reply["nextPageToken"] = strconv.Itoa(end)
	}
	return http.StatusOK, reply
}

func (j *Jira) page(r *http.Request, parameter, name string, all []object) object {
	start, _ := strconv.Atoi(r.FormValue(parameter))
	size, _ := strconv.Atoi(r.FormValue("maxResults"))
	size = min(size, cmp.Or(j.PageLimit, 100))
	return object{"startAt": start, "maxResults": size, "total": len(all), name: all[min(start, len(all)):min(start+size, len(all))]}
}

func (j *Jira) render(base string, issue *Issue) object {
	comments, changes := j.comments(issue), j.changes(issue)
	if j.Cloud {
		slices.Reverse(changes)
		comments, changes = comments[:min(len(comments), 20)], changes[:min(len(changes), 40)]
	}
	fields := object{
		"summary": issue.Summary, "reporter": issue.Reporter, "assignee": issue.Assignee,
		"status":  object{"name": cmp.Or(issue.Status, "Open"), "statusCategory": object{"key": cmp.Or(issue.Category, "new")}},
		"created": j.time(issue.Created), "updated": j.time(cmp.Or(issue.Updated, issue.Created)), "resolution": nil,
		"comment": object{"total": len(issue.Comments), "comments": comments},
	}
	if !issue.Resolved.IsZero() {
		fields["resolution"], fields["resolutiondate"] = object{"name": "Fixed"}, j.time(issue.Resolved)
	}
	rendered := object{
		"id": strconv.Itoa(issue.ID), "key": issue.Key, "fields": fields,
		"changelog": object{"total": len(issue.Changes), "histories": changes},
	}
	if base != "" {
		rendered["self"] = base + "/rest/api/2/issue/" + strconv.Itoa(issue.ID)
	}
	return rendered
}

func (j *Jira) comments(issue *Issue) []object {
	comments := []object{}
	for _, c := range issue.Comments {
		comments = append(comments, object{
			"id": strconv.Itoa(c.ID), "author": c.Author, "body": c.Body, "created": j.time(c.At), "updated": j.time(c.At),
		})
	}
	return comments
}

func (j *Jira) changes(issue *Issue) []object {
	changes := []object{}
	for _, c := range issue.Changes {
		changes = append(changes, object{
			"author": c.Author, "created": j.time(c.At), "items": []object{{"field": c.Field, "fromString": c.From, "toString": c.To}},
		})
	}
	return changes
}

func (j *Jira) time(at time.Time) string {
	return at.In(cmp.Or(j.Zone, time.UTC)).Format("2006-01-02T15:04:05.000-0700")
}
