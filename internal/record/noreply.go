package record

import (
	"strconv"
	"strings"
)

// Noreply is what a forge's private commit address says about its owner.
type Noreply struct {
	Account AccountKey // without a Key in GitHub's older form, which has no user id
	Login   string
}

// ParseNoreply reads GitHub's [ID+]LOGIN@users.noreply.HOST and GitLab's ID-LOGIN@users.noreply.HOST.
// On a private host only the separator tells the two forges apart.
func ParseNoreply(address string) (Noreply, bool) {
	const prefix = "users.noreply."
	local, domain, _ := strings.Cut(strings.TrimSpace(address), "@")
	if local == "" || len(domain) <= len(prefix) || !strings.EqualFold(domain[:len(prefix)], prefix) {
		return Noreply{}, false
	}
	host := strings.ToLower(domain[len(prefix):])
	if id, login, ok := cutUserID(local, "+"); ok && host != GitLabHost {
		return Noreply{AccountKey{GitHub, host, id}, login}, true
	}
	if host == GitHubHost {
		return Noreply{AccountKey{System: GitHub, Host: host}, local}, !strings.Contains(local, "+")
	}
	if id, login, ok := cutUserID(local, "-"); ok {
		return Noreply{AccountKey{GitLab, host, id}, login}, true
	}
	return Noreply{}, false
}

func cutUserID(local, separator string) (id, login string, ok bool) {
	digits, login, found := strings.Cut(local, separator)
	number, err := strconv.ParseUint(digits, 10, 63)
	if !found || err != nil || number == 0 {
		return "", "", false
	}
	return strconv.FormatUint(number, 10), login, true
}
