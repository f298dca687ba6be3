package exchange

import (
	"cmp"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/whodid/whodid/internal/record"
)

// longestID is the width of DevLake's id columns, in characters.
const longestID = 255

var (
	// The columns from firstList on are those of RosterUser.Lists.
	userColumns = []Column{
		{Name: "Id", Required: true}, {Name: "Name", Required: true}, {Name: "Email", Required: true},
		{Name: "TeamIds", Aliases: []string{"TeamId"}},
		{Name: "Emails", Aliases: []string{"OtherEmails", "MoreEmails"}},
		{Name: "GithubLogins", Aliases: []string{"GithubLogin", "Github"}},
		{Name: "GitlabLogins", Aliases: []string{"GitlabLogin", "Gitlab"}},
		{Name: "AzureLogins", Aliases: []string{"AzureLogin", "Azure"}},
		{Name: "JiraIds", Aliases: []string{"JiraId", "Jira"}},
	}
	teamColumns = []Column{
		{Name: "Id", Required: true}, {Name: "Name", Required: true}, {Name: "Alias"}, {Name: "ParentId"}, {Name: "SortingIndex"},
	}
	mappingColumns = []Column{
		{Name: "Id", Aliases: []string{"AccountId"}, Required: true}, {Name: "Email"}, {Name: "FullName"}, {Name: "UserName"},
		{Name: "AvatarUrl"}, {Name: "Organization"}, {Name: "CreatedDate"}, {Name: "Status"},
		{Name: "UserId", Required: true}, {Name: "ExportedUserId"},
	}
)

const firstList = 3

