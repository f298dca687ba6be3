package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/ncruces/go-sqlite3"

	"github.com/whodid/whodid/internal/automation"
	"github.com/whodid/whodid/internal/record"
)

// automationFunction tells whether an address is a bot's, an agent's, a relay's or a list's. Both
// engines get it from the automation rules, the user's included. It is false for NULL.
const automationFunction = "is_automation_email"

// listAddresses selects the addresses of lists, as value. The condition is a prefix of the primary
// key of evidence. The argument qualifies the tables.
const listAddresses = `SELECT e.value FROM %[1]sevidence e
	WHERE e.type = '` + string(record.ListAddress) + `' AND e.account_id = 0 AND e.other_id = 0 AND e.withdrawn = 0
	  AND (SELECT s.disabled FROM %[1]ssource s WHERE s.id = e.source_id) = 0`

func (r Reader) automationRules(ctx context.Context) (*automation.Rules, error) {
	userRules, err := r.UserRules(ctx)
	if err != nil {
		return nil, err
	}
	return automation.Load(userRules)
}

// lendAutomationFunction defines the function on a connection to SQLite, if a query may call it.
func (s *Store) lendAutomationFunction(ctx context.Context, conn *sql.Conn, query string) error {
	if _, ok := s.engine.(sqlite); !ok || !strings.Contains(strings.ToLower(query), automationFunction) {
		return nil
	}
	r := s.on(conn, conn)
	rules, err := r.automationRules(ctx)
	if err != nil {
		return err
	}
	lists := map[string]bool{}
	var list string
	if err := r.each(ctx, []param{&list}, func() { lists[list] = true }, fmt.Sprintf(listAddresses, "")); err != nil {
		return err
	}
	return withSQLite(ctx, conn, func(raw *sqlite3.Conn) error {
		return raw.CreateFunction(automationFunction, 1, sqlite3.DETERMINISTIC, func(call sqlite3.Context, args ...sqlite3.Value) {
			address := record.FoldAddress(args[0].Text())
			call.ResultBool(lists[address] || rules.IsAutomationEmail(address))
		})
	})
}

// syncAutomationFunction makes PostgreSQL's function say what the rules say now.
func (tx *Tx) syncAutomationFunction(ctx context.Context) error {
	if _, ok := tx.engine.(postgres); !ok {
		return nil
	}
	rules, err := tx.automationRules(ctx)
	if err != nil {
		return err
	}
	var schema, stored string
	err = tx.one(ctx, []param{&schema, &stored}, `SELECT quote_ident(current_schema()) || '.', COALESCE(
		(SELECT prosrc FROM pg_proc WHERE oid = to_regprocedure(quote_ident(current_schema()) || $1)), '')`, "."+automationFunction+"(text)")
	if body := automationBody(rules.EmailRules(), schema); err == nil && body != stored {
		_, err = tx.exec(ctx, "CREATE OR REPLACE FUNCTION "+automationFunction+
			"(email text) RETURNS boolean LANGUAGE plpgsql STABLE PARALLEL SAFE AS "+postgresText(body))
	}
	return err
}

// automationBody folds the address as record.FoldAddress does, whatever the server's locale, and
// then tries the rules from the last, since the last that matches decides.
func automationBody(rules []*automation.Rule, schema string) string {
	var body strings.Builder
	upper, lower := casePairs()
	fmt.Fprintf(&body, `DECLARE folded text COLLATE "C" := btrim(email, %s);
BEGIN
  folded := CASE WHEN octet_length(folded) = length(folded) THEN lower(folded) ELSE translate(folded, %s, %s) END;
  RETURN CASE`, postgresText(whiteSpace()), postgresText(upper), postgresText(lower))
	for len(rules) > 0 {
		verdict := rules[len(rules)-1].IsAutomation()
		var patterns []string
		for ; len(rules) > 0 && rules[len(rules)-1].IsAutomation() == verdict; rules = rules[:len(rules)-1] {
			patterns = append(patterns, postgresText(toLike.Replace(rules[len(rules)-1].Pattern)))
		}
		if verdict || slices.ContainsFunc(rules, (*automation.Rule).IsAutomation) {
			fmt.Fprintf(&body, "\n    WHEN folded LIKE ANY (ARRAY[%s]) THEN %t", strings.Join(patterns, ", "), verdict)
		}
	}
	fmt.Fprintf(&body, "\n    ELSE false END OR EXISTS (%s AND e.value = folded);\nEND", fmt.Sprintf(listAddresses, schema))
	return body.String()
}

var (
	toLike     = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`, `*`, `%`)
	escapeText = strings.NewReplacer(`\`, `\\`, `'`, `''`)
)

// postgresText is a literal that reads the same under any setting of the server.
func postgresText(text string) string { return "E'" + escapeText.Replace(text) + "'" }

func whiteSpace() string {
	var spaces []rune
	for _, span := range unicode.White_Space.R16 {
		for r := span.Lo; r <= span.Hi; r += span.Stride {
			spaces = append(spaces, rune(r))
		}
	}
	return string(spaces)
}

// casePairs lists every letter that has another form in lower case, and those forms.
func casePairs() (upper, lower string) {
	var letters []rune
	for _, span := range unicode.CaseRanges {
		for r := rune(span.Lo); r <= rune(span.Hi); r++ {
			if unicode.ToLower(r) != r {
				letters = append(letters, r)
			}
		}
	}
	return string(letters), strings.ToLower(string(letters))
}
