package record

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"strconv"
	"strings"
	"uuid"
)

// namespace seeds every UUIDv5. Changing it would renumber everyone.
var namespace = uuidV5(urlNamespace, "https://github.com/whodid/whodid")

var urlNamespace = uuid.MustParse("6ba7b811-9dad-11d1-80b4-00c04fd430c8")

// uuidV5 is RFC 9562's name-based UUID, which package uuid does not make.
func uuidV5(namespace uuid.UUID, name string) uuid.UUID {
	hash := sha1.Sum(append(namespace[:], name...))
	id := uuid.UUID(hash[:16])
	id[6], id[8] = id[6]&0x0f|0x50, id[8]&0x3f|0x80 // the version and the variant
	return id
}

var platforms = map[AccountKey]byte{
	{System: GitHub, Host: GitHubHost}: 1,
	{System: GitLab, Host: GitLabHost}: 2,
}

// UUID is the account's fixed id: Aveloxis's PlatformUUID for users of github.com and gitlab.com,
// else a UUIDv5 of the natural key. PlatformUUID collides from 2^32 on, so those ids get a UUIDv5.
func (k AccountKey) UUID() uuid.UUID {
	if platform, ok := platforms[AccountKey{System: k.System, Host: k.Host}]; ok {
		if user, err := strconv.ParseUint(k.Key, 10, 32); err == nil && user > 0 {
			id := uuid.UUID{platform}
			binary.BigEndian.PutUint32(id[1:], uint32(user))
			return id
		}
	}
	return uuidV5(namespace, string(k.System)+"\x00"+k.Host+"\x00"+k.Key)
}

var entities = map[System]string{
	Git:    "git:Signature",
	Mail:   "mail:Sender",
	GitHub: "github:GithubAccount",
	GitLab: "gitlab:GitlabAccount",
	Azure:  "azuredevops_go:AzuredevopsUser",
	Jira:   "jira:JiraAccount",
	Roster: "roster:User",

	SortingHat: "sortinghat:Identity",
}

// PublicID is the account's id in DevLake's form. The connection stands for the account's host.
func (k AccountKey) PublicID(connection string) string {
	switch {
	case k.IsSignature():
		return entities[k.System] + ":" + k.UUID().String()
	case k.System == DevLake:
		return Text(k.Key)
	case k.Host == "":
		return entities[k.System] + ":" + Text(k.Key)
	}
	return entities[k.System] + ":" + connection + ":" + Text(k.Key)
}

// ParsePublicID splits an id in DevLake's form. It reports false unless it is that of a service
// that whodid collects.
func ParsePublicID(id string) (system System, connection, key string, ok bool) {
	for _, system := range []System{GitHub, GitLab, Azure, Jira} {
		if rest, found := strings.CutPrefix(id, entities[system]+":"); found {
			connection, key, _ = strings.Cut(rest, ":")
			return system, connection, key, connection != "" && key != ""
		}
	}
	return "", "", "", false
}

var publicHosts = map[System]string{GitHub: GitHubHost, GitLab: GitLabHost, Azure: AzureHost}

// PublicHost is the host of a service's public instance, or empty if it has none.
func PublicHost(system System) string { return publicHosts[system] }

// DefaultConnection is the connection of a host that was given none.
func DefaultConnection(system System, host string) string {
	if host != "" && publicHosts[system] == host {
		return "1"
	}
	return host
}

// Number derives a positive 63-bit id from a natural key, for public columns that are integers.
func Number(key string) int64 {
	sum := sha256.Sum256([]byte(key))
	return int64(binary.BigEndian.Uint64(sum[:]) >> 1)
}
