package github

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/whodid/whodid/internal/record"
)

// draft gathers the records of one page.
type draft struct {
	record.Batch
	host  string
	seen  map[record.AccountKey]bool
	users []string // node ids of those who may have a profile
}

func (c *Client) newDraft() *draft {
	return &draft{host: c.host, seen: map[record.AccountKey]bool{}}
}

func (d *draft) add(activity record.Activity) { d.Activities = append(d.Activities, activity) }

// role records a part that somebody must have played, so that a null actor is a deleted user.
func (d *draft) role(name record.RoleName, who *actor, at time.Time) record.Role {
	account := who.account(d.host)
	if key := account.Key; !key.IsZero() && !key.IsDeleted() && !d.seen[key] {
		d.seen[key] = true
		d.Accounts = append(d.Accounts, account)
		if account.Type == "User" && account.NodeID != "" {
			d.users = append(d.users, account.NodeID)
		}
	}
	return record.Role{Name: name, Account: account.Key, At: at}
}

// known records who ran something. A null actor may have been deleted, or may never have been named.
func (d *draft) known(name record.RoleName, who *actor, at time.Time) record.Role {
	if who == nil {
		return record.Role{Name: name, Unnamed: true}
	}
	return d.role(name, who, at)
}

// optional records a role for each actor that GitHub names, and none for a null one.
func (d *draft) optional(name record.RoleName, at time.Time, actors ...*actor) []record.Role {
	var roles []record.Role
	for _, who := range actors {
		if who != nil {
			roles = append(roles, d.role(name, who, at))
		}
	}
	return roles
}

// store emits a draft along with the state, which must cover no more than the draft completes.
func (c *collector) store(ctx context.Context, d *draft) error {
	c.queueProfiles(d.users)
	if err := c.emitWithState(d.Batch); err != nil {
		return err
	}
	return c.readProfiles(ctx, pageSize)
}

// capped adds a note that every later run repeats, since none of them will fill the gap.
func (c *collector) capped(d *draft, what string) {
	note := "history capped: GitHub " + what
	if !slices.Contains(c.state.Capped, note) {
		c.state.Capped, d.Notes = append(c.state.Capped, note), append(d.Notes, note)
	}
}

func (c *collector) emitWithState(batch record.Batch) error {
	cursor, err := json.Marshal(c.state)
	if err != nil {
		return err
	}
	batch.Cursor = string(cursor)
	return c.emit(batch)
}
