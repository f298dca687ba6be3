package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/whodid/whodid/internal/record"
)

// fact is an activity on its way into the database.
type fact struct {
	*record.Activity
	id      int64
	ref     string // as stored
	counted bool
	sender  int64  // of a mail
	roles   []role // in the order of their primary key
}

type role struct {
	name    record.RoleName
	account int64
	at      int64
	zone    record.Zone
}

// detail is a table that holds what is particular to one kind of activity. Its key `id` is the
// fact's, and comes first in each row. fill adds nothing for a fact of another kind.
type detail struct {
	table, columns string
	fill           func(*row, *fact)
}

var details = []detail{issueDetail, pullDetail, commentDetail, runDetail, mailDetail}

// storedRef keeps a ref short enough for PostgreSQL's index, and distinct if it is not text.
func storedRef(ref string) string {
	const longest = 512
	if ref = escape(ref); len(ref) > longest {
		return fmt.Sprintf("%s...%x", record.Text(ref[:longest/2]), sha256.Sum256([]byte(ref)))
	}
	return ref
}

func storedRefs(refs []string) []string {
	stored := make([]string, len(refs))
	for i, ref := range refs {
		stored[i] = storedRef(ref)
	}
	return stored
}

// holding is what the database has under a ref.
type holding struct {
	elsewhere          bool  // in another source
	id, updated        int64 // in this source
	created, fullness  int64 // of a mail
	counted, withdrawn bool
}

func (b *batchWrite) putActivities(ctx context.Context, batch *record.Batch) error {
	if len(batch.Activities) == 0 && !batch.Complete {
		return nil
	}
	next, err := b.tx.nextID(ctx, "fact")
	if err != nil {
		return err
	}
	b.firstNew = cmp.Or(b.firstNew, next)
	facts := b.distinctFacts(batch.Activities)
	held, err := b.holdings(ctx, facts, next == b.added+1)
	if err != nil {
		return err
	}
	var edited, outdated []fact
	var revived []int64
	var contested []string // refs whose counted row may change
	var shared []string    // issues and comments that another source has too
	added := facts[:0]
	for _, f := range facts {
		h := held[f.ref]
		if h.id == 0 {
			f.id, f.counted = next, !h.elsewhere
			next, b.added = next+1, b.added+1
			added = append(added, f)
			b.tallies.add(b.source.ID, &f)
		} else if f.id, f.counted = h.id, h.counted; b.healing || f.replaces(h) {
			edited = append(edited, f)
		} else if f.Issue != nil || f.Comment != nil {
			outdated = append(outdated, f)
		}
		if h.id != 0 && h.id < b.firstNew {
			b.givenAgain[h.id] = true
		}
		if h.elsewhere && (f.Issue != nil || f.Comment != nil) {
			shared = append(shared, f.ref)
		}
		if h.withdrawn {
			revived = append(revived, h.id)
		}
		if h.withdrawn || h.elsewhere && (h.id == 0 || unix(f.UpdatedAt) > h.updated) {
			contested = append(contested, f.ref)
		}
	}
	if err := byRef(ctx, b.tx.recallAuthors, shared); err != nil {
		return err
	}
	if err := b.clearEdited(ctx, edited); err != nil {
		return err
	}
	if err := b.insertFacts(ctx, append(added, edited...)); err != nil {
		return err
	}
	if err := b.tx.keepAuthors(ctx, outdated); err != nil {
		return err
	}
	if err := b.revive(ctx, revived); err != nil {
		return err
	}
	if err := byRef(ctx, b.tx.lendAuthors, shared); err != nil {
		return err
	}
	return byRef(ctx, b.tx.settle, contested)
}

// replaces reports whether the fact takes the place of what its source gave before.
func (f *fact) replaces(h holding) bool {
	if f.Mail != nil {
		return f.outranksCopy(h.created, h.fullness)
	}
	return f.Kind != record.Commit && unix(f.UpdatedAt) >= h.updated
}

// distinctFacts keeps the latest version of each activity.
func (b *batchWrite) distinctFacts(activities []record.Activity) []fact {
	facts := make([]fact, 0, len(activities))
	positions := make(map[string]int, len(activities))
	for i := range activities {
		f := fact{Activity: &activities[i], ref: storedRef(activities[i].Ref)}
		f.roles = make([]role, 0, len(f.Roles))
		for _, r := range f.Roles {
			if !r.Account.IsZero() {
				f.roles = append(f.roles, role{r.Name, b.accounts[r.Account], cmp.Or(unix(r.At), unix(f.At)), r.Zone})
			}
		}
		f.sortRoles()
		if f.Mail != nil {
			f.sender = b.accounts[f.Mail.Sender]
		}
		if at, repeated := positions[f.ref]; !repeated {
			positions[f.ref] = len(facts)
			facts = append(facts, f)
		} else if old := &facts[at]; f.replaces(holding{updated: unix(old.UpdatedAt), created: unix(old.At), fullness: old.fullness()}) {
			b.keepDeletedUsers(&f, old.roles)
			facts[at] = f
		} else {
			b.keepDeletedUsers(old, f.roles)
		}
	}
	return facts
}

