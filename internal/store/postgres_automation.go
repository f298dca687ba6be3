package store

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/whodid/whodid/internal/automation"
)

func (postgres) defineAutomation(ctx context.Context, tx *Tx) error {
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
