package erasure

import (
	"cmp"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/mailmap"
	"github.com/whodid/whodid/internal/record"
)

// LearnBatch is LearnAccount for all that a batch tells. Call it before Batch.
func (l *List) LearnBatch(batch *record.Batch) {
	for _, e := range batch.Evidence {
		if e.Type != record.Attribution || l.find(sparedKind, e.Value).Alias != "" || l.find(sparedKind, e.Account.UUID().String()).Alias != "" {
			continue
		}
		if alias := cmp.Or(l.addressOwner(e.Value), l.owner(e.Account)); alias != "" {
			entry{l, alias, true}.account(e.Account)
			entry{l, alias, true}.mark(addressKind, e.Value)
		}
	}
	for _, a := range batch.Accounts {
		l.LearnAccount(a)
	}
	seen := map[record.AccountKey]bool{}
	for i := range batch.Activities {
		for _, role := range batch.Activities[i].Roles {
			if role.Account.IsSignature() && !seen[role.Account] {
				seen[role.Account] = true
				l.LearnAccount(record.Account{Key: role.Account})
			}
		}
	}
}

func mapped[T any](items []T, change func(T) T) []T {
	changed := slices.Clone(items)
	for i := range changed {
		changed[i] = change(changed[i])
	}
	return changed
}

// Batch returns a clean copy of a batch. A cursor that names an erased person is not stored, so what
// it covers is read again.
func (l *List) Batch(batch record.Batch) record.Batch {
	batch.Accounts, batch.Activities = mapped(batch.Accounts, l.Account), mapped(batch.Activities, l.activity)
	batch.Withdrawn, batch.Deleted = mapped(batch.Withdrawn, l.ref), mapped(batch.Deleted, l.ref)
	batch.Evidence = mapped(slices.DeleteFunc(slices.Clone(batch.Evidence), l.Evidence), func(e record.Evidence) record.Evidence {
		e.Account, e.Other = l.Key(e.Account), l.Key(e.Other)
		return e
	})
	if l.Text(batch.Cursor) != batch.Cursor {
		batch.Cursor = ""
	}
	return batch
}

func (l *List) ref(ref string) string {
	if id, ok := strings.CutPrefix(ref, record.MailRef("")); ok {
		return record.MailRef(l.MessageID(id))
	}
	return ref
}

// Evidence reports whether a piece of evidence is about an erased person, and must go.
func (l *List) Evidence(e record.Evidence) bool {
	switch line, _ := mailmap.Parse(e.Value); {
	case l.Key(e.Account).ErasedAlias() != "", l.Key(e.Other).ErasedAlias() != "", l.label(e.Value) != e.Value:
		return true
	case e.Type == record.PullLogin:
		return l.Resolution("", e.Value)
	case e.Type == record.MailmapLine:
		return l.owner(record.Signature(line.Name, line.Email)) != "" || l.owner(record.Signature(line.OldName, line.OldEmail)) != ""
	}
	return false
}

func (l *List) activity(a record.Activity) record.Activity {
	var owners []string
	a.Ref = l.ref(a.Ref)
	a.Roles = mapped(a.Roles, func(role record.Role) record.Role {
		if role.Account = l.Key(role.Account); role.Account.ErasedAlias() != "" {
			owners, role.Zone = append(owners, role.Account.ErasedAlias()), record.Zone{}
		}
		return role
	})
	texts := []*string{&a.Title, &a.URL, &a.Body}
	if a.Pull != nil {
		a.Pull = new(*a.Pull)
		texts = append(texts, &a.Pull.BaseBranch, &a.Pull.HeadBranch)
	}
	if a.Run != nil {
		a.Run = new(*a.Run)
		texts = append(texts, &a.Run.RepoURL, &a.Run.Name, &a.Run.Environment, &a.Run.Branch)
	}
	if a.Mail != nil {
		m := new(*a.Mail)
		a.Mail, m.Sender = m, l.Key(m.Sender)
		m.MessageID, m.InReplyTo, m.References = l.MessageID(m.MessageID), l.MessageID(m.InReplyTo), mapped(m.References, l.MessageID)
		if m.Sender.ErasedAlias() != "" {
			m.From, m.SenderEmail = m.Sender.NameAndEmail()
		}
		d := &m.Derived
		texts = append(texts, &m.From, &m.SenderEmail, &m.ListAddress, &m.ListID,
			&d.CleanText, &d.Notice.Title, &d.Notice.Actor, &d.Mirror.Repo, &d.Mirror.URL, &d.Mirror.Login)
	}
	for _, text := range texts {
		*text = l.Text(*text, owners...)
	}
	return a
}
