package whodid

import (
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/forge"
)

// publicForges has the kind of forge by its public host.
var publicForges = map[string]string{record.GitHubHost: "github", record.GitLabHost: "gitlab", record.AzureHost: "azure"}

// place is a repository or group on a forge or, without a path, the forge itself.
type place struct{ kind, scheme, host, path string }

// groupSuffix ends a group's location, which could otherwise equal that of one of its members.
const groupSuffix = "/*"

// parsePlace reads an http or https URL, and leaves the kind empty.
func parsePlace(location string) (place, bool) {
	address, ok := record.ParseWebURL(location)
	if !ok {
		return place{}, false
	}
	at := place{scheme: address.Scheme, host: strings.ToLower(address.Host)}
	if at.scheme == "https" {
		at.host = strings.TrimSuffix(at.host, ":443")
	}
	if public := strings.TrimPrefix(at.host, "www."); publicForges[public] != "" {
		at.scheme, at.host = "https", public
	}
	at.path = strings.TrimSuffix(strings.Trim(strings.TrimSuffix(address.Path, groupSuffix), "/"), ".git")
	return at.withoutOldAzureHost(), true
}

// withScheme makes a URL of "github.com/kiln/glaze" and the like, unless there is a file of that name.
func withScheme(target string) string {
	if host, _, _ := strings.Cut(target, "/"); publicForges[host] != "" {
		if _, err := os.Stat(target); err != nil {
			return "https://" + target
		}
	}
	return target
}

// withoutOldAzureHost turns ORG.visualstudio.com, with or without its collection, into dev.azure.com/ORG.
func (p place) withoutOldAzureHost() place {
	organization, old := strings.CutSuffix(p.host, ".visualstudio.com")
	if !old || strings.Contains(organization, ".") {
		return p
	}
	if first, rest, _ := strings.Cut(p.path, "/"); strings.EqualFold(first, "DefaultCollection") {
		p.path = rest
	}
	return place{scheme: "https", host: record.PublicHost(record.Azure), path: path.Join(organization, p.path)}
}

// placeOf is where a forge's source is.
func placeOf(source Source) place {
	at, _ := parsePlace(source.Location)
	at.kind = source.Kind
	return at
}

// withPath returns another place on the same forge.
func (p place) withPath(path string) place {
	p.path = path
	return p
}

func (p place) location() string {
	address := url.URL{Scheme: p.scheme, Host: p.host, Path: p.path}
	return address.String()
}

func (p place) source(options sourceOptions) Source {
	return Source{Kind: p.kind, Location: p.location(), Host: p.host, Options: options.encode()}
}

// members returns the sources of one repository, its git history first.
func (p place) members(repo forge.Listed, options sourceOptions) []Source {
	p.path, options.Forge = repo.Path, p.kind
	activity := p.source(options)
	if repo.NoGit {
		return []Source{activity}
	}
	return []Source{{Kind: "git", Location: activity.Location, Options: activity.Options}, activity}
}

// isOnForge also holds for the git history of a forge's repository.
func isOnForge(source Source) bool {
	return forges[source.Kind] != nil || optionsOf(source).Forge != ""
}

func isGroup(source Source) bool {
	return forges[source.Kind] != nil && strings.HasSuffix(source.Location, groupSuffix)
}

// isSite reports whether a source is a whole forge. It holds only what CollectOptions.Search found there.
func isSite(source Source) bool { return forges[source.Kind] != nil && placeOf(source).path == "" }
