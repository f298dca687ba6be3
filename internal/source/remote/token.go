package remote

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"

	"github.com/whodid/whodid/internal/record"
)

// usual lists the variables that the services' own tools read. Each is meant for the public host,
// unless the variable that those tools pair it with names another.
var usual = []struct {
	system                   record.System
	variable, host, hostedAt string
}{
	{record.GitHub, "GH_TOKEN", record.GitHubHost, ""},
	{record.GitHub, "GITHUB_TOKEN", record.GitHubHost, "GITHUB_SERVER_URL"},
	{record.GitLab, "GITLAB_TOKEN", record.GitLabHost, "GITLAB_HOST"},
	{record.Azure, "AZURE_DEVOPS_EXT_PAT", record.AzureHost, ""},
}

// Token returns the token for a host (with any port) as the user names it, such as github.com, or "".
func Token(system record.System, host string) string {
	token := os.Getenv(hostVariable(host))
	for _, name := range usualVariables(system, host) {
		token = cmp.Or(token, os.Getenv(name))
	}
	return strings.TrimSpace(token)
}

// TokenVariable names the variable to suggest to a user who has no token for a host.
func TokenVariable(system record.System, host string) string {
	if names := usualVariables(system, host); len(names) > 0 {
		return names[len(names)-1]
	}
	return hostVariable(host)
}

func usualVariables(system record.System, host string) (names []string) {
	for _, u := range usual {
		meant := cmp.Or(os.Getenv(u.hostedAt), u.host)
		if address, err := url.Parse(meant); err == nil && address.Host != "" {
			meant = address.Host
		}
		if u.system == system && strings.EqualFold(strings.TrimSuffix(meant, "/"), host) {
			names = append(names, u.variable)
		}
	}
	return names
}

var plainHost = regexp.MustCompile(`^[a-z0-9]+((\.|-+)[a-z0-9]+)*(:[0-9]+)?$`)

// hostVariable spells git.kiln-works.example:8443 as WHODID_TOKEN_GIT_KILN__WORKS_EXAMPLE_8443.
// A host that is not a plain name has none, because it could share the spelling with another.
func hostVariable(host string) string {
	host = record.LowerASCII(host)
	if !plainHost.MatchString(host) {
		return ""
	}
	return "WHODID_TOKEN_" + strings.NewReplacer(".", "_", ":", "_", "-", "__").Replace(strings.ToUpper(host))
}

// Credential is a token and the one origin that may see it. The zero value is anonymous.
type Credential struct {
	origin, scheme, value, token string
}

// Bearer sends a token to the scheme, host and port of an address. An empty token sends nothing.
func Bearer(address, token string) Credential {
	return newCredential(address, "Bearer", token, token)
}

// Basic is like Bearer, with the token as the password of a user.
func Basic(address, user, token string) Credential {
	return newCredential(address, "Basic", base64.StdEncoding.EncodeToString([]byte(user+":"+token)), token)
}

// JWT is like Bearer, with the scheme that SortingHat wants.
func JWT(address, token string) Credential {
	return newCredential(address, "JWT", token, token)
}

// InBody guards a password that requests carry in their JSON body. They then reach no other
// origin, even by a redirect.
func InBody(address, password string) Credential {
	quoted, _ := json.Marshal(password) // a string always has a JSON form
	return newCredential(address, "", string(quoted[1:len(quoted)-1]), password)
}

func newCredential(address, scheme, value, token string) Credential {
	parsed, err := url.Parse(address)
	if err != nil || token == "" {
		return Credential{}
	}
	return Credential{origin(parsed), scheme, value, token}
}

// String keeps the token out of anything that prints a Credential.
func (c Credential) String() string { return "credential for " + cmp.Or(c.origin, "nobody") }

var (
	errClearText = errors.New("a token is set for this host, and is never sent over plain http: use an https address")
	errElsewhere = errors.New("it redirects to another host, where the password is not sent: use that address if you trust it")
)

// Authorization returns the Authorization header for an address, or "" if the token is not meant for it.
func (c Credential) Authorization(address *url.URL) (string, error) {
	if c.token != "" && c.scheme == "" && origin(address) != c.origin {
		return "", errElsewhere
	}
	if c.token == "" || origin(address) != c.origin {
		return "", nil
	}
	host := address.Hostname()
	if address.Scheme != "https" && host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return "", errClearText
	}
	if c.scheme == "" {
		return "", nil
	}
	return c.scheme + " " + c.value, nil
}

func (c Credential) redact(text string) string {
	if c.token == "" {
		return text
	}
	return strings.NewReplacer(c.value, "[token]", c.token, "[token]").Replace(text)
}

func origin(address *url.URL) string {
	port := cmp.Or(address.Port(), map[string]string{"http": "80", "https": "443"}[address.Scheme])
	return address.Scheme + "://" + net.JoinHostPort(record.LowerASCII(address.Hostname()), port)
}

// authorizer adds the token below the redirect logic, so that each hop is judged on its own.
type authorizer struct {
	credential Credential
	next       http.RoundTripper
}

func (a authorizer) RoundTrip(request *http.Request) (*http.Response, error) {
	value, err := a.credential.Authorization(request.URL)
	if err != nil {
		return nil, err
	}
	if value != "" {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", value)
	}
	return a.next.RoundTrip(request)
}
