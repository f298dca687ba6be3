package resolve

import (
	"slices"

	"github.com/whodid/whodid/internal/automation"
	"github.com/whodid/whodid/internal/record"
)

// readAccounts reads every account's address and applies the automation rules.
func (r *resolver) readAccounts() {
	r.readListAddresses()
	for a := range r.inOrder {
		r.accounts[a].address = r.addAddress(r.accounts[a].Email)
		r.readForgeLogin(a)
		kind, note := r.kindOf(a)
		r.setKind(a, kind, note)
	}
	r.inheritKinds()
}

func (r *resolver) setKind(a id, kind record.Kind, note string) {
	position := slices.Index(record.Kinds, kind)
	if position < 0 {
		return
	}
	r.accounts[a].kind, r.accounts[a].human = uint8(position), kind == record.Human
	if note != "" {
		r.notes[a] = note
	}
}

// vouchFor makes a placeholder human, since somebody who knows has said who it is.
func (r *resolver) vouchFor(a id) {
	if r.kind(a) == record.Placeholder {
		r.setKind(a, record.Human, "")
		delete(r.notes, a)
	}
}

func (r *resolver) kindOf(a id) (record.Kind, string) {
	account := &r.accounts[a]
	nameRule := r.rules.Match(automation.Name, account.Name)
	account.named = !isPlaceholder(nameRule) && hasLetterOrDigit(account.Name)
	switch {
	case account.erased:
		account.named, account.hasLogin = false, false
		return record.Human, ""
	case account.Key.IsDeleted():
		return record.Deleted, "It stands for every user that the service has forgotten."
	case account.Key.System == record.Roster:
		return record.Human, ""
	case account.signature, account.identity && account.Login == "":
		return r.kindOfSignature(a, nameRule)
	}
	rule := automation.Last(
		unlessPlaceholder(nameRule),
		unlessPlaceholder(r.rules.Match(automation.Login, account.Login)),
		r.rules.Match(automation.Type, account.Type),
		r.rules.Match(automation.ID, account.Key.Host+"/"+account.Key.Key))
	if account.address != none {
		// Users hide their address behind a relay's, which does not make them one.
		if addressRule := unlessPlaceholder(r.addresses.all[account.address].rule); addressRule != nil && addressRule.Kind != record.Relay {
			rule = automation.Last(rule, addressRule)
		}
	}
	return kindBy(rule)
}

func (r *resolver) kindOfSignature(a id, nameRule *automation.Rule) (record.Kind, string) {
	account := &r.accounts[a]
	var address address
	if account.address != none {
		address = r.addresses.all[account.address]
	}
	var loginRule *automation.Rule
	if login := account.forgeLogin(); login != "" {
		loginRule = unlessPlaceholder(r.rules.Match(automation.Login, login))
	}
	rule := automation.Last(unlessPlaceholder(nameRule), unlessPlaceholder(address.rule), loginRule)
	// Commits carry a person's name with the address of a relay when a patch came through it.
	authorNamed := account.Key.System == record.Git && account.named && nameRule == nil && looksLikeFullName(account.Name)
	switch {
	case rule != nil && authorNamed && (rule.Kind == record.Relay || rule.Kind == record.Deleted):
		return record.Human, "The address belongs to no person, so it joins nobody."
	case rule != nil:
		return kindBy(rule)
	case address.list && authorNamed:
		return record.Human, "The address is a mailing list's, so it joins nobody."
	case address.list:
		return record.Relay, "The address is a mailing list's."
	case !account.named && (account.address == none || address.use == useless):
		return record.Placeholder, "Neither its name nor its address identifies anybody."
	case address.use == useless:
		return record.Human, "The address is a placeholder, so it joins nobody."
	}
	return record.Human, ""
}

func kindBy(rule *automation.Rule) (record.Kind, string) {
	if rule == nil || rule.Kind == record.Human {
		return record.Human, ""
	}
	return rule.Kind, "It matches the automation rule " + quote(rule.String()) + "."
}

func isPlaceholder(rule *automation.Rule) bool { return rule != nil && rule.Kind == record.Placeholder }

func unlessPlaceholder(rule *automation.Rule) *automation.Rule {
	if isPlaceholder(rule) {
		return nil
	}
	return rule
}

// inheritKinds carries a kind between a forge's user and the signatures that have its address.
func (r *resolver) inheritKinds() {
	namedByHuman := map[id]bool{}
	for a := range id(len(r.accounts)) {
		if user := r.accounts[a].user; user != none && r.accounts[a].human {
			namedByHuman[user] = true
		}
	}
	automated := map[int32]id{}
	for t := range r.tiesOfType(record.Attribution) {
		if address := r.addresses.texts.find(t.Value); address != none && r.kind(t.account).IsAutomation() {
			automated[address] = t.account
		}
	}
	for a := range id(len(r.accounts)) {
		user := r.accounts[a].user
		if user != none && r.accounts[user].isBare() && r.accounts[user].human && !namedByHuman[user] {
			r.setKind(user, r.kind(a), "It is known only from the address of "+r.label(a)+".")
		}
		if owner, ok := automated[r.accounts[a].address]; ok {
			user = owner
		}
		if user != none && r.accounts[a].signature && r.accounts[a].human && r.kind(user).IsAutomation() {
			r.setKind(a, r.kind(user), "Its address is that of "+r.label(user)+", which is not human.")
		}
	}
}
