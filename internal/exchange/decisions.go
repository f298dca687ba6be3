package exchange

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/record"
)

// entryLine opens an entry of a decisions file. Each of the entry's steps follows on its own line.
type entryLine struct {
	Number  int64     `json:"decision"`
	Summary string    `json:"summary"`
	By      string    `json:"by"`
	At      time.Time `json:"at"`
	Reason  string    `json:"reason,omitempty"`
	Undoes  int64     `json:"undoes,omitempty"`
}

// WriteDecisions writes a log as JSON Lines.
func WriteDecisions(w io.Writer, decisions []record.Decision) error {
	out := bufio.NewWriter(w)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for _, d := range decisions {
		if err := encoder.Encode(entryLine{d.Number, d.Summary, d.By, d.At, d.Reason, d.Undoes}); err != nil {
			return err
		}
		for _, step := range d.Steps {
			fmt.Fprint(out, "  ")
			if err := encoder.Encode(step); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

// ReadDecisions reads what WriteDecisions wrote, also after entries were taken out or edited.
func ReadDecisions(r io.Reader) ([]record.Decision, error) {
	text, err := ReadText(r)
	if err != nil {
		return nil, err
	}
	var file decisionsFile
	number := 0
	for line := range strings.Lines(text) {
		number++
		if line = strings.TrimSpace(line); len(line) > 0 && line[0] != '#' {
			if err := file.add(line); err != nil {
				return nil, Errorf(number, "", "%w", err)
			}
		}
	}
	for _, d := range file.decisions {
		if d.Undoes == 0 && len(d.Steps) == 0 {
			return nil, fmt.Errorf("decision %d has no steps", d.Number)
		}
	}
	return file.decisions, nil
}

type decisionsFile struct {
	decisions []record.Decision
	undoable  map[int64]bool // by the number of each entry so far
}

func (f *decisionsFile) add(line string) error {
	var parsed struct {
		entryLine
		record.Step
	}
	decoder := json.NewDecoder(strings.NewReader(line))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&parsed); err != nil {
		return fmt.Errorf("this is not a line of `export decisions`: %w", err)
	}
	if decoder.More() || parsed.Number != 0 && parsed.Action != "" {
		return errors.New("each entry and each step needs a line of its own")
	}
	if parsed.Number != 0 {
		return f.addEntry(parsed.entryLine)
	}
	if len(f.decisions) == 0 || f.decisions[len(f.decisions)-1].Undoes != 0 {
		return errors.New("this step follows no decision")
	}
	last := &f.decisions[len(f.decisions)-1]
	last.Steps = append(last.Steps, parsed.Step)
	return checkStep(&last.Steps[len(last.Steps)-1])
}

func (f *decisionsFile) addEntry(e entryLine) error {
	switch _, repeated := f.undoable[e.Number]; {
	case repeated:
		return fmt.Errorf("decision %d is in the file twice", e.Number)
	case e.By == "" || e.At.IsZero():
		return fmt.Errorf(`decision %d needs "by" and "at"`, e.Number)
	case e.Undoes != 0 && !f.undoable[e.Undoes]:
		return fmt.Errorf("entry %d undoes %d, which is no earlier decision in the file", e.Number, e.Undoes)
	case f.undoable == nil:
		f.undoable = map[int64]bool{}
	}
	f.undoable[e.Number] = e.Undoes == 0
	f.decisions = append(f.decisions, record.Decision{Number: e.Number, Summary: e.Summary, By: e.By, At: e.At, Reason: e.Reason, Undoes: e.Undoes})
	return nil
}

// checkStep also folds the addresses, which may have been typed.
func checkStep(step *record.Step) error {
	for _, targets := range [][]record.Target{step.Left, step.Right, step.Apart} {
		for i := range targets {
			target := &targets[i]
			target.Address = record.FoldAddress(target.Address)
			byLogin := step.Action == record.Enroll && target.Login != ""
			if !byLogin && (target.Address == "") == (target.Account == [16]byte{}) {
				return errors.New(`a target has either "account" or "address"`)
			}
		}
	}
	complete, known := map[record.Action]bool{
		record.Merge:      len(step.Left) > 0 && len(step.Right) > 0,
		record.Split:      len(step.Left) > 0 && len(step.Right) > 0,
		record.Mark:       len(step.Left) > 0 && slices.Contains(record.Kinds, record.Kind(step.Value)),
		record.Erase:      step.Value != "",
		record.Exclude:    step.Value != "",
		record.JiraMove:   len(strings.Fields(step.Value)) == 2,
		record.SetUser:    step.User != nil && step.User.ID != "",
		record.RetireUser: step.Value != "",
		record.SetTeam:    step.Team != nil && step.Team.ID != "",
		record.RetireTeam: step.Value != "",
		record.AddAccount: step.Mapped != nil && step.Mapped.ID != "",
		record.Assign:     len(step.Left) == 1 && step.Left[0].Address == "",
		record.Declare:    step.Organization != nil && step.Organization.Check() == nil,
		record.Affiliate:  len(step.Left) > 0 && len(step.Employments) > 0,
		record.Enroll:     len(step.Left) > 0 && step.Value != "",
		record.Prefer:     len(step.Left) > 0 && step.Preferred != nil && *step.Preferred != record.Preferred{},

		record.SetIndividual:    step.Individual != nil && step.Individual.Check() == nil,
		record.RetireIndividual: step.Value != "",
	}[step.Action]
	if !known {
		return fmt.Errorf("unknown action %q", step.Action)
	}
	if !complete {
		return fmt.Errorf("this %s step lacks a part or has a wrong value", step.Action)
	}
	for _, employment := range step.Employments {
		if err := employment.Check(); err != nil {
			return err
		}
	}
	return nil
}
