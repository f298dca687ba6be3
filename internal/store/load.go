package store

import (
	"context"
	"slices"
	"time"
	"uuid"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/roster"
)

// loadedFacts is the resolver's input, with the private ids behind its indexes.
type loadedFacts struct {
	record.Facts
	ids     []int64         // by account index
	indexes []record.Index  // by private id; Nobody for an account that is left out
	sources map[int64]int32 // by private id; a disabled source is left out
	roster  *roster.Roster

	at            progress // that they were loaded at
	publicIDs     []string // by account index
	contributions []contribution
}

// contribution says that an account was active in a source, and how much it wrote there.
type contribution struct {
	account          int64
	source, authored int32
}

func (l *loadedFacts) index(id int64) record.Index {
	if id <= 0 || id >= int64(len(l.indexes)) {
		return record.Nobody
	}
	return l.indexes[id]
}

// id returns the private id of an index, or 0 for Nobody.
func (l *loadedFacts) id(index record.Index) int64 {
	if index == record.Nobody {
		return 0
	}
	return l.ids[index]
}

// linkActions change the resolver's input only in its Decisions.
var linkActions = []record.Action{record.Merge, record.Split, record.Mark, record.Exclude}

// currentFacts spares a curator's decision the loading, if this process has resolved the same facts before.
func (tx *Tx) currentFacts(ctx context.Context, current progress) (*loadedFacts, error) {
	l := tx.cache.facts.Swap(nil)
	if l == nil || l.at.changes != current.changes {
		return tx.loadFacts(ctx, current)
	}
	actions, err := tx.column[string](ctx, `
		SELECT DISTINCT s.action FROM decision d CROSS JOIN step s WHERE d.number > $1 AND s.decision = COALESCE(d.undoes, d.number)`, l.at.decision)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(actions, func(action string) bool { return !slices.Contains(linkActions, record.Action(action)) }) {
		return tx.loadFacts(ctx, current)
	}
	l.at = current
	return l, l.loadDecisions(ctx, tx)
}

func (tx *Tx) loadFacts(ctx context.Context, at progress) (*loadedFacts, error) {
	l := &loadedFacts{at: at, sources: map[int64]int32{}}
	for _, load := range []func(context.Context, *Tx) error{
		l.loadDecisions, l.loadRoster, l.loadSources, l.loadAccounts, l.loadSightings, l.loadTies, l.loadRosterTies, l.loadResolutions,
	} {
		if err := load(ctx, tx); err != nil {
			return nil, err
		}
	}
	return l, nil
}

func (l *loadedFacts) loadSources(ctx context.Context, tx *Tx) error {
	sources, err := tx.Sources(ctx)
	if err != nil {
		return err
	}
	for _, s := range sources {
		if s.Enabled {
			l.sources[s.ID] = int32(len(l.Sources))
			l.Sources = append(l.Sources, record.Origin{Kind: s.Kind, Location: s.Location, Host: s.Host, Project: s.Project})
		}
	}
	var source int64
	var line record.Line
	return tx.each(ctx, []param{&source, &line.Ref, &line.Text}, func() {
		if at, enabled := l.sources[source]; enabled {
			l.Sources[at].Mailmap = append(l.Sources[at].Mailmap, record.Line{Ref: unescape(line.Ref), Text: unescape(line.Text)})
		}
	}, "SELECT source_id, ref, value FROM evidence WHERE type = $1 AND withdrawn = 0 ORDER BY detail, ref", string(record.MailmapLine))
}

