// Package gitlab collects a project's issues, merge requests, comments, pipelines and deployments
// from gitlab.com or a self-managed GitLab.
package gitlab

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/forge"
	"github.com/whodid/whodid/internal/source/remote"
)

const pageSize = "100"

// Client talks to one GitLab instance.
type Client struct {
	http          *remote.Client
	base          string
	root          string // the path under which it is served, if any, with a final slash
	host          string
	git           remote.Credential
	hasToken      bool
	tokenVariable string
}

// New returns a client for a site, with the token that the environment has for it.
func New(site forge.Site) *Client {
	token := remote.Token(record.GitLab, site.Host)
	root := rootOf(site)
	return &Client{
		http:          remote.New(remote.Options{Credential: remote.Bearer(site.URL(), token), OnWait: site.OnWait}),
		base:          strings.TrimSuffix(site.URL()+"/"+root, "/"),
		root:          root,
		host:          site.Host,
		git:           remote.Basic(site.URL(), "oauth2", token),
		hasToken:      token != "",
		tokenVariable: remote.TokenVariable(record.GitLab, site.Host),
	}
}

// rootOf takes the path of a GitLab that is not at its host's root from GITLAB_HOST, because a
// project's URL does not tell it from a group.
func rootOf(site forge.Site) string {
	address, err := url.Parse(os.Getenv("GITLAB_HOST"))
	if err != nil || !strings.EqualFold(address.Host, site.Host) {
		return ""
	}
	return strings.TrimLeft(strings.TrimRight(address.Path, "/")+"/", "/")
}

// GitCredential implements forge.Service.
func (c *Client) GitCredential() remote.Credential { return c.git }

func (c *Client) get(ctx context.Context, path string, query url.Values, into any) (*remote.Reply, error) {
	address := c.base + "/api/v4/" + path
	if len(query) > 0 {
		address += "?" + query.Encode()
	}
	return c.http.GetJSON(ctx, address, into)
}

// page reads one numbered page. The number is ours and not taken from the Link header, whose host is
// often wrong behind a proxy.
func (c *Client) page[T any](ctx context.Context, path string, query url.Values, number int) (items []T, more bool, err error) {
	const maxPages = 5000
	if number > maxPages {
		return nil, false, fmt.Errorf("%s does not end after %d pages", path, maxPages)
	}
	query.Set("per_page", pageSize)
	query.Set("page", strconv.Itoa(number))
	reply, err := c.get(ctx, path, query, &items)
	if err != nil {
		return nil, false, err
	}
	return items, reply.Header.Get("X-Next-Page") != "" || reply.Link("next") != "", nil
}

// all reads a whole list. GitLab filters after paging, so a short or empty page need not be the last.
func (c *Client) all[T any](ctx context.Context, path string, query url.Values) ([]T, error) {
	var items []T
	for number := 1; ; number++ {
		some, more, err := c.page[T](ctx, path, query, number)
		items = append(items, some...)
		if !more {
			return items, err
		}
	}
}

// explain adds what to do about a refusal.
func (c *Client) explain(err error) error {
	status, refused := errors.AsType[*remote.StatusError](err)
	// GitLab's own API answers in JSON even then.
	foreign := errors.Is(err, remote.ErrNotJSON) || refused && status.Status == http.StatusNotFound && !strings.HasPrefix(status.Body, "{")
	switch {
	case foreign && c.host != record.GitLabHost:
		return fmt.Errorf("%w; if GitLab is served under a path, set GITLAB_HOST to its URL, as in https://%s/gitlab", err, c.host)
	case !remote.HasStatus(err, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound):
		return err
	case c.hasToken:
		return fmt.Errorf("%w; check the address, and that the token for %s is valid and has the read_api scope", err, c.host)
	}
	return fmt.Errorf("%w; if it is private, set %s", err, c.tokenVariable)
}

func (c *Client) ref(entity string, ids ...int64) string {
	ref := "gitlab:Gitlab" + entity + ":" + c.host
	for _, id := range ids {
		ref += ":" + strconv.FormatInt(id, 10)
	}
	return ref
}
