package store

import (
	"context"
	"maps"
	"slices"
	"time"
	"uuid"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/roster"
)

// replay returns the roster, and the standing decisions as the resolver reads them.
func (r Reader) replay(ctx context.Context, actions ...record.Action) (*roster.Roster, []record.Decision, error) {
	decisions, err := r.StandingDecisions(ctx, actions...)
	if err != nil {
		return nil, nil, err
	}
	hosts := map[roster.Connection]string{}
	var connection roster.Connection
	var host string
	err = r.each(ctx, []param{&connection.System, &connection.Name, &host}, func() { hosts[connection] = host },
		"SELECT DISTINCT kind, connection, host FROM source WHERE host <> ''")
	replayed := roster.Replay(decisions, hosts)
	return replayed, replayed.Expand(decisions), err
}

var rosterActions = []record.Action{record.SetUser, record.RetireUser, record.SetTeam, record.RetireTeam, record.AddAccount, record.Assign}

// Constraints returns the standing merges, splits and marks, those of mapping files included.
func (r Reader) Constraints(ctx context.Context) ([]record.Decision, error) {
	_, decisions, err := r.replay(ctx, record.Merge, record.Split, record.Mark, record.AddAccount, record.Assign)
	return decisions, err
}

// Teams returns a roster that has only the teams.
func (r Reader) Teams(ctx context.Context) (*roster.Roster, error) {
	teams, _, err := r.replay(ctx, record.SetTeam, record.RetireTeam)
	return teams, err
}

// History returns what the standing imports from SortingHat and gitdm have said.
func (r Reader) History(ctx context.Context) (*roster.History, error) {
	decisions, err := r.StandingDecisions(ctx, record.SetIndividual, record.RetireIndividual, record.Declare, record.Enroll, record.Exclude)
	return roster.NewHistory(decisions), err
}

// Directory returns the roster with all accounts and people.
func (r Reader) Directory(ctx context.Context) (*roster.Directory, error) {
	replayed, _, err := r.replay(ctx, rosterActions...)
	if err != nil {
		return nil, err
	}
	people := map[int64]*roster.Person{}
	var id int64
	var p roster.Person
	err = r.each(ctx, []param{&id, &p.UserID, &p.Name, &p.Email}, func() { people[id] = new(p) }, "SELECT id, user_id, name, email FROM person")
	if err != nil {
		return nil, err
	}
	var accounts []*roster.Account
	var a roster.Account
	var uuidText, linked string
	var created time.Time
	fields := []param{&a.ID, &a.Email, &a.FullName, &a.UserName, &a.AvatarURL, &a.Organization, unixTime{&created}, &uuidText, &a.System, &a.Kind, &id, &linked}
	err = r.each(ctx, fields, func() {
		if a.UUID, a.Person, a.CreatedDate = uuid.MustParse(uuidText), people[id], ""; !created.IsZero() {
			a.CreatedDate = created.Format(time.DateOnly)
		}
		a.Linked, _ = uuid.Parse(linked) // zero if it has no link
		accounts = append(accounts, new(a))
	}, `SELECT a.public_id, a.email, a.name, CASE WHEN a.system IN ('git', 'mail', 'jira') OR s.login = '' THEN a.name ELSE s.login END,
			a.avatar_url, a.organization, a.created_at, a.uuid, a.system, s.kind, COALESCE(s.person_id, 0), COALESCE(b.uuid, '')
		FROM standing s JOIN account a ON a.id = s.id LEFT JOIN account b ON b.id = s.linked_id`)
	return roster.NewDirectory(replayed, accounts), err
}

func (l *loadedFacts) loadDecisions(ctx context.Context, tx *Tx) (err error) {
	l.roster, l.Decisions, err = tx.replay(ctx, slices.Concat(linkActions, rosterActions, []record.Action{record.SetIndividual, record.RetireIndividual})...)
	if err == nil {
		l.Groupings = slices.Collect(maps.Values(l.roster.Individuals))
	}
	return err
}

// loadRoster makes the accounts and teams agree with the decisions.
func (l *loadedFacts) loadRoster(ctx context.Context, tx *Tx) error {
	if err := tx.keepAccounts(ctx, importedProfiles(l.roster)); err != nil {
		return err
	}
	return tx.saveTeams(ctx, l.roster)
}

func (l *loadedFacts) loadRosterTies(context.Context, *Tx) error {
	for i := range l.Accounts {
		if key := l.Accounts[i].Key; key.System == record.Roster && l.roster.Users[key.Key] != nil {
			l.Ties = append(l.Ties, l.roster.Users[key.Key].Ties(record.Index(i))...)
		}
	}
	return nil
}

// saveTeams numbers rows by a hash of their key, so that a new row disturbs no other.
func (tx *Tx) saveTeams(ctx context.Context, r *roster.Roster) error {
	err := tx.sync(ctx, "team", "team_id, name, alias, parent_id, sorting_index", rowsOf(r.TeamRows(), func(r *row, t *record.Team) {
		r.int(record.Number(t.ID)).text(t.ID).text(t.Name).text(t.Alias).text(t.Parent).int(t.SortingIndex)
	}))
	if err != nil {
		return err
	}
	var members [][2]string
	for id, user := range r.Users {
		for _, team := range r.TeamsOf(user) {
			members = append(members, [2]string{team, id})
		}
	}
	return tx.sync(ctx, "team_member", "team_id, user_id", rowsOf(members, func(r *row, m *[2]string) {
		r.int(record.Number(m[0] + "\x00" + m[1])).text(m[0]).text(m[1])
	}))
}
