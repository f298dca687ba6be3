package exchange

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/whodid/whodid/internal/record"
)

// Gitdm is what one of gitdm's files says.
type Gitdm struct {
	Tool          string // tells the maps from the lists of developers, so that both can be imported
	Entries       []GitdmEntry
	Organizations []GitdmOrganization
	Notes         []string
}

// GitdmEntry is somebody's history. Its targets are addresses in order, and last any GitHub login.
type GitdmEntry struct {
	Line        int
	Targets     []record.Target
	Employments []record.Employment // none if the file knows no employer
}

// GitdmOrganization is a company with its domains.
type GitdmOrganization struct {
	Line int
	record.Organization
}

// history is the lines about one key, before their periods are put in order.
type history struct {
	targets []record.Target
	domain  string
	stints  []stint
	line    int
}

type stint struct {
	record.Employment
	line int
}

type gitdmReader struct {
	name      string
	histories []*history
	byKey     map[string]*history
	notes     notes
}

var (
	developerLine = regexp.MustCompile(`^([^\s:#][^:#]*?)\*?:(?:\s+(.*))?$`)
	domainName    = regexp.MustCompile(`^[\pL\pN_-]+(\.[\pL\pN_-]+)+$`)
	datedPart     = regexp.MustCompile(`(?i)\s+(from|until)\s+(\d[\d./-]{5,}\S*)$`)
	strayDate     = regexp.MustCompile(`(?i)(\b(from|until|since|till) |<).*\b(19|20)\d\d\b`)
	noEmployer    = []string{"notfound", "(unknown)", "unknown", "?", "-", "(robots)", ""}
)

// ReadGitdm reads a list of developers' affiliations, github_users.json, an email map or a domain
// map, whichever it is. Periods cite the name.
func ReadGitdm(r io.Reader, name string) (Gitdm, error) {
	raw, err := readUTF8(r, maxTextMiB)
	if err != nil {
		return Gitdm{}, err
	}
	text := string(raw)
	g, file := &gitdmReader{name: name, byKey: map[string]*history{}}, Gitdm{Tool: "gitdm-developers"}
	switch {
	case strings.HasPrefix(strings.TrimSpace(text), "["):
		err = g.readUsers(text)
	case listsDevelopers(text):
		err = g.readDevelopers(text)
	default:
		file.Tool, err = "gitdm", g.readMap(text)
	}
	if err != nil {
		return Gitdm{}, err
	}
	if len(g.histories) == 0 {
		return Gitdm{}, Errorf(0, "", "this is not one of gitdm's files: no line gives an address, a login or a domain with an employer")
	}
	g.finish(&file)
	return file, nil
}

// listsDevelopers reports whether the first line that says anything is "login: addresses".
func listsDevelopers(text string) bool {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			key := strings.Fields(line)[0]
			return developerLine.MatchString(line) && !isAddress(key) && (strings.HasSuffix(key, ":") || !domainName.MatchString(key))
		}
	}
	return false
}

func isAddress(key string) bool { return strings.ContainsAny(key, "!@") }

func address(key string) string { return record.FoldAddress(strings.ReplaceAll(key, "!", "@")) }

// about returns the history of some addresses and a login, either of which may be missing.
func (g *gitdmReader) about(line int, login string, addresses ...string) *history {
	slices.Sort(addresses)
	addresses, login = slices.Compact(addresses), record.FoldAddress(login)
	return g.history(line, strings.Join(addresses, " ")+":"+login, func(h *history) {
		for _, address := range addresses {
			h.targets = append(h.targets, record.Target{Address: address})
		}
		if login != "" {
			h.targets = append(h.targets, record.Target{Login: login})
		}
	})
}

func (g *gitdmReader) history(line int, key string, fill func(*history)) *history {
	h := g.byKey[key]
	if h == nil {
		h = &history{line: line}
		fill(h)
		g.byKey[key], g.histories = h, append(g.histories, h)
	}
	return h
}

