package resolve_test

import (
	"testing"

	"github.com/whodid/whodid/internal/record"
)

func TestAMergeOutranksEveryVeto(t *testing.T) {
	w := newWorld(t)
	a, b, placeholder := w.github(1, "heron", "Mira Holt"), w.github(2, "plover", "Dev Anand"), w.git("root <root@localhost>")
	w.merge(a, b)
	w.merge(placeholder, a)
	w.decide(record.Step{Action: record.Merge, Left: w.targets(a), Right: []record.Target{{Account: record.RosterKey("absent").UUID()}, {Address: "absent@kiln.example"}}})
	w.decide(record.Step{Action: "of-a-later-release", Left: w.targets(a)})
	w.same("decision", a, b, placeholder)
	if link := w.standing(b).Link; link.Evidence != "decision 1" || link.Reason != "curator merged them on 2024-06-01." {
		t.Errorf("link: %+v", link)
	}
}

func TestASplitOutranksAllEvidenceAndEndsTheSuggestion(t *testing.T) {
	w := newWorld(t)
	w.mailmap(0, "Ana Ruiz <a@kiln.example> <b@kiln.example>")
	a, b := w.git("Ana Ruiz <a@kiln.example>"), w.git("Ana Ruiz <b@kiln.example>")
	short, full := w.jira("u1", "J. Okafor"), w.git("Jide Okafor <jo@kiln.example>")
	w.split(a, b)
	w.split(short, full)
	w.git("Jide Okafor <jide@fern.example>")
	w.apart(a, b)
	if suggestions := w.outcome().Suggestions; len(suggestions) > 0 {
		t.Errorf("suggested again: %+v", suggestions)
	}
	w.merge(a, b)
	w.apart(a, b)
	w.warns("Undo one of the two")
}

func TestASplitByAddressCoversLaterSignatures(t *testing.T) {
	w := newWorld(t)
	w.decide(record.Step{Action: record.Split, Left: []record.Target{{Address: "a@kiln.example"}}, Right: []record.Target{{Address: "b@kiln.example"}}})
	a, b := w.git("Ana Ruiz <A@kiln.example>"), w.git("Ana Ruiz <b@kiln.example>")
	w.apart(a, b)
	w.same("address", b, w.mail("ana <b@kiln.example>"))
}

func TestExclusions(t *testing.T) {
	w := newWorld(t)
	pairs := map[string][2]record.Index{
		"Desk@kiln.example": {w.git("zebra <desk@kiln.example>"), w.git("yak <desk@kiln.example>")},
		"jide  OKAFOR":      {w.git("Jide Okafor <a1@fern.example>"), w.git("Jidé Okafor <b2@moss.example>")},
		"@zebrafinch":       {w.git("x <zebrafinch@users.noreply.github.com>"), w.github(1, "ZebraFinch", "")},
	}
	for value, pair := range pairs {
		if w.standing(pair[0]).Person != w.standing(pair[1]).Person {
			t.Errorf("%s joins nobody to begin with", value)
		}
		w.exclude(value)
		w.apart(pair[0], pair[1])
	}
}

func TestTheLastMarkHolds(t *testing.T) {
	w := newWorld(t)
	a, b := w.git("Kiln Bot <kb@kiln.example>"), w.git("Kai Berg <kb@kiln.example>")
	w.decide(record.Step{Action: record.Mark, Left: w.targets(b), Value: "agent"})
	w.isKind(b, record.Agent)
	w.decide(record.Step{Action: record.Mark, Left: w.targets(a, b), Value: "human"})
	w.isKind(a, record.Human)
	w.isKind(b, record.Human)
}

func TestTheAnchorIsGitHubThenGitLabThenTheEarliest(t *testing.T) {
	w := newWorld(t)
	late := w.git("a <one@kiln.example>", active(50, 2020, 2022))
	for _, add := range []func() record.Index{
		func() record.Index { return w.mail("b <one@kiln.example>", active(1, 2010, 2010)) },
		func() record.Index {
			return w.user(record.GitLab, record.GitLabHost, "1", "c", "", email("one@kiln.example"))
		},
		func() record.Index { return w.github(9, "d", "", email("one@kiln.example")) },
	} {
		if want := add(); w.standing(late).Person != want {
			t.Errorf("the anchor is %s, want %s", w.label(w.standing(late).Person), w.label(want))
		}
	}
}
