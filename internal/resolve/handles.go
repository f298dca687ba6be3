package resolve

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/whodid/whodid/internal/record"
)

// maxHandleBytes is GitHub's longest login, near enough. Longer text is a token or a sentence.
const maxHandleBytes = 40

// handles holds the one-word identifiers that people choose: logins, the local parts of addresses,
// and names of a single word. They are compared without case, accents or punctuation.
type handles struct {
	texts    *dictionary
	holdings []holding
	starts   []int32 // of each account's holdings
	buffer   []byte
}

// holding is one account's use of a handle.
type holding struct {
	handle  int32
	account id
	as      position
}

// position is where a handle was found. Later ones say more about who has it.
type position uint8

const (
	asLocalPart position = iota
	asName
	asContestedLogin // one that several users of a host have had
	asLogin
)

func (h *handles) of(a id) []holding { return h.holdings[h.starts[a]:h.starts[a+1]] }

// addHandle returns the number of a handle, or none for one that says nothing about who has it.
func (r *resolver) addHandle(text string) int32 {
	h := &r.handles
	h.buffer = appendRunTogether(h.buffer[:0], text)
	if len(h.buffer) == 0 || len(h.buffer) > maxHandleBytes || r.excluded[string(h.buffer)] {
		return none
	}
	number, _ := h.texts.add(string(h.buffer))
	return number
}

func (r *resolver) readHandles() {
	h := &r.handles
	h.holdings, h.starts = make([]holding, 0, len(r.accounts)*2/3), make([]int32, len(r.accounts)+1)
	for a := range id(len(r.accounts)) {
		if r.accounts[a].human {
			r.readHandlesOf(a)
		}
		h.starts[a+1] = int32(len(h.holdings))
	}
	for t := range r.tiesOfType(record.PullLogin) {
		t.login = r.addHandle(t.Value)
	}
}

func (r *resolver) readHandlesOf(a id) {
	account := &r.accounts[a]
	hold := func(handle int32, as position) {
		if handle != none && !vocabulary()[r.handles.texts.text(handle)].role {
			r.handles.holdings = append(r.handles.holdings, holding{handle, a, as})
		}
	}
	holdLogin := func(login string, holders []holder) {
		if len(holders) > 1 {
			hold(r.addHandle(login), asContestedLogin)
		} else if r.isUsableName(login) {
			login, _, _ = strings.Cut(login, "@") // Jira usernames can be addresses
			hold(r.addHandle(login), asLogin)
		}
	}
	if !account.signature {
		for _, login := range r.logins().held[a] {
			holdLogin(login, r.holdersOfOwn(a, login))
		}
	} else if login := r.bareLogin(a); login != "" {
		holdLogin(login, r.logins().holders[gitHubLogin(login)])
	}
	if hold(account.nick, asName); account.nick != none {
		if name := r.shownName(a); withoutRole(name) != name {
			hold(r.addHandle(withoutRole(name)), asLocalPart)
		}
	}
	if account.remarked && account.named {
		if _, remark := splitName(r.shownName(a)); remark == strings.ToLower(remark) && !strings.Contains(remark, " ") {
			hold(r.addHandle(remark), asLocalPart)
		}
	}
	if local := r.chosenPart(a); local != "" && !r.spellsOwnName(local, account.name) {
		if handle := r.addHandle(withoutRole(local)); handle != account.nick {
			hold(handle, asLocalPart)
		}
	}
}

// chosenPart returns what an account chose in its address: the local part, or the domain where the
// local part is just a word like "mail".
func (r *resolver) chosenPart(a id) string {
	address := r.accounts[a].address
	if address == none || r.addresses.all[address].noreply || !r.owns(a, address) {
		return ""
	}
	local := r.addresses.localPart(address)
	if !vocabulary()[local].role {
		return local
	}
	if domain := r.addresses.all[address].domain; domain != none && r.addresses.domains[domain].addresses <= 2 {
		return r.addresses.domainLabel(address)
	}
	return ""
}

// withoutRole drops an ending such as "-dev" or ".github" from a handle.
func withoutRole(handle string) string {
	if at := strings.LastIndexAny(handle, "-._"); at >= 3 && vocabulary()[handle[at+1:]].role {
		return handle[:at]
	}
	return handle
}

// spellsOwnName reports whether a local part says nothing that the name beside it does not.
func (r *resolver) spellsOwnName(local string, name int32) bool {
	if name == none || strings.ContainsFunc(local, isDigit) {
		return false
	}
	var buffer [64]byte
	s := r.names.spell(string(appendRunTogether(buffer[:0], local)), name)
	return s.whole > 0 && s.rest == 0
}

// wordShare is the share of people who have the text as a word of their name, or 0 if it is not
// known as one.
func (r *resolver) wordShare(text string) float64 {
	if w := r.names.spellings.find(text); w != none {
		return r.names.share(w)
	}
	if known := vocabulary()[text]; known.common {
		return float64(priorShare(known)) * priorNames / float64(len(r.names.all)+priorNames)
	}
	return 0
}

// handlePoints weighs one handle being on two accounts, and reports whether it is distinctive
// enough to carry a link. A first name alone never is.
func (r *resolver) handlePoints(handle, population int32) (points float64, distinctive bool) {
	text := r.handles.texts.text(handle)
	letters := strings.TrimFunc(text, isDigit)
	points = min(1.5*float64(utf8.RuneCountInString(text)), 11)
	switch share := r.wordShare(text); {
	case share > 0:
		return min(points, namePoints(share, population)-1.5, loneWordPoints), false
	case letters == "":
		return points - 3, len(text) >= 7
	case letters != text:
		return points + 0.5, len(text) >= 5
	}
	// A handle made of common names is as common as they are.
	for cut := 1; cut < len(text); cut++ {
		if share := r.partShare(text[:cut]); share > 0 {
			if share *= r.partShare(text[cut:]); share > 0 {
				points = min(points, namePoints(share, population))
			}
		}
	}
	return points, len(text) >= 4
}

func (r *resolver) partShare(part string) float64 {
	if isInitial(part) {
		return initialShare
	}
	return r.wordShare(part)
}

// commonRun returns the longest text that two handles both contain.
func commonRun(a, b string) (run string) {
	for i := 0; len(a)-i > len(run); i++ {
		for i+len(run) < len(a) && strings.Contains(b, a[i:i+len(run)+1]) {
			run = a[i : i+len(run)+1]
		}
	}
	return run
}

// looksLikeGivenName reports whether an account's name is written as one: a capital and small letters.
func (r *resolver) looksLikeGivenName(a id) bool {
	name, _ := splitName(r.shownName(a))
	first, size := utf8.DecodeRuneInString(name)
	return !unicode.IsLower(first) && !strings.ContainsFunc(name[size:], func(c rune) bool { return !unicode.IsLetter(c) || unicode.IsUpper(c) })
}

func isTracker(system record.System) bool { return system == record.Jira }
