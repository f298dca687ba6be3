package automation_test

import (
	"strings"
	"testing"

	"github.com/whodid/whodid/internal/automation"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/testenv"
)

func load(t *testing.T, userRules string) *automation.Rules {
	t.Helper()
	rules, err := automation.Load(userRules)
	testenv.Must(t, err)
	return rules
}

func TestIsAutomationEmail(t *testing.T) {
	rules := load(t, "")
	for want, addresses := range map[bool][]string{
		true: {
			"jira+amqnet@apache.org", "notifications@github.com", "x[bot]@users.noreply.github.com", " NoReply@example.org ", "no-reply@kiln.example",
			"bugzilla-daemon@kiln.example", "MAILER-DAEMON@kiln.example", "project_9_bot_ab12@noreply.gitlab.com", "noreply@anthropic.com",
		},
		false: {
			"12345+alice@users.noreply.github.com", "jirasmith@example.org", "alice@github.com", "123-bob@users.noreply.gitlab.com",
			"bob@noreply.codeberg.org", "talbot@kiln.example", "git@mira.example", "root@localhost", "", " ",
		},
	} {
		for _, address := range addresses {
			if rules.IsAutomationEmail(address) != want {
				t.Errorf("IsAutomationEmail(%q) is not %v", address, want)
			}
		}
	}
}

func TestTheLastMatchingLineWins(t *testing.T) {
	rules := load(t, "\uFEFF# ours\r\n\r\nBot\tEmail  *@CI.kiln.example\r\nhuman email mira@ci.*\r\nagent name kiln * helper*\nhuman email noreply@fern.example")
	for address, want := range map[string]bool{"a@ci.kiln.example": true, "mira@ci.kiln.example": false, "noreply@fern.example": false, "noreply@moss.example": true} {
		if rules.IsAutomationEmail(address) != want {
			t.Errorf("IsAutomationEmail(%q) is not %v", address, want)
		}
	}
	if rule := rules.Match(automation.Name, "Kiln Code Helper 2"); rule == nil || rule.Kind != record.Agent {
		t.Errorf("matched %v", rule)
	}
	if rule := rules.Match(automation.Name, "Kiln Helper"); rule != nil {
		t.Errorf("one space matched two, by %v", rule)
	}
}

func TestABadLineIsNamed(t *testing.T) {
	for line, want := range map[string]string{
		"robot email a@b": `line 2: unknown kind "robot"`,
		"bot mail a@b":    `line 2: unknown field "mail"`,
		"bot email":       "needs a pattern",
		"bot name **":     "needs a pattern",
		"bot name \xff":   "not UTF-8",
	} {
		if _, err := automation.Load("# ours\n" + line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", line, err, want)
		}
	}
}
