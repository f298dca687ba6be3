package git

import (
	"strings"

	"github.com/whodid/whodid/internal/record"
)

var trailerRoles = []struct {
	key  string
	role record.RoleName
}{
	{"Signed-off-by", record.Signer},
	{"Co-authored-by", record.CoAuthor},
	{"Reviewed-by", record.Reviewer},
	{"Acked-by", record.Acker},
	{"Tested-by", record.Tester},
	{"Reported-by", record.Reporter},
}

// appendTrailers adds the people that a message's trailers name. Unlike git it looks beyond the
// last paragraph, because a squashed commit keeps the trailers of each of its parts. There a
// trailer must start its paragraph or follow another, which leaves out wrapped prose.
func appendTrailers(roles []record.Role, message string, known signatures) []record.Role {
	_, body, _ := strings.Cut(strings.TrimSpace(message), "\n")
	lastParagraph := len(body) - strings.LastIndex(body, "\n\n") - 1 // its length, with one line break
	afterProse := false
	for body != "" && len(roles) < maxTrailers {
		var line string
		isLast := len(body) <= lastParagraph
		line, body, _ = strings.Cut(body, "\n")
		key, value, isTrailer := cutTrailer(line)
		if !isTrailer {
			line = strings.TrimSpace(line)
			afterProse = line != "" && line[0] != '[' && line[0] != '('
			continue
		}
		for _, trailer := range trailerRoles {
			if len(key) == len(trailer.key) && strings.EqualFold(key, trailer.key) && (isLast || !afterProse) {
				roles = appendPeople(roles, trailer.role, value, known)
			}
		}
		afterProse = false
	}
	return roles
}

// cutTrailer splits a line of the form "Some-key: value".
func cutTrailer(line string) (key, value string, ok bool) {
	for i := range len(line) {
		switch line[i] {
		case ':':
			return line[:i], line[i+1:], i > 0
		case ' ':
			value, ok = strings.CutPrefix(strings.TrimLeft(line[i:], " "), ":")
			return line[:i], value, ok && i > 0
		}
	}
	return "", "", false
}

// appendPeople reads "Name <address>", several of those with commas between, a bare address, or a
// bare name. Whatever follows the last address is a remark.
func appendPeople(roles []record.Role, role record.RoleName, value string, known signatures) []record.Role {
	add := func(name, email string) {
		if name, email = strings.TrimSpace(name), strings.TrimSpace(email); name != "" || email != "" {
			roles = append(roles, record.Role{Name: role, Account: known.key(name, email)})
		}
	}
	if !strings.Contains(value, "<") {
		const longestName, longestLine = 5, 1000 // words, bytes
		if len(value) > longestLine {
			return roles
		}
		words := strings.Fields(value)
		if last := len(words) - 1; last < 0 || last >= longestName || strings.Contains(value, "://") {
			return roles
		} else if strings.LastIndex(words[last], "@") > 0 {
			add(strings.Join(words[:last], " "), strings.Trim(words[last], "()>"))
		} else {
			add(value, "")
		}
		return roles
	}
	for more := true; more && len(roles) < maxTrailers && strings.Contains(value, "<"); {
		name, rest, _ := strings.Cut(value, "<")
		email, rest, _ := strings.Cut(rest, ">")
		add(name, email)
		value, more = strings.CutPrefix(strings.TrimSpace(rest), ",")
	}
	return roles
}