// loadAccounts keeps the accounts that an enabled source has seen, that an import wants, or that
// the noreply address of such an account names.
func (l *loadedFacts) loadAccounts(ctx context.Context, tx *Tx) error {
	end, err := tx.nextID(ctx, "account")
	if err != nil {
		return err
	}
	accounts, live, noreply := make([]record.Summary, end), make([]bool, end), make([]int64, end)
	publicIDs := make([]string, end)
	var id, owner, kept int64
	var uuidText []byte
	var publicID, system, host, key, name, email string
	var a record.Summary
	err = tx.scan(ctx, []param{&id, &uuidText, &publicID, &system, &host, &key, &name, &email, &a.Login, &a.Type, &a.CreatedAt, &owner, &kept}, func() {
		a.ID, a.Key, a.Name, a.Email = uuid.MustParse(string(uuidText)), storedKey(system, host, key, name, email), name, email
		if a.Key.IsSignature() {
			a.Name, a.Email = a.Key.NameAndEmail()
		}
		accounts[id], publicIDs[id], live[id], noreply[id] = a, publicID, kept == 1, owner
	}, "SELECT id, uuid, public_id, system, host, key, name, email, login, type, created_at, COALESCE(noreply_id, 0), kept FROM account")
	if err != nil {
		return err
	}
	var stored storedTally
	err = tx.scan(ctx, stored.fields(), func() {
		source, enabled := l.sources[stored.other]
		if !enabled {
			return
		}
		account := &accounts[stored.account]
		if len(account.Sources) == 0 {
			account.Tally = stored.decode()
		} else {
			account.Add(stored.decode())
		}
		account.Sources, live[stored.account] = append(account.Sources, source), true
		if stored.totals.Activities > 0 {
			l.contributions = append(l.contributions, contribution{stored.account, source, stored.totals.Authored})
		}
	}, "SELECT "+tallyColumns+" FROM tally")
	for id, owner := range noreply {
		live[owner] = owner != 0 && (live[owner] || live[id])
	}
	l.Accounts, l.publicIDs, l.indexes = accounts[:0], publicIDs[:0], slices.Repeat([]record.Index{record.Nobody}, int(end))
	for id := range accounts {
		if live[id] {
			l.indexes[id] = record.Index(len(l.Accounts))
			l.Accounts, l.publicIDs, l.ids = append(l.Accounts, accounts[id]), append(l.publicIDs, publicIDs[id]), append(l.ids, int64(id))
		}
	}
	return err
}

func (l *loadedFacts) loadSightings(ctx context.Context, tx *Tx) error {
	var id int64
	var s record.Sighting
	return tx.scan(ctx, []param{&id, (*string)(&s.Field), &s.Value, &s.First, &s.Last}, func() {
		if at := l.index(id); at != record.Nobody {
			l.Accounts[at].Sightings = append(l.Accounts[at].Sightings, s)
		}
	}, "SELECT account_id, field, value, first_seen, last_seen FROM sighting WHERE field IN ('name', 'email', 'login')")
}

func (l *loadedFacts) loadTies(ctx context.Context, tx *Tx) error {
	var account, other int64
	var value string
	var t record.Tie
	add := func() {
		t.Account, t.Other, t.Value = l.index(account), l.index(other), unescape(value)
		if (account == 0 || t.Account != record.Nobody) && (other == 0 || t.Other != record.Nobody) {
			l.Ties = append(l.Ties, t)
		}
	}
	fields := []param{(*string)(&t.Type), &account, &other, &value, &t.Detail, &t.Count, &t.Ref, &t.At}
	err := tx.scan(ctx, fields, add, `
		SELECT type, account_id, other_id, value, detail, count(DISTINCT ref), min(ref), max(seen_at) FROM evidence
		WHERE withdrawn = 0 AND type <> $1 AND source_id NOT IN (SELECT id FROM source WHERE disabled = 1)
		GROUP BY type, account_id, other_id, value, detail`, string(record.MailmapLine))
	if err != nil {
		return err
	}
	var rest int // growing so long a slice in steps would leave as much again in garbage
	if err := tx.one(ctx, []param{&rest}, "SELECT (SELECT count(*) FROM committer_tally) + (SELECT count(*) FROM ticket_tie)"); err != nil {
		return err
	}
	l.Ties, t, value = slices.Grow(l.Ties, rest), record.Tie{Type: record.CommittedBy}, ""
	if err := tx.scan(ctx, []param{&account, &other, &t.Count, &t.Ref}, add, "SELECT "+committerColumns+" FROM committer_tally"); err != nil {
		return err
	}
	return tx.scan(ctx, fields[:7], add, "SELECT type, account_id, other_id, key, detail, records, ref FROM ticket_tie")
}

func (l *loadedFacts) loadResolutions(ctx context.Context, tx *Tx) error {
	var r record.Resolution
	var at string
	return tx.each(ctx, []param{&r.Email, &r.Login, &r.Source, &at}, func() {
		parsed, _ := time.Parse(time.RFC3339, at)
		r.At = unix(parsed)
		l.Resolutions = append(l.Resolutions, r)
	}, "SELECT email, login, source, resolved_at FROM email_resolution WHERE email IN (SELECT address FROM account)")
}