// readMap reads lines of "KEY Company [< DATE]".
func (g *gitdmReader) readMap(text string) error {
	number := 0
	for line := range strings.Lines(text) {
		number++
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		key := words[0]
		period, err := parseStint(number, strings.Join(words[1:], " "))
		var h *history
		switch {
		case err != nil:
			return err
		case len(words) == 2 && isAddress(key) && strings.Contains(strings.Trim(words[1], "@"), "@"):
			return Errorf(number, "", "%q is an address, not an employer: aliases belong in a mailmap", words[1])
		case isAddress(key):
			noreply, _ := record.ParseNoreply(address(key))
			if noreply.Account.Key != "" || noreply.Account.Host != record.GitHubHost {
				noreply.Login = ""
			}
			h = g.about(number, noreply.Login, address(key))
		case domainName.MatchString(key):
			h = g.history(number, strings.ToLower(key), func(h *history) { h.domain = strings.ToLower(key) })
		case strings.Contains(key, "."):
			return Errorf(number, "", "%q is neither an address nor a domain", key)
		default:
			g.notes.add("line %d is left out: %q is neither an address nor a domain", number, key)
			continue
		}
		if period.Organization == "" {
			return Errorf(number, "", "%q has no employer after it", key)
		}
		h.stints = append(h.stints, period)
	}
	return nil
}

// parseStint reads "Company [< DATE]".
func parseStint(line int, text string) (stint, error) {
	company, date, dated := strings.Cut(text, "<")
	if !dated {
		return stint{record.Between(company, "", ""), line}, nil
	}
	until, err := parseDay(line, date)
	return stint{record.Between(company, "", until), line}, err
}

func parseDay(line int, text string) (record.Day, error) {
	at, err := ParseTime(strings.TrimSpace(text))
	if err != nil {
		return "", Errorf(line, "", "%w", err)
	}
	return dayOf(at), nil
}

