package jira

import (
	"errors"
	"net/url"
	"regexp"
	"strings"

	"github.com/whodid/whodid/internal/record"
)

// Address names one project of one Jira.
type Address struct {
	Host    string
	Base    string // with any context path, as in https://issues.kiln.example/jira
	Project string
}

// projectPage matches a project's pages. Those of Cloud's products have a prefix that is no context path.
var projectPage = regexp.MustCompile(`^(.*?)(?:/jira/(?:software|core|servicedesk|polaris)(?:/c)?)?` +
	`/(?:browse|projects|rest/api/(?:[23]|latest)/project)/((?i:` + projectPattern + `))(?:-[0-9]+)?(/.*)?$`)

// ParseAddress reads the address of any page of a project.
func ParseAddress(location string) (Address, error) {
	address, _, ok := parseAddress(location)
	if !ok {
		return Address{}, errors.New("it is neither a file nor a Jira project's address, such as https://HOST/projects/KEY or https://HOST/browse/KEY")
	}
	return address, nil
}

// IsAddress reports whether a location is a Jira project's beyond doubt.
func IsAddress(location string) bool {
	_, certain, _ := parseAddress(location)
	return certain
}

func parseAddress(location string) (address Address, certain, ok bool) {
	page, ok := record.ParseWebURL(location)
	if !ok {
		return Address{}, false, false
	}
	match := projectPage.FindStringSubmatch(page.EscapedPath())
	if match == nil {
		return Address{}, false, false
	}
	host := hostOf(page)
	address = Address{Host: host, Base: page.Scheme + "://" + host + match[1], Project: strings.ToUpper(match[2])}
	// Bitbucket has /projects/KEY/repos/NAME, and on a forge "projects" can be anybody's name.
	return address, isCloud(host) || match[2] == address.Project && !strings.HasPrefix(match[3], "/repos/"), true
}

// Host returns the host that a name or an address stands for, or "".
func Host(name string) string {
	if !strings.Contains(name, "://") {
		name = "//" + name
	}
	page, err := url.Parse(name)
	if err != nil {
		return ""
	}
	return hostOf(page)
}

func hostOf(page *url.URL) string {
	return strings.TrimSuffix(strings.ToLower(page.Host), map[string]string{"http": ":80", "https": ":443"}[page.Scheme])
}

func isCloud(host string) bool { return strings.HasSuffix(host, ".atlassian.net") }

// String is the one spelling under which the project is remembered.
func (a Address) String() string { return a.Base + "/projects/" + a.Project }
