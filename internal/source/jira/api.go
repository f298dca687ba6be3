package jira

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/remote"
)

const (
	pageSize = 100
	// embeddedChanges is the most that Cloud's search embeds of a changelog.
	embeddedChanges = 40
)

// api speaks version 2 of the REST API, which every Jira has and which sends bodies as text.
type api struct {
	Address
	client   *remote.Client
	signedIn bool
	cloud    bool
	pageSize int
}

func newAPI(address Address, onWait func(remote.Wait)) *api {
	token := remote.Token(record.Jira, address.Host)
	credential := remote.Bearer(address.Base, token)
	if name, secret, ok := strings.Cut(token, ":"); ok {
		credential = remote.Basic(address.Base, name, secret)
	}
	return &api{
		Address: address, client: remote.New(remote.Options{Credential: credential, OnWait: onWait}),
		signedIn: token != "", cloud: isCloud(address.Host), pageSize: pageSize,
	}
}

func (a *api) get(ctx context.Context, path string, query url.Values, into any) error {
	_, err := a.client.GetJSON(ctx, a.Base+"/rest/api/2/"+path+"?"+query.Encode(), into)
	if remote.HasStatus(err, http.StatusUnauthorized, http.StatusForbidden) {
		return fmt.Errorf("%w; %s", err, a.tokenAdvice())
	}
	return err
}

func (a *api) tokenAdvice() string {
	return remote.TokenVariable(record.Jira, a.Host) + " takes a personal access token, or EMAIL:API-TOKEN for Jira Cloud"
}

// checkToken is needed because Jira answers a search with a bad token as if there were none.
func (a *api) checkToken(ctx context.Context) error {
	if !a.signedIn {
		return nil
	}
	return a.get(ctx, "myself", nil, &struct{}{})
}

// checkProject tells an empty project from one that is missing or hidden, which a search does not.
func (a *api) checkProject(ctx context.Context) error {
	err := a.get(ctx, "project/"+a.Project, nil, &struct{}{})
	if remote.HasStatus(err, http.StatusNotFound) {
		return fmt.Errorf("%s has no project %s, or does not show it to this user; %s", a.Base, a.Project, a.tokenAdvice())
	}
	return err
}

// position is a place in a search's result: an offset on Server, a token on Cloud.
type position struct {
	offset int
	token  string
}

// search lists the issues updated since a time, oldest first. The next position is zero after the last page.
func (a *api) search(ctx context.Context, since time.Time, at position) (issues []issue, next position, err error) {
	var reply struct {
		Issues *[]issue `json:"issues"`
		Total  int      `json:"total"`
		Token  string   `json:"nextPageToken"`
	}
	path, query := a.searchRequest(since, at)
	switch err = a.get(ctx, path, query, &reply); {
	case !a.cloud && remote.HasStatus(err, http.StatusGone, http.StatusNotFound):
		a.cloud = true // under a name of its owner's, Cloud shows itself by having dropped the older search
		return a.search(ctx, since, at)
	case errors.Is(err, remote.ErrTooLarge) && a.pageSize > 1:
		a.pageSize /= 2
		return a.search(ctx, since, at)
	case remote.HasStatus(err, http.StatusBadRequest):
		return nil, next, errors.Join(a.checkProject(ctx), err)
	case err != nil:
		return nil, next, err
	case reply.Issues == nil:
		return nil, next, fmt.Errorf("%s did not answer a search with a list of issues", a.Base)
	}
	// Jira lowers the page size as it likes, so a short page need not be the last.
	if issues = *reply.Issues; len(issues) > 0 && a.cloud {
		next.token = reply.Token
	} else if len(issues) > 0 && at.offset+len(issues) < reply.Total {
		next.offset = at.offset + len(issues)
	}
	return issues, next, nil
}

// searchRequest gives the time as a bare number, which JQL reads as milliseconds since 1970.
// It would read a date in the time zone of the user or the server.
func (a *api) searchRequest(since time.Time, at position) (path string, query url.Values) {
	jql := `project = "` + a.Project + `"`
	if !since.IsZero() {
		jql += " AND updated >= " + strconv.FormatInt(since.UnixMilli(), 10)
	}
	query = url.Values{
		"jql": {jql + " ORDER BY updated ASC, key ASC"}, "fields": {fieldList}, "expand": {"changelog"},
		"maxResults": {strconv.Itoa(a.pageSize)},
	}
	if !a.cloud {
		query.Set("startAt", strconv.Itoa(at.offset))
		return "search", query
	}
	if at.token != "" {
		query.Set("nextPageToken", at.token)
	}
	return "search/jql", query
}

// complete fetches the comments and changes that a search left out. An issue that has been deleted
// since then keeps what it had.
func (a *api) complete(ctx context.Context, in *issue) (err error) {
	path := "issue/" + url.PathEscape(in.ID.String())
	if embedded := &in.Fields.Comment; embedded.Total > len(embedded.Comments) {
		err = a.readAll(ctx, path+"/comment", &embedded.Comments)
	}
	if log := &in.Changelog; err == nil && a.cloud && (log.Total > len(log.Histories) || len(log.Histories) == embeddedChanges) {
		err = a.readAll(ctx, path+"/changelog", &log.Histories)
	}
	if remote.HasStatus(err, http.StatusNotFound) {
		return nil
	}
	return err
}

// readAll replaces a list with all the pages at a path.
func (a *api) readAll[T any](ctx context.Context, path string, list *[]T) error {
	var all []T
	for {
		var page struct {
			Total    int `json:"total"`
			Comments []T `json:"comments"`
			Values   []T `json:"values"`
		}
		query := url.Values{"startAt": {strconv.Itoa(len(all))}, "maxResults": {strconv.Itoa(pageSize)}}
		if err := a.get(ctx, path, query, &page); err != nil {
			return err
		}
		all = append(append(all, page.Comments...), page.Values...)
		if len(all) >= page.Total || len(page.Comments)+len(page.Values) == 0 {
			*list = all
			return nil
		}
	}
}
