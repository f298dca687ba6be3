package web

import (
	"errors"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/whodid/whodid"
)

// trail is the answers of one sitting, oldest first: a decision's number, or the mark of a skipped
// suggestion. It lives in the page's address, so each tab has its own and undoes only its own.
type trail []string

// A trail forgets its oldest answers beyond these, to keep the address short.
const mostSkips, mostUndos = 500, 50

func trailOf(r *http.Request) trail {
	var t trail
	skips, decisions := 0, 0
	for _, answer := range slices.Backward(strings.Split(r.FormValue("trail"), ".")) {
		if isSkip(answer) && skips < mostSkips {
			t, skips = append(t, answer), skips+1
		} else if numberIn(answer) > 0 && decisions < mostUndos {
			t, decisions = append(t, answer), decisions+1
		}
	}
	slices.Reverse(t)
	return t
}

func skipMark(s whodid.Suggestion) string {
	return fmt.Sprintf("k%08x", crc32.ChecksumIEEE([]byte(s.Account.UUID+s.Other.UUID)))
}

func isSkip(answer string) bool { return strings.HasPrefix(answer, "k") }

func (t trail) String() string { return strings.Join(t, ".") }

func (t trail) with(answer string) trail { return append(slices.Clone(t), answer) }

// Address is where the sitting goes on, in one project or with "" in all.
func (t trail) Address(project string) *url.URL {
	return withQuery(withQuery(&url.URL{Path: "/review"}, "project", project), "trail", t.String())
}

// Back is the trail before its last answer.
func (t trail) Back() trail { return t[:max(len(t)-1, 0)] }

// LastDecision is 0 if the last answer was a skip, or there was none.
func (t trail) LastDecision() int64 {
	if len(t) == 0 {
		return 0
	}
	return numberIn(t[len(t)-1])
}

type reviewPage struct {
	Trail      trail
	Filters    filters
	Skipped    int64 // and still waiting
	Remaining  int64 // besides those
	Suggestion *whodid.Suggestion
	Skip       trail // the trail after skipping this one
	Who, Other string
	Sides      []shownPerson
}

func (s *Server) reviewPage(w http.ResponseWriter, r *http.Request) error {
	f, err := s.filtersOf(r)
	if err != nil {
		return err
	}
	page := reviewPage{Trail: trailOf(r), Filters: f}
	if page.Remaining, err = s.db.Waiting(r.Context(), f.Project); err != nil {
		return err
	}
	skips := slices.DeleteFunc(slices.Clone(page.Trail), func(answer string) bool { return !isSkip(answer) })
	best, err := s.db.Suggestions(r.Context(), whodid.SuggestionQuery{Project: f.Project, Limit: len(skips) + 1})
	if err != nil {
		return err
	}
	for _, suggestion := range best {
		if !slices.Contains(skips, skipMark(suggestion)) {
			if err := s.present(r, &page, suggestion); err != nil {
				return err
			}
			break
		}
		page.Skipped++
		page.Remaining--
	}
	return s.render(w, r, http.StatusOK, "review", "Review", page)
}

func (s *Server) present(r *http.Request, page *reviewPage, suggestion whodid.Suggestion) error {
	const lanes = 4
	page.Suggestion, page.Skip = &suggestion, page.Trail.with(skipMark(suggestion))
	page.Who, page.Other = suggestion.Sides()
	left, leftErr := s.db.Profile(r.Context(), page.Who)
	right, rightErr := s.db.Profile(r.Context(), page.Other)
	if err := errors.Join(leftErr, rightErr); err != nil {
		return err
	}
	left.ShowAsPreferred()
	right.ShowAsPreferred()
	over := sharedAxis(left, right)
	page.Sides = []shownPerson{showPerson(left, over, lanes), showPerson(right, over, lanes)}
	return nil
}

// Concerns reports whether an account is one of the two that the evidence speaks of.
func (p reviewPage) Concerns(a whodid.Witness) bool {
	return a.ID == p.Suggestion.Account.ID || a.ID == p.Suggestion.Other.ID
}

func (s *Server) postReview(w http.ResponseWriter, r *http.Request) error {
	answers, request, project := trailOf(r), decisionForm(r), r.PostFormValue("project")
	made, err := s.decide(r.Context(), request)
	number := strconv.FormatInt(made.Number, 10)
	switch undoes := request.Action == "undo"; {
	case undoes && errors.Is(err, whodid.ErrConflict): // it was undone on another page
		return seeOther(w, answers.Back().Address(project))
	case err != nil:
		return err
	case undoes:
		answers = answers.Back()
	default:
		answers = answers.with(number)
	}
	return seeOther(w, withQuery(answers.Address(project), "did", number))
}
