package githubtest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// object is a JSON object, or a GraphQL object whose fields may be resolvers.
type object = map[string]any

// entry is an item of a list, with the times that the list is sorted and filtered by.
type entry struct {
	created, updated time.Time
	render           func() object
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	for path, handle := range map[string]func(http.ResponseWriter, *http.Request, *Repo){
		"":                             s.describe,
		"/issues":                      s.issues,
		"/pulls":                       s.pulls,
		"/issues/comments":             s.comments,
		"/pulls/comments":              s.comments,
		"/actions/runs":                s.runs,
		"/actions/runs/{id}/approvals": s.approvals,
		"/deployments":                 s.deployments,
		"/deployments/{id}":            s.deployments,
	} {
		mux.HandleFunc("GET /api/v3/repos/{owner}/{repo}"+path, func(w http.ResponseWriter, r *http.Request) {
			if repo := s.repo(r, r.PathValue("owner")+"/"+r.PathValue("repo")); repo != nil && (path == "" || path == "/deployments" || !repo.OnlyGit) {
				handle(w, r, repo)
			} else {
				refuse(w, http.StatusNotFound, "Not Found")
			}
		})
	}
	mux.HandleFunc("GET /api/v3/orgs/{owner}/repos", s.repos)
	mux.HandleFunc("GET /api/v3/users/{owner}/repos", s.repos)
	mux.HandleFunc("GET /api/v3/user/{id}", s.profile)
	mux.HandleFunc("GET /api/v3/search/commits", s.searchCommits)
	mux.HandleFunc("POST /api/graphql", s.graphQL)
	return mux
}

// page sorts, filters and cuts a list as the query says. It answers by itself past the cap.
func (s *Server) page(w http.ResponseWriter, r *http.Request, entries []entry) ([]object, bool) {
	query := r.URL.Query()
	since, _ := time.Parse(time.RFC3339, query.Get("since"))
	until, _ := time.Parse("<="+time.RFC3339, query.Get("created"))
	entries = slices.DeleteFunc(entries, func(e entry) bool {
		return e.updated.Before(since) || !until.IsZero() && e.created.After(until)
	})
	slices.SortStableFunc(entries, func(a, b entry) int {
		if query.Get("sort") == "updated" {
			return a.updated.Compare(b.updated)
		}
		return a.created.Compare(b.created)
	})
	if query.Get("direction") != "asc" {
		slices.Reverse(entries)
	}
	if !until.IsZero() {
		entries = entries[:min(len(entries), 1000)]
	}
	size, _ := strconv.Atoi(query.Get("per_page"))
	number, _ := strconv.Atoi(query.Get("page"))
	size, number = min(cmp.Or(size, 30), 100), max(number, 1)
	start := min((number-1)*size, len(entries))
	if start >= s.ListCap {
		refuse(w, http.StatusUnprocessableEntity, "Pagination with the page parameter is not supported for large datasets")
		return nil, false
	}
	if start+size < len(entries) {
		query.Set("page", strconv.Itoa(number+1))
		w.Header().Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, s.URL, r.URL.Path, query.Encode()))
	}
	items := []object{}
	for _, e := range entries[start:min(start+size, len(entries))] {
		items = append(items, e.render())
	}
	return items, true
}

func (s *Server) list(w http.ResponseWriter, r *http.Request, entries []entry) {
	if items, ok := s.page(w, r, entries); ok {
		send(w, items)
	}
}

func nodeID(prefix string, id int64) string { return fmt.Sprintf("%s_%d", prefix, id) }

func moment(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.UTC().Format(time.RFC3339)
}

func (u *User) rest() object {
	switch {
	case u == nil || u.Deleted && u.AsNobody:
		return nil
	case u.Deleted:
		return object{"id": 10137, "node_id": "U_10137", "login": "ghost", "type": "User"}
	case u.Type == "Bot":
		return object{"id": u.ID, "node_id": nodeID("U", u.ID), "login": u.Login + "[bot]", "type": u.Type}
	}
	return object{"id": u.ID, "node_id": nodeID("U", u.ID), "login": u.Login, "type": cmp.Or(u.Type, "User")}
}

