package azure

import (
	"cmp"
	"regexp"
	"strings"
	"time"
	"uuid"

	"github.com/whodid/whodid/internal/record"
)

type identity struct {
	ID          uuid.UUID `json:"id"`
	DisplayName string    `json:"displayName"`
	UniqueName  string    `json:"uniqueName"` // a sign-in name, which need not be an address
	Descriptor  string    `json:"descriptor"`
	ImageURL    string    `json:"imageUrl"`
	IsContainer bool      `json:"isContainer"`
}

// types maps the prefix of a descriptor to an account type. Any other is a user's.
var types = map[string]string{
	"svc": "service", "s2s": "service", "aadsp": "service",
	"vssgp": "organization", "aadgp": "organization", "ungrp": "organization",
	"uauth": "placeholder", "imp": "placeholder",
}

// serviceName knows Azure's own services and build identities in replies without descriptors.
var serviceName = regexp.MustCompile(`^[0-9a-f]{8}-0000-8888-8000-0{12}\b|^Build\\[0-9a-f-]{36}$`)

func (i identity) accountType() string {
	prefix, _, _ := strings.Cut(i.Descriptor, ".")
	switch {
	case i.IsContainer:
		return "organization"
	case serviceName.MatchString(i.ID.String()), serviceName.MatchString(i.UniqueName):
		return "service"
	}
	return cmp.Or(types[prefix], "User")
}

// draft gathers the records of one page.
type draft struct {
	*run
	record.Batch
	seen map[identity]bool
}

func (r *run) newDraft() *draft { return &draft{run: r, seen: map[identity]bool{}} }

// role records a part, or none if nobody is named.
func (d *draft) role(name record.RoleName, at time.Time, who identity) []record.Role {
	if who.ID == uuid.Nil() {
		return nil
	}
	key := record.AccountKey{System: record.Azure, Host: d.site.Host, Key: who.ID.String()}
	if !d.seen[who] {
		d.seen[who] = true
		account := record.Account{
			Key: key, Name: who.DisplayName, Login: who.UniqueName, Type: who.accountType(), AvatarURL: who.ImageURL, SeenAt: d.started,
		}
		if account.Type == "User" && strings.Contains(who.UniqueName, "@") {
			account.Email = who.UniqueName
		}
		d.Accounts = append(d.Accounts, account)
	}
	return []record.Role{{Name: name, Account: key, At: at}}
}
