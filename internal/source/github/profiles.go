package github

import (
	"context"
	"errors"

	"github.com/whodid/whodid/internal/record"
)

const profileFields = `__typename id: databaseId node_id: id login name company location
  avatar_url: avatarUrl created_at: createdAt`

func profilesQuery(fields string) string {
	return `query($ids: [ID!]!) { nodes(ids: $ids) { ... on User { ` + fields + ` } } }`
}

func (c *collector) queueProfiles(users []string) {
	for _, user := range users {
		if c.authorized && !c.profiled[user] {
			c.profiled[user] = true
			c.state.Profiles = append(c.state.Profiles, user)
		}
	}
}

// readProfiles empties the queue while it holds at least so many users. A failure to read them
// is kept for the end, so that it does not stop the part that is being stored.
func (c *collector) readProfiles(ctx context.Context, least int) error {
	for c.authorized && c.profileErr == nil && len(c.state.Profiles) >= least {
		users := c.state.Profiles[:min(pageSize, len(c.state.Profiles))]
		var batch record.Batch
		if batch, c.profileErr = c.profiles(ctx, users); c.profileErr == nil {
			c.state.Profiles = c.state.Profiles[len(users):]
		}
		if err := c.emitWithState(batch); err != nil {
			return err
		}
	}
	return nil
}

func (c *collector) remainingProfiles(ctx context.Context) error {
	err := c.readProfiles(ctx, 1)
	if err == nil && c.emailsClosed.Load() {
		err = c.note("a token with the read:user scope would add the public addresses of profiles")
	}
	return errors.Join(err, c.profileErr)
}

// profiles reads users by node id, which unlike a login cannot pass to somebody else.
func (c *Client) profiles(ctx context.Context, users []string) (record.Batch, error) {
	var batch record.Batch
	var found map[string]actor
	var err error
	if !c.emailsClosed.Load() {
		found, err = c.nodes[actor](ctx, profilesQuery(profileFields+" email"), users)
		c.emailsClosed.Store(hasType(err, "INSUFFICIENT_SCOPES", "FORBIDDEN"))
	}
	if c.emailsClosed.Load() {
		found, err = c.nodes[actor](ctx, profilesQuery(profileFields), users)
	}
	for _, id := range users {
		user := found[id]
		if account, ok := c.living(&user); ok {
			batch.Accounts = append(batch.Accounts, account)
		}
	}
	return batch, err
}