func (s *Server) restRepo(repo *Repo) object {
	return object{
		"id": repo.ID, "full_name": repo.Path, "html_url": s.web + "/" + repo.Path, "fork": repo.Fork,
		"has_issues": !repo.OnlyGit, "has_pull_requests": !repo.OnlyGit,
	}
}

func (s *Server) describe(w http.ResponseWriter, _ *http.Request, repo *Repo) {
	send(w, s.restRepo(repo))
}

func (s *Server) repos(w http.ResponseWriter, r *http.Request) {
	owner := r.PathValue("owner")
	var entries []entry
	for _, repo := range s.Repos {
		if strings.HasPrefix(strings.ToLower(repo.Path), owner+"/") && s.repo(r, repo.Path) != nil {
			entries = append(entries, entry{render: func() object { return s.restRepo(repo) }})
		}
	}
	isUser := slices.ContainsFunc(s.Users, func(u *User) bool { return u.Login == owner && u.Type == "" })
	if len(entries) == 0 || isUser && strings.Contains(r.URL.Path, "/orgs/") {
		refuse(w, http.StatusNotFound, "Not Found")
		return
	}
	s.list(w, r, entries)
}

func (s *Server) item(repo *Repo, issue *Issue) object {
	item := object{
		"id": issue.ID, "node_id": nodeID("I", issue.ID), "number": issue.Number, "title": issue.Title, "body": nil,
		"html_url": fmt.Sprintf("%s/%s/issues/%d", s.web, repo.Path, issue.Number), "user": issue.Author.rest(), "state": "open",
		"created_at": moment(issue.Created), "updated_at": moment(issue.updated()), "closed_at": moment(issue.Closed),
	}
	if !issue.Closed.IsZero() {
		item["state"] = "closed"
	}
	var assignees []object
	for _, user := range issue.Assignees {
		assignees = append(assignees, user.rest())
	}
	item["assignees"] = assignees
	return item
}

func (i *Issue) updated() time.Time { return cmp.Or(i.Updated, i.Created) }

func (s *Server) issues(w http.ResponseWriter, r *http.Request, repo *Repo) {
	var entries []entry
	for _, issue := range repo.Issues {
		if issue.Closed.IsZero() || r.FormValue("state") == "all" {
			entries = append(entries, entry{issue.Created, issue.updated(), func() object {
				item := s.item(repo, issue)
				if issue.Pull != nil {
					item["pull_request"] = object{}
				}
				return item
			}})
		}
	}
	s.list(w, r, entries)
}

func (s *Server) pulls(w http.ResponseWriter, r *http.Request, repo *Repo) {
	var entries []entry
	for _, issue := range repo.Issues {
		if issue.Pull != nil && (issue.Closed.IsZero() || r.FormValue("state") == "all") {
			entries = append(entries, entry{issue.Created, issue.updated(), func() object {
				item := s.item(repo, issue)
				item["id"], item["node_id"] = issue.Pull.ID, nodeID("PR", issue.Pull.ID)
				item["html_url"] = fmt.Sprintf("%s/%s/pull/%d", s.web, repo.Path, issue.Number)
				item["merge_commit_sha"] = fmt.Sprintf("%040x", issue.Pull.ID)
				item["head"], item["base"] = object{"ref": "topic", "sha": fmt.Sprintf("%040x", issue.ID)}, object{"ref": "main"}
				if issue.Pull.Merged {
					item["merged_at"] = moment(issue.Closed)
				}
				return item
			}})
		}
	}
	s.list(w, r, entries)
}

func (s *Server) comments(w http.ResponseWriter, r *http.Request, repo *Repo) {
	var entries []entry
	inline := strings.HasSuffix(r.URL.Path, "/pulls/comments")
	for _, issue := range repo.Issues {
		comments, prefix, link, parent := issue.Comments, "IC", "issue_url", "issues"
		if inline && issue.Pull == nil {
			continue
		} else if inline {
			comments, prefix, link, parent = issue.Pull.Comments, "PRRC", "pull_request_url", "pulls"
		}
		for _, comment := range comments {
			updated := cmp.Or(comment.Updated, comment.Created)
			entries = append(entries, entry{comment.Created, updated, func() object {
				return object{
					"id": comment.ID, "node_id": nodeID(prefix, comment.ID), "body": comment.Body, "user": comment.Author.rest(),
					"created_at": moment(comment.Created), "updated_at": moment(updated),
					link: fmt.Sprintf("%s/api/v3/repos/%s/%s/%d", s.URL, repo.Path, parent, issue.Number),
				}
			}})
		}
	}
	s.list(w, r, entries)
}

