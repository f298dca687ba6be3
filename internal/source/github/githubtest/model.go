// Package githubtest is a fake GitHub on loopback. It pages, caps and throttles as the real one does.
package githubtest

import (
	"fmt"
	"time"
)

// User is an account of any type. A nil or deleted one is served as GitHub serves a deleted user.
type User struct {
	ID                int64
	Login             string // a bot's without "[bot]"
	Type              string // User by default
	Name, Company     string
	Email             string   // the public address
	Addresses         []string // private addresses, by which commits are attributed
	Deleted, AsNobody bool     // AsNobody: REST serves null, not ghost, once deleted
}

// Repo is a repository and what happened in it.
type Repo struct {
	ID            int64
	Path          string
	Fork, Private bool
	OnlyGit       bool   // issues, pull requests and Actions are switched off
	GitDir        string // served over git's HTTP protocol
	MovedTo       string // the server to which git is redirected
	Issues        []*Issue
	Runs          []*Run
	Deployments   []*Deployment
	Commits       []Commit
}

// Issue is an issue or, with Pull set, a pull request.
type Issue struct {
	ID, Number       int64
	Title            string
	Author           *User
	Assignees        []*User
	Created, Updated time.Time
	Closed           time.Time
	Closers          []*User // one for each close event, oldest first
	Comments         []*Comment
	Pull             *Pull
}

// Pull is what a pull request has beyond its issue.
type Pull struct {
	ID       int64
	Merged   bool
	Merger   *User
	Reviews  []*Comment
	Comments []*Comment
}

// Comment is a comment or a review.
type Comment struct {
	ID               int64
	Author           *User
	Body, State      string
	Created, Updated time.Time
}

// Run is a workflow run. It is unfinished without a Conclusion.
type Run struct {
	ID                     int64
	Actor, TriggeringActor *User
	Conclusion             string
	Created, Updated       time.Time
	Approvals              []Approval
}

// Approval is a reviewer's verdict on a run's deployment.
type Approval struct {
	User               *User
	Environment, State string
}

// Deployment is a deployment, whose statuses link to the run, if any.
type Deployment struct {
	ID, Run     int64
	Creator     *User
	Environment string
	Created     time.Time
	Statuses    []string // in GraphQL's spelling, oldest first
}

// Commit holds the addresses on a commit.
type Commit struct {
	SHA, Author, Committer string
	CoAuthors              []string
}

// Day returns a time, so many days into 2024.
func Day(n int) time.Time { return time.Date(2024, 1, 1+n, 12, 0, 0, 0, time.UTC) }

// Busy returns a repository of invented activity, and its users. Half of the items are pull
// requests, most are closed, and one in a hundred has a fifth of the comments.
func Busy(path string, items, comments, users int) (*Repo, []*User) {
	people := make([]*User, users)
	for i := range people {
		login := fmt.Sprintf("potter%d", i)
		people[i] = &User{ID: int64(100_000 + i), Login: login, Name: "Potter " + login, Addresses: []string{login + "@kiln.example"}}
	}
	person := func(n int) *User { return people[n%users] }
	repo := &Repo{ID: 5, Path: path}
	for i := range items {
		at := Day(0).Add(time.Duration(i) * time.Hour)
		issue := &Issue{ID: int64(1_000_000 + i), Number: int64(i + 1), Title: "Crack in the glaze", Author: person(i), Created: at, Updated: at}
		if i%10 != 0 {
			issue.Closed, issue.Closers = at, []*User{person(i + 1)}
		}
		if i%2 == 1 {
			review := &Comment{ID: int64(i), Author: person(i + 2), State: "APPROVED", Created: at}
			issue.Pull = &Pull{ID: int64(2_000_000 + i), Merged: true, Merger: person(i + 1), Reviews: []*Comment{review}}
		}
		repo.Issues = append(repo.Issues, issue)
	}
	for i := range comments {
		issue := repo.Issues[i*7%items]
		if i%5 == 0 {
			issue = repo.Issues[(i*101/100*100+1)%items]
		}
		comment := &Comment{ID: int64(i + 1), Author: person(i * 13), Body: "Fire it again.", Created: Day(0).Add(time.Duration(i) * 11 * time.Minute)}
		if issue.Pull != nil && i%3 == 0 {
			issue.Pull.Comments = append(issue.Pull.Comments, comment)
		} else {
			issue.Comments = append(issue.Comments, comment)
		}
	}
	return repo, people
}
