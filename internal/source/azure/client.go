// Package azure collects builds and pull requests from Azure DevOps.
package azure

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/forge"
	"github.com/whodid/whodid/internal/source/remote"
)

// Service talks to dev.azure.com or an Azure DevOps Server.
type Service struct {
	http          *remote.Client
	site          forge.Site
	credential    remote.Credential
	hasToken      bool
	tokenVariable string
}

// New returns the service at a site, with the token that the environment has for it.
func New(site forge.Site) *Service {
	token := remote.Token(record.Azure, site.Host)
	credential := remote.Basic(site.URL(), "", token)
	return &Service{
		http: remote.New(remote.Options{
			Credential: credential, OnWait: site.OnWait,
			Header: http.Header{"X-Tfs-Fedauthredirect": {"Suppress"}}, // 401 in place of a sign-in page
		}),
		site:          site,
		credential:    credential,
		hasToken:      token != "",
		tokenVariable: remote.TokenVariable(record.Azure, site.Host),
	}
}

// GitCredential implements forge.Service.
func (s *Service) GitCredential() remote.Credential { return s.credential }

// client talks to one organization, within which builds and pull requests are numbered.
type client struct {
	*Service
	base string
}

func (s *Service) client(organization string) *client {
	return &client{s, s.site.URL() + (&url.URL{Path: "/" + organization}).EscapedPath()}
}

// get reads an API path of a project, or of the organization if project is empty.
func (c *client) get(ctx context.Context, project, path string, query url.Values, into any) (*remote.Reply, error) {
	address, full := c.base, url.Values{"api-version": {"7.1"}}
	if project != "" {
		address += "/" + url.PathEscape(project)
	}
	maps.Copy(full, query)
	return c.http.GetJSON(ctx, address+"/_apis/"+path+"?"+full.Encode(), into)
}

type list[T any] struct {
	Value []T `json:"value"`
}

// pages reads a list that continues by a token.
func (c *client) pages[T any](ctx context.Context, project, path string, query url.Values, each func([]T) error) error {
	seen := map[string]bool{}
	for {
		var page list[T]
		reply, err := c.get(ctx, project, path, query, &page)
		if err != nil {
			return err
		}
		token := reply.Header.Get("X-Ms-Continuationtoken")
		if err := each(page.Value); err != nil || token == "" {
			return err
		}
		if seen[token] {
			return fmt.Errorf("%s gives the same page again and again", path)
		}
		seen[token] = true
		query.Set("continuationToken", token)
	}
}

// refused reports whether a request wants a token, or a better one.
func refused(err error) bool {
	return remote.HasStatus(err, http.StatusUnauthorized, http.StatusForbidden) || errors.Is(err, remote.ErrNotJSON)
}

// explain adds what to do about a refusal.
func (c *client) explain(err error) error {
	switch {
	case !refused(err):
		return err
	case c.hasToken:
		return fmt.Errorf("%w; check that the token for %s is valid for this organization and may read Code and Build", err, c.site.Host)
	}
	return fmt.Errorf("%w; if it is private, set %s", err, c.tokenVariable)
}

func (c *client) ref(entity, id string) string {
	return fmt.Sprintf("azuredevops_go:Azuredevops%s:%s%s:%s", entity, c.site.Host, record.Scope(record.Azure, c.base+"/project"), id)
}

// instant is a time as Azure DevOps writes it: "never" is the year 1, and lacks the zone.
type instant struct{ time.Time }

func (t *instant) UnmarshalJSON(data []byte) error {
	if strings.HasPrefix(string(data), `"0001-`) {
		return nil
	}
	return json.Unmarshal(data, &t.Time)
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }
