// Package roster turns the files of DevLake, SortingHat and gitdm into steps of a decision, and
// replays those steps into users, teams, individuals and imported accounts. It does no I/O.
package roster

import (
	"net/url"
	"strings"
	"uuid"

	"github.com/whodid/whodid/internal/record"
)

// Connection is DevLake's name for one instance of a service.
type Connection struct {
	System record.System
	Name   string
}

// Roster is what the standing decisions add up to.
type Roster struct {
	Users       map[string]*record.RosterUser
	Teams       map[string]record.Team
	Accounts    map[string]*record.MappedAccount
	Individuals map[string]record.Grouping

	assigned map[uuid.UUID]*record.Step // the latest Assign of each account
	hosts    map[Connection]string
	// moved follows an imported account whose connection got its host only after the import.
	moved map[uuid.UUID]uuid.UUID
}

// Replay reads standing decisions, oldest first. Hosts are those of the collected sources.
func Replay(decisions []record.Decision, hosts map[Connection]string) *Roster {
	r := &Roster{
		Users: map[string]*record.RosterUser{}, Teams: map[string]record.Team{}, Accounts: map[string]*record.MappedAccount{},
		assigned: map[uuid.UUID]*record.Step{}, Individuals: replayIndividuals(decisions), hosts: hosts, moved: map[uuid.UUID]uuid.UUID{},
	}
	for _, decision := range decisions {
		for i := range decision.Steps {
			r.apply(&decision.Steps[i])
		}
	}
	return r
}

func (r *Roster) apply(step *record.Step) {
	switch {
	case step.Action == record.SetUser && step.User != nil:
		r.Users[step.User.ID] = step.User
	case step.Action == record.RetireUser:
		delete(r.Users, step.Value)
	case step.Action == record.SetTeam && step.Team != nil:
		r.Teams[step.Team.ID] = *step.Team
	case step.Action == record.RetireTeam:
		delete(r.Teams, step.Value)
	case step.Action == record.AddAccount && step.Mapped != nil:
		r.Accounts[step.Mapped.ID] = step.Mapped
		if guessed, known := keyOf(step.Mapped, nil), r.Key(step.Mapped); guessed != known {
			r.moved[guessed.UUID()] = known.UUID()
		}
	case step.Action == record.Assign && len(step.Left) == 1:
		r.assigned[r.follow(step.Left[0].Account)] = step
	}
}

func (r *Roster) follow(account uuid.UUID) uuid.UUID {
	if now, ok := r.moved[account]; ok {
		return now
	}
	return account
}

func (r *Roster) followAll(targets []record.Target) []record.Target {
	followed := make([]record.Target, len(targets))
	for i, target := range targets {
		target.Account = r.follow(target.Account)
		followed[i] = target
	}
	return followed
}

// Expand gives the decisions that were replayed as the resolver reads them: each standing Assign as
// a merge and a split, and no other step of the roster's.
func (r *Roster) Expand(decisions []record.Decision) []record.Decision {
	expanded := make([]record.Decision, len(decisions))
	for i, decision := range decisions {
		var steps []record.Step
		for j := range decision.Steps {
			steps = r.expand(steps, &decision.Steps[j])
		}
		decision.Steps = steps
		expanded[i] = decision
	}
	return expanded
}

func (r *Roster) expand(steps []record.Step, step *record.Step) []record.Step {
	switch step.Action {
	case record.SetUser, record.RetireUser, record.SetTeam, record.RetireTeam, record.AddAccount, record.SetIndividual, record.RetireIndividual:
		return steps
	case record.Assign:
		if len(step.Left) != 1 || r.assigned[r.follow(step.Left[0].Account)] != step {
			return steps
		}
		if len(step.Right) > 0 {
			steps = append(steps, record.Step{Action: record.Merge, Value: step.Value, Left: r.followAll(step.Left), Right: r.followAll(step.Right)})
		}
		if len(step.Apart) > 0 {
			steps = append(steps, record.Step{Action: record.Split, Left: r.followAll(step.Left), Right: r.followAll(step.Apart)})
		}
		return steps
	}
	return append(steps, *step)
}

// Key is the account that an imported id stands for.
func (r *Roster) Key(account *record.MappedAccount) record.AccountKey { return keyOf(account, r.hosts) }

func keyOf(account *record.MappedAccount, hosts map[Connection]string) record.AccountKey {
	if system, connection, key, ok := record.ParsePublicID(account.ID); ok {
		return record.AccountKey{System: system, Host: hostOf(Connection{system, connection}, account.AvatarURL, hosts), Key: key}
	}
	if isBareEmail(account.ID) {
		return record.Signature(account.FullName, account.ID)
	}
	for _, key := range []record.AccountKey{record.Signature(account.FullName, account.Email), record.Sender(account.FullName, account.Email)} {
		if key.PublicID("") == account.ID {
			return key
		}
	}
	return record.AccountKey{System: record.DevLake, Key: account.ID}
}

func isBareEmail(id string) bool { return strings.Contains(id, "@") && strings.Count(id, ":") < 2 }

// hostOf takes a connection for the public host only on evidence, since the same user id is someone
// else on each host. Until a source names its host, the connection stands in for it.
func hostOf(connection Connection, avatarURL string, hosts map[Connection]string) string {
	if avatar, err := url.Parse(avatarURL); connection.System == record.GitHub && err == nil && avatar.Host != "" {
		if strings.HasSuffix(avatar.Host, ".githubusercontent.com") {
			return record.GitHubHost
		}
		if host := hosts[connection]; host == "" || host == record.GitHubHost {
			return connection.Name
		}
	}
	if host := hosts[connection]; host != "" {
		return host
	}
	if public := record.PublicHost(connection.System); public != "" && connection.Name == "1" {
		return public
	}
	return connection.Name
}
