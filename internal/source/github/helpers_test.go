package github_test

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/forge"
	"github.com/whodid/whodid/internal/source/github"
	fake "github.com/whodid/whodid/internal/source/github/githubtest"
	"github.com/whodid/whodid/internal/testenv"
)

// sink keeps what a collector emits.
type sink struct {
	host       string
	activities map[string]record.Activity
	accounts   map[string]record.Account
	cursor     string
	notes      []string
}

func newSink(host string) *sink {
	return &sink{host: host, activities: map[string]record.Activity{}, accounts: map[string]record.Account{}}
}

func (s *sink) emit(batch record.Batch) error {
	for _, activity := range batch.Activities {
		s.activities[activity.Ref] = activity
	}
	for _, account := range batch.Accounts {
		known := s.accounts[account.Key.Key]
		account.Name, account.Email = cmp.Or(account.Name, known.Name), cmp.Or(account.Email, known.Email)
		s.accounts[account.Key.Key] = account
	}
	s.cursor, s.notes = cmp.Or(batch.Cursor, s.cursor), append(s.notes, batch.Notes...)
	return nil
}

func (s *sink) parents(context.Context, string, []int64) (map[int64]string, error) {
	refs := map[int64]string{}
	for ref, activity := range s.activities {
		if activity.Issue != nil {
			refs[activity.Issue.Number] = ref
		} else if activity.Pull != nil {
			refs[activity.Pull.Number] = ref
		}
	}
	return refs, nil
}

func client(host string) *github.Client { return github.New(forge.Site{Scheme: "http", Host: host}) }

func (s *sink) run(ctx context.Context, cursor string) error {
	s.notes = nil
	repo := forge.Repository{Path: "kiln/glaze", Cursor: s.cursor, Parents: s.parents}
	return client(s.host).Collector(repo).Collect(ctx, cursor, s.emit)
}

func (s *sink) collect(t *testing.T) *sink {
	t.Helper()
	testenv.Must(t, s.run(t.Context(), s.cursor))
	return s
}

// get finds an activity by a ref without its prefix and host, such as "Issue:1".
func (s *sink) get(short string) record.Activity {
	entity, id, _ := strings.Cut(short, ":")
	return s.activities["github:Github"+entity+":"+s.host+":"+id]
}

func (s *sink) wantRoles(t *testing.T, short, want string) {
	t.Helper()
	var roles []string
	for _, role := range s.get(short).Roles {
		if !role.Account.IsZero() {
			roles = append(roles, fmt.Sprint(role.Name, "=", role.Account.Key))
		}
	}
	if got := strings.Join(roles, " "); got != want || s.get(short).Ref == "" {
		t.Errorf("%s (%q) has the roles %q, want %q", short, s.get(short).Ref, got, want)
	}
}

func (s *sink) count(kind record.ActivityKind) (n int) {
	for _, activity := range s.activities {
		if activity.Kind == kind {
			n++
		}
	}
	return n
}

func (s *sink) wantNote(t *testing.T, text string) {
	t.Helper()
	if !slices.ContainsFunc(s.notes, func(note string) bool { return strings.Contains(note, text) }) {
		t.Errorf("no note says %q: %q", text, s.notes)
	}
}

func start(t *testing.T, users []*fake.User, repos ...*fake.Repo) *fake.Server {
	server := fake.Start(t, users, repos...)
	t.Setenv(server.TokenVariable(), fake.Token)
	return server
}

func user(id int64, login string) *fake.User {
	return &fake.User{ID: id, Login: login, Name: "Name of " + login}
}
