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

var notFound = failure{"NOT_FOUND", "Could not resolve to a node"}

func (s *Server) root(r *http.Request) object {
	return object{
		"node": func(arguments object) any { return s.nodes([]any{arguments["id"]})[0] },
		"nodes": func(arguments object) any {
			ids, _ := arguments["ids"].([]any)
			if len(ids) > 100 {
				return failure{"ARGUMENT_LIMIT", "You may not provide more than 100 node ids"}
			}
			return s.nodes(ids)
		},
		"repository": func(arguments object) any {
			repo := s.repo(r, fmt.Sprint(arguments["owner"], "/", arguments["name"]))
			if repo == nil {
				return notFound
			}
			return object{"object": func(arguments object) any { return s.commit(repo, arguments["oid"]) }}
		},
		"search": s.searchUsers,
	}
}

func (s *Server) nodes(ids []any) []any {
	all := map[any]func() object{}
	for _, user := range s.Users {
		if !user.Deleted {
			all[nodeID("U", user.ID)] = func() object { return s.actor(user) }
		}
	}
	for _, repo := range s.Repos {
		for _, issue := range repo.Issues {
			all[nodeID("I", issue.ID)] = func() object { return s.issueNode(issue) }
			if issue.Pull != nil {
				all[nodeID("PR", issue.Pull.ID)] = func() object { return s.pullNode(issue.Pull) }
			}
		}
		for _, deployment := range repo.Deployments {
			all[nodeID("DE", deployment.ID)] = func() object { return s.deploymentNode(repo, deployment) }
		}
	}
	nodes := make([]any, len(ids))
	for i, id := range ids {
		if nodes[i] = notFound; all[id] != nil {
			nodes[i] = all[id]()
		}
	}
	return nodes
}

// connection pages a list by first, last and after.
func connection(nodes []any) resolver {
	return func(arguments object) any {
		first, _ := arguments["first"].(int64)
		last, _ := arguments["last"].(int64)
		if size := first + last; size < 1 || size > 100 {
			return failure{"EXCESSIVE_PAGINATION", "first or last must be from 1 to 100"}
		}
		start, _ := strconv.Atoi(fmt.Sprint(arguments["after"]))
		end := min(start+int(first), len(nodes))
		if last > 0 {
			start, end = max(len(nodes)-int(last), 0), len(nodes)
		}
		return object{"nodes": nodes[start:end], "pageInfo": object{"hasNextPage": end < len(nodes), "endCursor": strconv.Itoa(end)}}
	}
}

func (s *Server) actor(u *User) object {
	if u == nil || u.Deleted {
		return nil
	}
	node := object{
		"__typename": cmp.Or(u.Type, "User"), "id": nodeID("U", u.ID), "databaseId": u.ID, "login": u.Login,
		"name": u.Name, "email": u.Email, "company": u.Company, "location": nil, "avatarUrl": "", "createdAt": moment(Day(-400)),
	}
	if s.NoEmailScope {
		node["email"] = failure{"INSUFFICIENT_SCOPES", "The 'email' field requires one of the following scopes: ['read:user']"}
	}
	return node
}

func (s *Server) issueNode(issue *Issue) object {
	var events []any
	for _, closer := range issue.Closers {
		events = append(events, object{"__typename": "ClosedEvent", "actor": s.actor(closer)})
	}
	return object{"__typename": "Issue", "timelineItems": connection(events)}
}

func (s *Server) pullNode(pull *Pull) object {
	var reviews []any
	for _, review := range pull.Reviews {
		reviews = append(reviews, object{
			"id": nodeID("PRR", review.ID), "fullDatabaseId": strconv.FormatInt(review.ID, 10), "url": "",
			"state": review.State, "body": review.Body, "author": s.actor(review.Author),
			"submittedAt": moment(review.Created), "updatedAt": moment(review.Created),
		})
	}
	return object{"__typename": "PullRequest", "mergedBy": s.actor(pull.Merger), "reviews": connection(reviews)}
}

func (s *Server) deploymentNode(repo *Repo, deployment *Deployment) object {
	var statuses []any
	var latest object
	for i, state := range deployment.Statuses {
		latest = object{"state": state, "createdAt": moment(deployment.Created.Add(time.Duration(i) * time.Minute)), "logUrl": nil}
		if deployment.Run != 0 {
			latest["logUrl"] = fmt.Sprintf("%s/%s/actions/runs/%d/job/9", s.web, repo.Path, deployment.Run)
		}
		statuses = slices.Insert(statuses, 0, any(latest))
	}
	return object{"__typename": "Deployment", "databaseId": deployment.ID, "latestStatus": latest, "statuses": connection(statuses)}
}

func (s *Server) commit(repo *Repo, sha any) object {
	at := slices.IndexFunc(repo.Commits, func(commit Commit) bool { return commit.SHA == sha })
	if at < 0 {
		return nil
	}
	signer := func(address string) object { return object{"email": address, "user": s.actor(s.owner(address))} }
	commit := repo.Commits[at]
	authors := []any{signer(commit.Author)}
	for _, address := range commit.CoAuthors {
		authors = append(authors, signer(address))
	}
	return object{"__typename": "Commit", "author": authors[0], "committer": signer(commit.Committer), "authors": connection(authors)}
}

// searchUsers also matches a part of a public address, as GitHub does.
func (s *Server) searchUsers(arguments object) any {
	term := strings.Trim(strings.Fields(fmt.Sprint(arguments["query"]))[0], `"`)
	var users []any
	for _, user := range s.Users {
		if strings.Contains(strings.ToLower(user.Email), term) {
			users = append(users, s.actor(user))
		}
	}
	return connection(users)(arguments)
}
