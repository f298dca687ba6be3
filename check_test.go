package whodid

import (
	"slices"
	"strings"
	"testing"

	"github.com/whodid/whodid/internal/testenv"
)

func TestEachCheckCanFail(t *testing.T) {
	repo := testenv.Repository(t,
		testenv.Commit{Author: "Mira Holt <mira@kiln.example>"},
		testenv.Commit{Author: "M. Holt <mira@kiln.example>"},
		testenv.Commit{Author: "Dev Anand <dev@anand.example>"},
		testenv.Commit{Author: "glaze[bot] <glaze@kiln.example>"})
	const mira = "(SELECT id FROM account WHERE name = 'Mira Holt')"
	const dev = "(SELECT id FROM account WHERE name = 'Dev Anand')"
	damages := map[string]struct{ statement, offender string }{
		"automation": {"UPDATE standing SET cntrb_id = 'x' WHERE kind = 'bot'", "git:Signature:"},
		"anchor":     {"UPDATE person SET cntrb_id = 'x' WHERE id = " + dev, "git:Signature:"},
		"link":       {"UPDATE standing SET linked_id = id WHERE linked_id IS NOT NULL", "git:Signature:"},
		"alias":      {"UPDATE standing SET alias = 'mira@kiln.example' WHERE id = " + dev, "mira@kiln.example"},
		"suggestion": {"INSERT INTO suggestion SELECT 1, id, linked_id, 500, '', '', 0 FROM standing WHERE linked_id IS NOT NULL", " and git:"},
		"once":       {"UPDATE fact SET withdrawn = 1", repo},
		"role":       {"DELETE FROM standing WHERE kind = 'bot'", "author of "},
		"tally":      {"DELETE FROM role WHERE account_id = " + dev, "git:Signature:"},
		"decision":   {"UPDATE standing SET cntrb_id = (SELECT uuid FROM account WHERE id = " + mira + ") WHERE id = " + dev, "decision 1: "},
	}
	testenv.EachEngine(t, func(t *testing.T, newDB func() string) {
		for name, damage := range damages {
			db := open(t, newDB())
			_, err := db.Collect(t.Context(), []string{repo}, CollectOptions{})
			testenv.Must(t, err)
			_, err = db.Split(t.Context(), tess, "Mira Holt", "Dev Anand")
			testenv.Must(t, err)
			settled(t, db)
			_, err = db.store.DB().ExecContext(t.Context(), damage.statement)
			testenv.Must(t, err)
			health, err := db.Check(t.Context())
			testenv.Must(t, err)
			if health.Sound() || !slices.ContainsFunc(health.Findings, func(f Finding) bool {
				return f.Name == name && strings.Contains(strings.Join(f.Offenders, "\n"), damage.offender)
			}) {
				t.Errorf("the check %s found %+v", name, health.Findings)
			}
		}
	})
}
