package resolve_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/whodid/whodid/internal/record"
)

func TestNamesAndHandlesThatLink(t *testing.T) {
	for _, c := range [][3]string{
		{"name", "Søren Ångström-Weiß", "soren angstrom weiss"},
		{"name", "Zoë Marsh", "Zoe\u0308 Marsh"},
		{"name", "Zoë Marsh", "Zo\xeb Marsh"},
		{"name", "Okafor, Jide", "Jide Okafor"},
		{"name", "OKAFOR Jide", "Dr. Jide Okafor (Kiln)"},
		{"name", "Xiao Lan Qiu", "Qiu Xiaolan"},
		{"name", "Ирина Волкова", "Irina Volkova"},
		{"name", "欧阳 晓兰", "欧阳晓兰"},
		{"name", "김하늘", "김 하늘"},
		{"name", "देव आनंद", "आनंद देव"},
		{"similar-name", "Jide Okafor", "Jide T. Okafor"},
		{"similar-name", "Chris Vantongeren", "Christopher Vantongeren"},
		{"similar-name", "Bill Vantongeren", "William Vantongeren"},
		{"similar-name", "Jide Müllerhof", "Jide Muellerhof"},
		{"handle-of-name", "Jide Okafor", "jokafor"},
		{"handle-of-name", "Jide Okafor", "OkaforJide"},
		{"handle-of-name", "Jide Okafor", `KILN\jide.okafor`},
		{"handle-of-name", "Jide Vantongeren", "jvantong"},
		{"handle-of-name", "Jide Okafor", "jokafor-guest"},
		{"handle", "zebrafinch7", "ZebraFinch7"},
	} {
		w := newWorld(t)
		w.same(c[0], w.git(c[1]+" <a1@fern.example>"), w.git(c[2]+" <b2@moss.example>"))
	}
	w := newWorld(t)
	w.same("handle", w.git("Jide Okafor <zebrafinch@fern.example>"), w.git("jo <7+zebrafinch@users.noreply.github.com>"))
}

func TestNamesThatDoNotLink(t *testing.T) {
	for _, c := range [][2]string{
		{"Jide Okafor", "Jide"},
		{"Jide Okafor", "okafor"},
		{"Jide Okafor", "J. Okafor"},
		{"Jide A. Okafor", "Jide B. Okafor"},
		{"Daniel Vantongeren", "Daniela Vantongeren"},
		{"Jide Okafor", "Ada Okafor"},
		{"Jide Okafor", "Jide Okafur"},
		{"Kamil Okafor", "Kamila Okafor"},
		{"Mira Holt", "Mira Holtmann"},
		{"王晓兰", "王晓东"},
		{"देव आनंद", "दीव आनंद"},
		{"Mira Holt", "Dev Anand"},
	} {
		w := newWorld(t)
		w.apart(w.git(c[0]+" <a1@kiln.example>"), w.git(c[1]+" <b2@kiln.example>"))
	}
	w := newWorld(t)
	w.apart(w.git("Mira Holt <zebrafinch@fern.example>"), w.git("Dev Anand <zebrafinch@moss.example>"))
}

func TestNamesakesStayApartWhenAnythingTellsThemApart(t *testing.T) {
	for _, name := range []string{"Lin Zhou", "John Smith", "Alex Marsh", "Jide Okafor"} {
		w := newWorld(t)
		w.suggested(w.github(101, "heron", name), w.github(202, "plover", name), "two different users")

		w = newWorld(t)
		w.suggested(w.git(name+" <101+heron@users.noreply.github.com>"), w.git(name+" <202+plover@users.noreply.github.com>"), "two different users")

		for _, clock := range []int16{-5, 0} {
			w = newWorld(t)
			east, west := w.git(name+" <a1@fern.example>", zone(8)), w.git(name+" <b2@moss.example>", zone(clock))
			w.suggested(east, west, "different time zones and at different employers")

			// A third account with only the name could be either, and is no bridge.
			bare := w.mail(name)
			w.unlinked(bare)
			w.suggested(bare, east, "")
			w.apart(east, west)
		}
	}
}

func TestAShortFormIsNoBridge(t *testing.T) {
	w := newWorld(t)
	john, jane := w.git("John Vantongeren <a1@fern.example>"), w.git("Jane Vantongeren <b2@moss.example>")
	w.apart(john, jane, w.git("jvantongeren <c3@kiln.example>"))

	w = newWorld(t)
	w.apart(w.git("Jide A. Okafor <a1@fern.example>"), w.git("Jide B. Okafor <b2@moss.example>"), w.git("Jide Okafor <c3@kiln.example>"))
}

func TestANameCountsForLessInALargeProject(t *testing.T) {
	w := newWorld(t)
	a, b := w.git("Wei Wang <a1@gmail.com>", active(3, 2019, 2019)), w.git("Wei Wang <b2@gmail.com>", active(3, 2020, 2020))
	c, d := w.git("Jide Okafor <c3@gmail.com>", active(3, 2019, 2019)), w.git("Jide Okafor <d4@gmail.com>", active(3, 2020, 2020))
	w.same("name", a, b)
	for i := range 1500 {
		name := invented(i)
		if i%25 < 2 {
			name = [...]string{"Wei " + name[6:], name[:5] + " Wang"}[i%25]
		}
		w.git(fmt.Sprintf("%s <u%d@gmail.com>", name, i))
	}
	w.suggested(a, b, "too common")
	w.same("name", c, d)
}

func TestAcrossProjectsANameOnlySuggests(t *testing.T) {
	w := newWorld(t)
	other := w.source("other")
	w.suggested(w.git("Jide Okafor <jide.okafor@fern.example>"), w.git("Jide Okafor <jide.okafor@moss.example>", other), "no project in common")
	w.same("address", w.git("Mira Holt <mh@fern.example>"), w.git("mira <mh@fern.example>", other))
	w.same("name", w.git("Pia Lund <zebrafinch@fern.example>"), w.git("Pia Lund <zebrafinch@moss.example>", other))
}

func TestHistoryNeedsASecondSignal(t *testing.T) {
	for _, evidence := range []record.EvidenceType{record.PullLogin, record.SignOff, record.CommittedBy} {
		t.Run(string(evidence), func(t *testing.T) {
			tied := func(signature string) (*world, record.Index, record.Index) {
				w := newWorld(t)
				tove, other := w.git("Tove Fjord <7+heron@users.noreply.github.com>"), w.git(signature)
				if evidence == record.PullLogin {
					w.tie(evidence, other, record.Nobody, "heron")
				} else {
					w.tie(evidence, other, tove, "")
				}
				return w, tove, other
			}
			w, tove, other := tied("tove <t@laptop.local>")
			w.same(map[record.EvidenceType]string{record.PullLogin: "pull-login", record.SignOff: "sign-off", record.CommittedBy: "committer"}[evidence], tove, other)
			if got := w.standing(tove).Link.Evidence + w.standing(other).Link.Evidence; !strings.Contains(got, "c0ffee") {
				t.Errorf("the evidence is %q, not the commit", got)
			}
			w, tove, other = tied("zebra <z@laptop.local>")
			w.suggested(tove, other, "carry each other's work")
			w, tove, other = tied("root <root@localhost>")
			w.suggested(tove, other, "")
			w, tove, other = tied("Tove Lindqvist <tl@moss.example>")
			w.apart(tove, other)
		})
	}
}