func (s *Server) runs(w http.ResponseWriter, r *http.Request, repo *Repo) {
	var entries []entry
	for _, run := range repo.Runs {
		entries = append(entries, entry{created: run.Created, render: func() object {
			status := "completed"
			if run.Conclusion == "" {
				status = "in_progress"
			}
			return object{
				"id": run.ID, "name": "Fire", "status": status, "conclusion": run.Conclusion,
				"head_branch": "main", "head_sha": fmt.Sprintf("%040x", run.ID),
				"actor": run.Actor.rest(), "triggering_actor": run.TriggeringActor.rest(),
				"created_at": moment(run.Created), "run_started_at": moment(run.Created),
				"updated_at": moment(cmp.Or(run.Updated, run.Created)),
			}
		}})
	}
	if items, ok := s.page(w, r, entries); ok {
		send(w, object{"total_count": len(entries), "workflow_runs": items})
	}
}

func isID(r *http.Request, id int64) bool { return r.PathValue("id") == strconv.FormatInt(id, 10) }

func (s *Server) approvals(w http.ResponseWriter, r *http.Request, repo *Repo) {
	at := slices.IndexFunc(repo.Runs, func(run *Run) bool { return isID(r, run.ID) })
	if at < 0 {
		refuse(w, http.StatusNotFound, "Not Found")
		return
	}
	items := []object{}
	for _, a := range repo.Runs[at].Approvals {
		items = append(items, object{"state": a.State, "user": a.User.rest(), "environments": []object{{"name": a.Environment}}})
	}
	send(w, items)
}

func (s *Server) deployments(w http.ResponseWriter, r *http.Request, repo *Repo) {
	var entries []entry
	for _, d := range repo.Deployments {
		item := object{
			"id": d.ID, "node_id": nodeID("DE", d.ID), "sha": fmt.Sprintf("%040x", d.Run), "ref": "main", "task": "deploy",
			"environment": d.Environment, "creator": d.Creator.rest(), "created_at": moment(d.Created), "updated_at": moment(d.Created),
		}
		if isID(r, d.ID) {
			send(w, item)
			return
		}
		entries = append(entries, entry{created: d.Created, render: func() object { return item }})
	}
	s.list(w, r, entries)
}

func (s *Server) profile(w http.ResponseWriter, r *http.Request) {
	at := slices.IndexFunc(s.Users, func(u *User) bool { return isID(r, u.ID) && !u.Deleted })
	if at < 0 {
		refuse(w, http.StatusNotFound, "Not Found")
		return
	}
	profile := s.Users[at].rest()
	profile["name"], profile["email"] = s.Users[at].Name, s.Users[at].Email
	send(w, profile)
}

// owner is the user to whom commits with an address are attributed, or nil.
func (s *Server) owner(address string) *User {
	for _, user := range s.Users {
		if !user.Deleted && slices.ContainsFunc(user.Addresses, func(own string) bool { return strings.EqualFold(own, address) }) {
			return user
		}
	}
	return nil
}

func (s *Server) searchCommits(w http.ResponseWriter, r *http.Request) {
	items := []object{}
	for _, repo := range s.Repos {
		for _, commit := range repo.Commits {
			if strings.EqualFold("author-email:"+commit.Author, r.FormValue("q")) {
				items = append(items, object{
					"sha": commit.SHA, "commit": object{"author": object{"email": commit.Author}},
					"author": s.owner(commit.Author).rest(), "committer": s.owner(commit.Committer).rest(),
				})
			}
		}
	}
	send(w, object{"total_count": len(items), "incomplete_results": false, "items": items})
}