// readKeyed reads a table whose first column is an id. A row that is repeated counts once.
func readKeyed[T any](r io.Reader, columns []Column, parse func(*Table, Row) (T, error)) ([]T, error) {
	table, err := NewTable(r, columns)
	if err != nil {
		return nil, err
	}
	var items []T
	seen := map[string]Row{}
	for row, err := range table.Rows() {
		if err != nil {
			return nil, err
		}
		id := row.Cells[0]
		switch first, repeated := seen[id]; {
		case id == "":
			return nil, Errorf(row.Line, "Id", "cannot be empty")
		case len([]rune(id)) > longestID:
			return nil, Errorf(row.Line, "Id", "cannot be longer than %d characters", longestID)
		case repeated && slices.Equal(first.Cells, row.Cells):
			continue
		case repeated:
			return nil, Errorf(row.Line, "Id", "%q is also on line %d, with other values", id, first.Line)
		}
		seen[id] = Row{row.Line, slices.Clone(row.Cells)}
		item, err := parse(table, row)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

func writeTable[T any](w io.Writer, columns []Column, items []T, cells func(T) []string) error {
	out := NewCSVWriter(w)
	if err := out.Write(headings(columns)); err != nil {
		return err
	}
	for _, item := range items {
		if err := out.Write(cells(item)[:len(columns)]); err != nil {
			return err
		}
	}
	return out.Flush()
}

// UserRow is a line of users.csv.
type UserRow struct {
	record.RosterUser
	Line  int
	table *Table
}

// Over returns the user, with the values of an earlier entry for the columns that the file lacks.
func (r UserRow) Over(earlier *record.RosterUser) *record.RosterUser {
	for i, list := range r.Lists() {
		if earlier != nil && !r.table.Has(firstList+i) {
			*list = *earlier.Lists()[i]
		}
	}
	return &r.RosterUser
}

// ReadUsers reads users.csv.
func ReadUsers(r io.Reader) ([]UserRow, error) {
	return readKeyed(r, userColumns, func(table *Table, row Row) (UserRow, error) {
		user := UserRow{record.RosterUser{ID: row.Cells[0], Name: row.Cells[1], Email: row.Cells[2]}, row.Line, table}
		if strings.Count(user.Email, "@") > 1 {
			return user, Errorf(row.Line, "Email", "%q is more than one address: put the others in a column Emails", user.Email)
		}
		for i, list := range user.Lists() {
			*list = splitList(row.Cells[firstList+i], list == &user.Teams || list == &user.Jira, list == &user.Teams)
		}
		return user, nil
	})
}

// splitList splits at semicolons, and at spaces and commas where a value can have none.
func splitList(cell string, keepSpaces, keepCommas bool) (items []string) {
	for item := range strings.FieldsFuncSeq(cell, func(r rune) bool {
		return r == ';' || r == '\n' || r == ',' && !keepCommas || unicode.IsSpace(r) && !keepSpaces
	}) {
		if item = strings.TrimPrefix(strings.TrimSpace(item), "@"); item != "" {
			items = append(items, item)
		}
	}
	slices.Sort(items)
	return slices.Compact(items)
}

// WriteUsers writes users.csv, with our own columns only if some user needs them.
func WriteUsers(w io.Writer, users []*record.RosterUser) error {
	columns := userColumns[:firstList+1]
	if slices.ContainsFunc(users, func(u *record.RosterUser) bool {
		return len(u.Emails)+len(u.GitHub)+len(u.GitLab)+len(u.Azure)+len(u.Jira) > 0
	}) {
		columns = userColumns
	}
	return writeTable(w, columns, users, func(u *record.RosterUser) []string {
		cells := []string{u.ID, u.Name, u.Email}
		for _, list := range u.Lists() {
			cells = append(cells, strings.Join(*list, ";"))
		}
		return cells
	})
}

// TeamRow is a line of teams.csv.
type TeamRow struct {
	record.Team
	Line  int
	table *Table
}

// Over returns the team, with the values of an earlier one for the columns that the file lacks.
func (r TeamRow) Over(earlier record.Team) record.Team {
	if !r.table.Has(2) {
		r.Alias = earlier.Alias
	}
	if !r.table.Has(3) {
		r.Parent = earlier.Parent
	}
	if !r.table.Has(4) {
		r.SortingIndex = earlier.SortingIndex
	}
	return r.Team
}

// ReadTeams reads teams.csv.
func ReadTeams(r io.Reader) ([]TeamRow, error) {
	columns := append(slices.Clone(teamColumns), Column{Name: "TeamIds"})
	return readKeyed(r, columns, func(table *Table, row Row) (TeamRow, error) {
		if table.Has(len(teamColumns)) {
			return TeamRow{}, Errorf(0, "", "the file has a column TeamIds, so it lists users, not teams")
		}
		if row.Cells[1] == "" {
			return TeamRow{}, Errorf(row.Line, "Name", "cannot be empty")
		}
		index, err := wholeNumber(row.Line, "SortingIndex", row.Cells[4])
		team := record.Team{ID: row.Cells[0], Name: row.Cells[1], Alias: row.Cells[2], Parent: row.Cells[3], SortingIndex: index}
		return TeamRow{team, row.Line, table}, err
	})
}

var zeroFraction = regexp.MustCompile(`[.,]00?$`) // three zeros may be thousands

// wholeNumber reads an empty cell as 0.
func wholeNumber(line int, column, cell string) (int64, error) {
	n, err := strconv.ParseInt(zeroFraction.ReplaceAllString(cmp.Or(cell, "0"), ""), 10, 64)
	if err != nil {
		return 0, Errorf(line, column, "%q is not a whole number", cell)
	}
	return n, nil
}

// WriteTeams writes teams.csv.
func WriteTeams(w io.Writer, teams []record.Team) error {
	return writeTable(w, teamColumns, teams, func(t record.Team) []string {
		return []string{t.ID, t.Name, t.Alias, t.Parent, strconv.FormatInt(t.SortingIndex, 10)}
	})
}

// MappingRow is a line of user_account_mapping.csv.
type MappingRow struct {
	record.MappedAccount
	UserID, ExportedUserID string
	Exported               bool // the file has the column ExportedUserId
	Line                   int
	// Unreadable says why CreatedDate or Status is empty. Spreadsheets respell them in every row, and
	// they matter only for an account that the import creates.
	Unreadable error
}

// ReadMapping reads user_account_mapping.csv.
func ReadMapping(r io.Reader) ([]MappingRow, error) {
	return readKeyed(r, mappingColumns, func(table *Table, row Row) (MappingRow, error) {
		c := row.Cells
		mapping := MappingRow{
			ID: c[0], Email: c[1], FullName: c[2], UserName: c[3], AvatarURL: c[4], Organization: c[5],
			UserID: c[8], ExportedUserID: c[9], Exported: table.Has(9), Line: row.Line,
		}
		var status int64
		if status, mapping.Unreadable = wholeNumber(row.Line, "Status", c[7]); status != 0 {
			mapping.Status = strconv.FormatInt(status, 10)
		}
		if c[6] != "" {
			if created, err := ParseTime(c[6]); err != nil {
				mapping.Unreadable = &Error{Line: row.Line, Column: "CreatedDate", Err: err}
			} else {
				mapping.CreatedDate = created.Format(time.DateOnly)
			}
		}
		return mapping, nil
	})
}

// WriteMapping writes user_account_mapping.csv, with each UserID also as ExportedUserId.
func WriteMapping(w io.Writer, rows []MappingRow) error {
	return writeTable(w, mappingColumns, rows, func(r MappingRow) []string {
		return []string{r.ID, r.Email, r.FullName, r.UserName, r.AvatarURL, r.Organization, r.CreatedDate, cmp.Or(r.Status, "0"), r.UserID, r.UserID}
	})
}
