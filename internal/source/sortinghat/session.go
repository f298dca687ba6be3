// Package sortinghat reads the registry of a running SortingHat server through its GraphQL API.
package sortinghat

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/remote"
)

// The variables that hold a login, where the address has none.
const (
	UserVariable     = "WHODID_SORTINGHAT_USER"
	PasswordVariable = "WHODID_SORTINGHAT_PASSWORD"
)

// Server is where a registry is. Printing it shows no credential.
type Server struct {
	api            *url.URL
	user, password string
	tenant         string
}

// Locate takes the address of a server's pages or of its API. The tenant may be empty.
func Locate(address, tenant string) (Server, error) {
	api, ok := record.ParseWebURL(address)
	if !ok {
		// The address is not repeated, since a password may be what breaks it.
		return Server{}, errors.New("that is not an address such as https://sortinghat.example/api/; a login goes in " + UserVariable + " and " + PasswordVariable)
	}
	password, _ := api.User.Password()
	s := Server{user: cmp.Or(api.User.Username(), os.Getenv(UserVariable)), password: cmp.Or(password, os.Getenv(PasswordVariable)), tenant: tenant}
	if s.user != "" && s.password == "" {
		return Server{}, errors.New("the user has no password: set " + PasswordVariable)
	}
	path := strings.TrimSuffix(api.Path, "/")
	if !strings.HasSuffix(path, "/api") && !strings.HasSuffix(path, "/graphql") {
		path += "/api"
	}
	s.api = &url.URL{Scheme: api.Scheme, Host: api.Host, Path: path + "/"}
	return s, nil
}

// String is the address of the API.
func (s Server) String() string { return s.api.String() }

// session asks one server, and signs in again when its token expires.
type session struct {
	Server
	onWait func(remote.Wait)
	header http.Header
	client *remote.Client
}

// connect fetches the token against request forgery that Django wants with every POST, and signs in.
func (s Server) connect(ctx context.Context, onWait func(remote.Wait)) (*session, error) {
	c := &session{Server: s, onWait: onWait, header: http.Header{"Accept": {"application/json"}, "Referer": {s.String()}}}
	reply, err := c.newClient(remote.Credential{}).Do(ctx, remote.Request{URL: s.String(), Header: http.Header{"Accept": {"text/html"}}})
	var greeting http.Response
	if status, ok := errors.AsType[*remote.StatusError](err); ok && status.Status == http.StatusBadRequest {
		greeting.Header = status.Header // a GET has no query, which is all that it objects to
	} else if err != nil {
		return nil, err
	} else {
		greeting.Header = reply.Header
	}
	for _, cookie := range greeting.Cookies() {
		if cookie.Name == "csrftoken" {
			c.header.Set("Cookie", "csrftoken="+cookie.Value)
			c.header.Set("X-CSRFToken", cookie.Value)
		}
	}
	if s.tenant != "" {
		c.header.Set("Sortinghat-Tenant", s.tenant)
	}
	return c, c.signIn(ctx)
}

func (c *session) newClient(credential remote.Credential) *remote.Client {
	return remote.New(remote.Options{Credential: credential, Header: c.header, OnWait: c.onWait})
}

const signInMutation = `mutation($username: String!, $password: String!) { tokenAuth(username: $username, password: $password) { token } }`

func (c *session) signIn(ctx context.Context) error {
	var data struct{ TokenAuth struct{ Token string } }
	data.TokenAuth.Token = remote.Token(record.SortingHat, c.api.Host)
	if c.user != "" {
		c.client = c.newClient(remote.InBody(c.String(), c.password))
		if err := c.post(ctx, signInMutation, variables{Username: c.user, Password: c.password}, &data); err != nil {
			return fmt.Errorf("signing in: %w", err)
		}
	}
	c.client = c.newClient(remote.JWT(c.String(), data.TokenAuth.Token))
	return nil
}

type variables struct {
	Username string `json:"username,omitempty"`
	Password string `json:"password,omitempty"`
	Page     int    `json:"page,omitempty"`
	PageSize int    `json:"pageSize,omitempty"`
}

// refusal is an error that the API reports in a reply's body.
type refusal string

// Error neither quotes nor shortens the message, so that an echoed secret is still found and redacted.
func (r refusal) Error() string { return "the server says: " + string(r) }

func (c *session) post(ctx context.Context, query string, values variables, data any) error {
	asked := &remote.Query{Text: query, Variables: values}
	_, err := c.client.Do(ctx, remote.Request{URL: c.String(), Query: asked, Check: func(reply *remote.Reply) error {
		var answer struct {
			Data   json.RawMessage
			Errors []struct{ Message string }
		}
		switch err := reply.Decode(&answer); {
		case err != nil:
			return err
		case len(answer.Errors) > 0:
			return refusal(answer.Errors[0].Message)
		case answer.Data == nil:
			return errors.New("this is not SortingHat's API: the reply has no data")
		}
		return json.Unmarshal(answer.Data, data)
	}})
	return err
}

// ask is post, with what a user can do about a refusal.
func (c *session) ask(ctx context.Context, query string, values variables, data any) error {
	err := c.post(ctx, query, values, data)
	said, _ := errors.AsType[refusal](err)
	switch {
	case c.user != "" && strings.Contains(string(said), "expired"):
		if err := c.signIn(ctx); err != nil {
			return err
		}
		return c.post(ctx, query, values, data)
	case c.user == "" && (said != "" || remote.HasStatus(err, http.StatusUnauthorized, http.StatusForbidden)):
		return fmt.Errorf("%w; to sign in, set %s and %s", err, UserVariable, PasswordVariable)
	case remote.HasStatus(err, http.StatusNotFound):
		return fmt.Errorf("%w; a server with several tenants needs the name of one that this user may read", err)
	}
	return err
}
