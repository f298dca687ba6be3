// Package github reads repositories on github.com and GitHub Enterprise.
//
// REST lists are walked by time, which works with or without a token. With a token, one GraphQL
// query for each page adds what would otherwise cost a request for each item.
package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/forge"
	"github.com/whodid/whodid/internal/source/remote"
)

// Client speaks to one GitHub host.
type Client struct {
	host          string
	api, graphQL  string
	http          *remote.Client
	git           remote.Credential
	authorized    bool
	tokenVariable string
	emailsClosed  atomic.Bool // the token may not read the addresses of profiles
}

// anonymousWait is the longest pause without a token, whose 60 requests an hour are not worth waiting for.
const anonymousWait = 2 * time.Minute

// New returns the client of a site, with the token that the environment has for it.
func New(site forge.Site) *Client {
	token := remote.Token(record.GitHub, site.Host)
	c := &Client{
		host:          site.Host,
		git:           remote.Basic(site.URL(), "x-access-token", token),
		authorized:    token != "",
		tokenVariable: remote.TokenVariable(record.GitHub, site.Host),
	}
	c.api, c.graphQL = endpoints(site)
	options := remote.Options{
		Credential: remote.Bearer(c.api, token),
		Header:     http.Header{"Accept": {"application/vnd.github+json"}},
		OnWait:     site.OnWait,
	}
	if !c.authorized {
		options.MaxWait = anonymousWait
	}
	c.http = remote.New(options)
	return c
}

// endpoints gives a site's REST base and GraphQL address. As in GitHub Actions, GITHUB_API_URL
// belongs to the host in GITHUB_SERVER_URL, which is github.com by default.
func endpoints(site forge.Site) (api, graphQL string) {
	api = site.URL() + "/api/v3"
	if site.Host == record.GitHubHost || strings.HasSuffix(site.Host, ".ghe.com") {
		api = "https://api." + site.Host
	}
	server, err := url.Parse(cmp.Or(os.Getenv("GITHUB_SERVER_URL"), "https://"+record.GitHubHost))
	if err == nil && strings.EqualFold(server.Host, site.Host) {
		api = cmp.Or(strings.TrimSuffix(os.Getenv("GITHUB_API_URL"), "/"), api)
		graphQL = os.Getenv("GITHUB_GRAPHQL_URL")
	}
	return api, cmp.Or(graphQL, strings.TrimSuffix(api, "/v3")+"/graphql")
}

// GitCredential is the token as git sends it.
func (c *Client) GitCredential() remote.Credential { return c.git }

// page is what the headers of a REST reply say.
type page struct {
	next string
	date time.Time
}

func (c *Client) get(ctx context.Context, address string, into any) (page, error) {
	quota := "core"
	if strings.HasPrefix(address, c.api+"/search/") {
		quota = "search"
	}
	reply, err := c.http.Do(ctx, remote.Request{
		URL: address, Quota: quota, Check: func(reply *remote.Reply) error { return reply.Decode(into) },
	})
	if c.authorized && remote.HasStatus(err, http.StatusUnauthorized) {
		return page{}, fmt.Errorf("%w; the token for %s is wrong or has expired", err, c.host)
	} else if err != nil {
		return page{}, err
	}
	return page{next: reply.Link("next"), date: remote.ServerTime(reply.Header)}, nil
}

func (c *Client) outOfQuota(err error) bool {
	return !c.authorized && errors.Is(err, remote.ErrThrottled)
}