// readDevelopers reads "login: addresses", each followed by indented lines of
// "Company [from DATE] [until DATE]".
func (g *gitdmReader) readDevelopers(text string) (err error) {
	var h *history
	number := 0
	for line := range strings.Lines(text) {
		number++
		switch trimmed := strings.TrimSpace(line); {
		case trimmed == "" || trimmed[0] == '#':
		case line[0] != '\t' && line[0] != ' ':
			h, err = g.readDeveloper(number, trimmed)
		case h == nil:
			err = Errorf(number, "", "this employer follows no line of \"login: addresses\"")
		default:
			err = h.readEmployer(number, strings.Join(strings.Fields(line), " "))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (g *gitdmReader) readDeveloper(number int, line string) (*history, error) {
	m := developerLine.FindStringSubmatch(line)
	if m == nil {
		return nil, Errorf(number, "", "expected \"login: addresses\", or an employer on an indented line")
	}
	var addresses []string
	for word := range strings.FieldsFuncSeq(m[2], func(c rune) bool { return c == ',' || c == ' ' || c == '\t' }) {
		if isAddress(word) {
			addresses = append(addresses, address(word))
		}
	}
	login := strings.TrimSpace(m[1])
	if strings.ContainsAny(login, " \t!@") {
		login = "" // older files have a name there
	}
	if login == "" && addresses == nil {
		return nil, Errorf(number, "", "%q is no login, and has no address after it%s", m[1], derivedFileHint)
	}
	return g.about(number, login, addresses...), nil
}

const derivedFileHint = "; in place of company_developers.txt, import developers_affiliations.txt"

func (h *history) readEmployer(number int, line string) error {
	if _, rest, found := strings.Cut(line, ": "); found && isAddress(rest) {
		return Errorf(number, "", "this lists a developer where an employer belongs%s", derivedFileHint)
	}
	days := map[string]record.Day{}
	for m := datedPart.FindStringSubmatch(line); m != nil && days[strings.ToLower(m[1])] == ""; m = datedPart.FindStringSubmatch(line) {
		day, err := parseDay(number, m[2])
		if err != nil {
			return err
		}
		days[strings.ToLower(m[1])], line = day, strings.TrimSuffix(line, m[0])
	}
	if strayDate.MatchString(line) {
		return Errorf(number, "", "cannot read the dates in %q: write them as \"Company from YYYY-MM-DD until YYYY-MM-DD\"", line)
	}
	h.stints = append(h.stints, stint{record.Between(line, days["from"], days["until"]), number})
	return nil
}

// readUsers reads github_users.json, whose affiliations are "A < DATE, B".
func (g *gitdmReader) readUsers(text string) error {
	decoder, line, counted := json.NewDecoder(strings.NewReader(text)), 1, 0
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var user struct{ Login, Email, Affiliation string }
		start := int(decoder.InputOffset())
		start += max(strings.IndexByte(text[start:], '{'), 0)
		line, counted = line+strings.Count(text[counted:start], "\n"), start
		if err = decoder.Decode(&user); err != nil {
			break
		}
		var addresses []string
		if isAddress(user.Email) {
			addresses = []string{address(user.Email)}
		} else if strings.TrimSpace(user.Login) == "" {
			continue
		}
		h, company := g.about(line, user.Login, addresses...), ""
		parts := strings.Split(user.Affiliation, ", ")
		for i, part := range parts {
			// Every part but the last has a date, so a comma elsewhere belongs to the name.
			if company += part; i < len(parts)-1 && !strings.Contains(part, "<") {
				company += ", "
				continue
			}
			period, err := parseStint(line, company)
			if err != nil {
				return err
			}
			h.stints, company = append(h.stints, period), ""
		}
	}
	if _, wrongType := errors.AsType[*json.UnmarshalTypeError](err); wrongType {
		return Errorf(line, "", "this is not an entry of github_users.json: %w", err)
	}
	if _, end := decoder.Token(); cmp.Or(err, end) != nil {
		return Errorf(line, "", "the JSON stops short or is broken: %w", cmp.Or(err, end))
	}
	return nil
}

func (g *gitdmReader) finish(file *Gitdm) {
	companies := map[string]int{}
	for _, h := range g.histories {
		stints := g.inOrder(h.stints)
		if h.domain == "" {
			entry := GitdmEntry{Line: h.line, Targets: h.targets}
			for _, s := range stints {
				s.Origin = g.name + ":" + strconv.Itoa(s.line)
				entry.Employments = append(entry.Employments, s.Employment)
			}
			entry.Employments = record.SortedEmployments(entry.Employments)
			file.Entries = append(file.Entries, entry)
			continue
		}
		for _, s := range stints {
			at, known := companies[record.FoldName(s.Organization)]
			if !known {
				at, companies[record.FoldName(s.Organization)] = len(file.Organizations), len(file.Organizations)
				file.Organizations = append(file.Organizations, GitdmOrganization{s.line, record.Organization{Name: s.Organization}})
			}
			file.Organizations[at].Domains = append(file.Organizations[at].Domains, record.Domain{Name: h.domain, Until: s.Until})
		}
	}
	file.Notes = g.notes.list()
}

// inOrder returns the stints that name an employer. Where only ends are given, each begins where
// the one before ended, and of two with one end the later line wins.
func (g *gitdmReader) inOrder(stints []stint) (kept []stint) {
	unknown := func(s stint) bool { return slices.Contains(noEmployer, strings.ToLower(s.Organization)) }
	if len(stints) > 1 && !slices.ContainsFunc(stints, func(s stint) bool { return s.From != "" }) {
		slices.SortStableFunc(stints, func(a, b stint) int {
			return cmp.Compare(cmp.Or(a.Until, record.LastDay), cmp.Or(b.Until, record.LastDay))
		})
		chain := stints[:1]
		for _, s := range stints[1:] {
			switch last := &chain[len(chain)-1]; {
			case last.Until != s.Until:
				s.From = last.Until
				chain = append(chain, s)
			case !unknown(s) && s.Organization != last.Organization:
				if !unknown(*last) {
					g.notes.add("line %d is left out: line %d gives %q for the same time", last.line, s.line, s.Organization)
				}
				last.Organization, last.line = s.Organization, s.line
			}
		}
		stints = chain
	}
	for _, s := range stints {
		if unknown(s) {
			continue
		}
		if err := s.Check(); err != nil {
			g.notes.add("line %d is left out: %v", s.line, err)
		} else {
			kept = append(kept, s)
		}
	}
	return kept
}