// sortRoles also drops repeats, keeping the earliest.
func (f *fact) sortRoles() {
	slices.SortFunc(f.roles, func(a, b role) int {
		if a.name != b.name {
			return cmp.Compare(a.name, b.name)
		}
		return cmp.Or(cmp.Compare(a.account, b.account), cmp.Compare(a.at, b.at))
	})
	f.roles = slices.CompactFunc(f.roles, func(a, b role) bool { return a.account == b.account && a.name == b.name })
}

// holdings looks up the refs of facts. A run gives no commit twice, so commits need no look-up
// while all that the database holds is this run's own.
func (b *batchWrite) holdings(ctx context.Context, facts []fact, allOwn bool) (map[string]holding, error) {
	refs := []string{}
	for i := range facts {
		if !allOwn || facts[i].Kind != record.Commit {
			refs = append(refs, facts[i].ref)
		}
	}
	held := map[string]holding{}
	var ref string
	var source int64
	var h holding
	err := b.tx.each(ctx, []param{&ref, &source, &h.id, &h.updated, &h.counted, &h.withdrawn, &h.created, &h.fullness}, func() {
		if source == b.source.ID {
			h.elsewhere = held[ref].elsewhere
		} else {
			h = held[ref]
			h.elsewhere = true
		}
		held[ref] = h
	}, `SELECT ref, source_id, id, updated_at, counted, withdrawn, created_at,
		COALESCE((SELECT fullness FROM mail WHERE mail.id = fact.id), 0) FROM fact WHERE ref = ANY($1)`, refs)
	return held, err
}

// clearEdited removes the stored versions of edited facts. Where the roles differ, their accounts
// must be counted again.
func (b *batchWrite) clearEdited(ctx context.Context, edited []fact) error {
	if len(edited) == 0 {
		return nil
	}
	ids := make([]int64, len(edited))
	for i := range edited {
		ids[i] = edited[i].id
	}
	stored := map[int64][]role{}
	var only filter
	only.require("f.id = ANY(" + only.bind(ids) + ")")
	err := b.tx.eachFact(ctx, only, func(_ int64, f *fact) { stored[f.id] = slices.Clone(f.roles) })
	if err != nil {
		return err
	}
	stale := map[int64]bool{}
	for i := range edited {
		f := &edited[i]
		b.keepDeletedUsers(f, stored[f.id])
		f.keepRunActors(stored[f.id])
		if !slices.Equal(f.roles, stored[f.id]) {
			for _, r := range slices.Concat(f.roles, stored[f.id]) {
				stale[r.account] = true
			}
		}
	}
	if len(stale) > 0 {
		b.changed = true
		if _, err := b.tx.exec(ctx, "UPDATE account SET stale = 1 WHERE id = ANY($1)", sortedKeys(stale)); err != nil {
			return err
		}
	}
	return b.tx.deleteFacts(ctx, ids)
}

// keepDeletedUsers puts back the accounts of a role that the service now gives to a deleted user.
func (b *batchWrite) keepDeletedUsers(f *fact, stored []role) {
	for _, given := range f.Roles {
		if !given.Account.IsDeleted() && !given.Unnamed {
			continue
		}
		deleted := b.accounts[given.Account]
		for _, old := range stored {
			fills := func(r role) bool {
				return r.name == old.name && (r.account == old.account || old.isAuthor() && r.account != deleted)
			}
			if old.name == given.Name && old.account != deleted && !slices.ContainsFunc(f.roles, fills) {
				f.roles = slices.DeleteFunc(f.roles, func(r role) bool { return r.name == old.name && r.account == deleted })
				f.roles = append(f.roles, old)
			}
		}
		f.sortRoles()
	}
}

func (b *batchWrite) insertFacts(ctx context.Context, facts []fact) error {
	err := b.tx.insert(ctx, "fact", "id, source_id, counted, kind, ref, created_at, updated_at, title, url, body",
		rowsOf(facts, func(r *row, f *fact) {
			r.int(f.id).int(b.source.ID).flag(f.counted).text(string(f.Kind)).text(f.ref).time(f.At).time(f.UpdatedAt).
				text(f.Title).text(f.URL).text(f.Body)
		}))
	if err != nil {
		return err
	}
	for _, d := range details {
		if err := b.tx.insert(ctx, d.table, "id, "+d.columns, rowsOf(facts, d.fill)); err != nil {
			return err
		}
	}
	return b.tx.insert(ctx, "role", "fact_id, name, account_id, occurred_at, zone", func(yield func(*row) bool) {
		r := &row{}
		for i := range facts {
			for _, role := range facts[i].roles {
				r.values = r.values[:0]
				if r.int(facts[i].id).text(string(role.name)).int(role.account).int(role.at); role.zone.Known {
					r.int(int64(role.zone.Minutes))
				} else {
					r.add(value{})
				}
				if !yield(r) {
					return
				}
			}
		}
	})
}

func (tx *Tx) deleteFacts(ctx context.Context, ids []int64) error {
	statements := []string{"DELETE FROM fact WHERE id = ANY($1)", "DELETE FROM role WHERE fact_id = ANY($1)"}
	for _, d := range details {
		statements = append(statements, "DELETE FROM "+d.table+" WHERE id = ANY($1)")
	}
	return tx.execAll(ctx, statements, ids)
}

// execAll runs statements that take the same parameters.
func (tx *Tx) execAll(ctx context.Context, statements []string, args ...param) error {
	for _, statement := range statements {
		if _, err := tx.exec(ctx, statement, args...); err != nil {
			return err
		}
	}
	return nil
}
