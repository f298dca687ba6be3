package web

import (
	"context"
	"net/http"
	"strconv"

	"github.com/whodid/whodid"
)

// DecisionRequest is what a curator says, through the API or a form.
type DecisionRequest struct {
	Action string      `json:"action" enum:"merge,split,mark,exclude,undo"`
	Who    string      `json:"who,omitempty" doc:"For merge, split and mark."`
	Other  string      `json:"other,omitempty" doc:"For merge and split."`
	Kind   whodid.Kind `json:"kind,omitempty" doc:"For mark: human, bot, agent, relay, placeholder or deleted."`
	Value  string      `json:"value,omitempty" doc:"For exclude: the address, name or login that joins nobody."`
	ID     int64       `json:"id,omitempty" doc:"For undo: the decision to take back."`
	Reason string      `json:"reason,omitempty"`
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
