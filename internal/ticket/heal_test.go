package ticket_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/whodid/whodid"
	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/testenv"
)

// underOlderRules is the project as a release would have stored it that knew no notifications and no quotes.
func underOlderRules(t *testing.T, location string) *world {
	forge, tracker, list := kiln(t)
	for i := range list.Activities {
		mail := &list.Activities[i]
		mail.Mail.Derived = record.MailDerived{Class: record.Discuss, ClassRule: "old", CleanText: mail.Body, CleanRule: "old"}
		mail.Roles = mail.Roles[:1]
		mail.Roles[0].Name = record.Author
	}
	return openWorld(t, location).collect(forge, tracker, list)
}

func TestAnUpgradeHealsByItselfAndOnce(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		want := openKiln(t, newDB()).publicRows()
		w := underOlderRules(t, newDB())
		openWorld(t, w.location).expect("SELECT DISTINCT msg_class FROM email_message", "discuss")
		w.tamper("UPDATE heal_ledger SET version = 'old'")
		equal(t, openWorld(t, w.location).publicRows(), want)
		equal(t, w.broken(), nil)
	})
}

func TestHealRedoesWhatItIsAskedTo(t *testing.T) {
	w := underOlderRules(t, testenv.SQLite(t))
	_, err := w.Heal(t.Context(), "quotes")
	testenv.Must(t, err)
	w.expect("SELECT trim(msg_text_clean, char(10)), msg_text LIKE '%> Glaze%' FROM messages WHERE node_id = 'r1'", "Me too.|1")
	w.expect("SELECT count(*) FROM issues", "2")
	_, err = w.Heal(t.Context(), "tickets")
	testenv.Must(t, err)
	w.expect("SELECT count(*) FROM issues", "3")
	if _, err = w.Heal(t.Context(), "people"); !errors.Is(err, whodid.ErrInvalid) {
		t.Errorf("got %v", err)
	}
}

func TestHealRepairsAnyDerivedValueOfAMail(t *testing.T) {
	damages := []string{
		"UPDATE mail SET clean_text = NULL", "DELETE FROM role WHERE name = 'reporter' AND fact_id IN (SELECT id FROM mail)",
		"UPDATE role SET name = 'author' WHERE name = 'relayer'", "UPDATE role SET occurred_at = 7 WHERE name = 'relayer'",
		"INSERT INTO role SELECT id, 'merger', sender, 7, 0 FROM mail",
		"UPDATE role SET account_id = (SELECT min(id) FROM account) WHERE name = 'reporter' AND fact_id IN (SELECT id FROM mail)",
	}
	for column := range strings.FieldsSeq(`platform_msg_id fullness thread_root has_patch class class_source class_rule notice_key
		notice_action notice_title notice_host notice_comment_id notice_actor mirror_node_id mirror_repo mirror_kind mirror_number
		mirror_url mirror_login clean_rule clean_text`) {
		damages = append(damages, "UPDATE mail SET "+column+" = '1'")
	}
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		w := openKiln(t, newDB())
		want := testenv.Snapshot(t, w, "mail", "role")
		for _, damage := range damages {
			w.tamper(damage)
			_, err := w.Heal(t.Context(), "tickets")
			testenv.Must(t, err)
			if !slices.Equal(testenv.Snapshot(t, w, "mail", "role"), want) {
				t.Fatalf("not repaired: %s", damage)
			}
		}
	})
}

func TestHealLeavesSoundMailUnwritten(t *testing.T) {
	w := openKiln(t, testenv.SQLite(t))
	w.tamper("CREATE TRIGGER untouched BEFORE DELETE ON mail BEGIN SELECT RAISE(ABORT, 'written again'); END")
	_, err := w.Heal(t.Context(), "tickets")
	testenv.Must(t, err)
}

func TestHealingPeopleKeepsAnAccountKnownOnlyFromEvidence(t *testing.T) {
	forge := kilnOnGitHub()
	forge.Evidence = []record.Evidence{{
		Type: record.Attribution, Account: record.AccountKey{System: record.GitHub, Host: record.GitHubHost, Key: "9"}, Value: "eve@fern.example",
	}}
	w := openWorld(t, testenv.SQLite(t)).collect(forge)
	want := w.publicRows()
	_, err := w.Heal(t.Context(), "identities")
	testenv.Must(t, err)
	equal(t, w.publicRows(), want)
}

func TestAnInterruptedHealResumes(t *testing.T) {
	const mails = 2100
	list := newFeed(record.Mail, "")
	for i := range mails {
		list.Activities = append(list.Activities, letter(fmt.Sprint(i), "dov@fern.example", "Hello", at(i), "", "Hello"))
	}
	w := openWorld(t, testenv.SQLite(t)).collect(list)
	w.tamper(`UPDATE mail SET clean_rule = 'old';
		CREATE TRIGGER outage BEFORE UPDATE ON mail WHEN old.message_id = '2050' BEGIN SELECT RAISE(ABORT, 'disk full'); END`)
	if _, err := w.Heal(t.Context(), "quotes"); err == nil {
		t.Fatal("the failure was swallowed")
	}
	const stale = "SELECT count(*) FROM messages WHERE msg_text_clean_rule = 'old'"
	w.expect(stale, "100")
	w.tamper("DROP TRIGGER outage; UPDATE mail SET clean_rule = 'old' WHERE message_id = '0'")
	openWorld(t, w.location).expect(stale, "1")
}
