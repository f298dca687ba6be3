package web

import (
	"context"
	"net/http"
	"strconv"
	"strings"

	"github.com/whodid/whodid"
)

// DecisionRequest is what a curator says, through the API or a form.
type DecisionRequest struct {
	Action string      `json:"action" enum:"merge,split,mark,exclude,affiliate,prefer,declare,ignore,undo"`
	Who    string      `json:"who,omitempty" doc:"For merge, split, mark, affiliate and prefer."`
	Other  string      `json:"other,omitempty" doc:"For merge and split."`
	Kind   whodid.Kind `json:"kind,omitempty" doc:"For mark: human, bot, agent, relay, placeholder or deleted."`
	Value  string      `json:"value,omitempty" doc:"For exclude: the address, name or login that joins nobody."`
	ID     int64       `json:"id,omitempty" doc:"For undo: the decision to take back."`
	Reason string      `json:"reason,omitempty"`

	Organization string   `json:"organization,omitempty" doc:"For affiliate and declare: its name."`
	From         string   `json:"from,omitempty" doc:"For affiliate: the first day, month or year, such as 2024-03-31."`
	Until        string   `json:"until,omitempty" doc:"For affiliate: the last one."`
	Project      string   `json:"project,omitempty" doc:"For affiliate, if it holds only for work there."`
	Aliases      []string `json:"aliases,omitempty" doc:"For declare."`
	Domains      []string `json:"domains,omitempty" doc:"For declare, and for ignore, which says that they tell no employer."`
	Name         string   `json:"name,omitempty" doc:"For prefer: the name to show."`
	Email        string   `json:"email,omitempty" doc:"For prefer: the address to show."`
}

func (s *Server) decide(ctx context.Context, d DecisionRequest) (whodid.Decision, error) {
	by := whodid.Curator{Name: visitorOf(ctx).Name, Reason: d.Reason}
	switch d.Action {
	case "merge":
		return s.db.Merge(ctx, by, d.Who, d.Other)
	case "split":
		return s.db.Split(ctx, by, d.Who, d.Other)
	case "mark":
		return s.db.Mark(ctx, by, d.Who, d.Kind)
	case "exclude":
		return s.db.Exclude(ctx, by, d.Value)
	case "affiliate":
		return s.db.Affiliate(ctx, by, d.Who, whodid.Employment{Organization: d.Organization, From: d.From, Until: d.Until, Project: d.Project})
	case "prefer":
		return s.db.Prefer(ctx, by, d.Who, d.Name, d.Email)
	case "declare":
		return s.db.Declare(ctx, by, whodid.Declaration{Name: d.Organization, Aliases: d.Aliases, Domains: d.Domains})
	case "ignore":
		return s.db.IgnoreDomains(ctx, by, d.Domains...)
	case "undo":
		if d.ID < 1 { // the latest decision might be another curator's
			return whodid.Decision{}, refuse(http.StatusBadRequest, "give the id of the decision to undo")
		}
		return s.db.Undo(ctx, by, d.ID)
	}
	return whodid.Decision{}, refuse(http.StatusBadRequest, "unknown action %q", d.Action)
}

func decisionForm(r *http.Request) DecisionRequest {
	field := r.PostFormValue
	return DecisionRequest{
		Action: field("action"), Who: field("who"), Other: field("other"), Kind: whodid.Kind(field("kind")),
		Value: field("value"), ID: numberIn(field("id")), Reason: field("reason"),
		Organization: field("organization"), From: field("from"), Until: field("until"), Project: field("project"),
		Aliases: []string{field("alias")}, Domains: strings.FieldsFunc(field("domains"), func(c rune) bool { return strings.ContainsRune(",; ", c) }),
		Name: field("name"), Email: field("email"),
	}
}

// postDecision leads back to the form's page, which then shows what was decided.
func (s *Server) postDecision(w http.ResponseWriter, r *http.Request) error {
	made, err := s.decide(r.Context(), decisionForm(r))
	if err != nil {
		return err
	}
	back := localAddress(r.PostFormValue("back"))
	return seeOther(w, withQuery(back, "did", strconv.FormatInt(made.Number, 10)))
}

// numberIn is 0 for anything but a number.
func numberIn(text string) int64 {
	number, err := strconv.ParseInt(text, 10, 63)
	if err != nil {
		return 0
	}
	return number
}
