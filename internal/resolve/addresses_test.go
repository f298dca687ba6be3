package resolve_test

import (
	"fmt"
	"testing"

	"github.com/whodid/whodid/internal/record"
)

func TestAnAddressJoinsWhateverItsCase(t *testing.T) {
	w := newWorld(t)
	a, b, c := w.git("Mira Holt <mira@kiln.example>", active(9, 2018, 2022)), w.git("zebra <Mira@Kiln.example>"), w.mail("<mira@kiln.example>")
	w.same("address", a, b, c)
	if p := w.person(b); p.Anchor != a || p.Name != "Mira Holt" || p.Email != "mira@kiln.example" {
		t.Errorf("person: %+v", p)
	}
	if got := [...]string{w.standing(a).Alias, w.standing(b).Alias}; got != [...]string{"mira@kiln.example", ""} {
		t.Errorf("aliases: %q", got)
	}
}

func TestASharedAddressJoinsNobody(t *testing.T) {
	for _, address := range []string{"team@kiln.example", "kilnworks@kiln.example", "kilnworks@gmail.com"} {
		w := newWorld(t)
		mira, dev := w.git("Mira Holt <"+address+">"), w.git("Dev Anand <"+address+">")
		w.same("name", mira, w.git("Mira Holt <mira@fern.example>"))
		w.same("name", dev, w.git("Dev Anand <dev.anand@moss.example>"))
		w.apart(mira, dev, w.git("zebra <"+address+">"))
		w.says(w.standing(mira).Note, "Several people use the address "+address)
		if p := w.person(mira); w.standing(mira).Alias != "" || p.Email != "mira@fern.example" {
			t.Errorf("%s is an alias or Mira's address: %+v", address, p)
		}
	}
}

func TestATeamAddressJoinsNobodyInTurnsOrByFirstName(t *testing.T) {
	w := newWorld(t)
	w.apart(w.git("Mira Holt <team@kiln.example>", active(9, 2015, 2016)), w.git("Dev Anand <team@kiln.example>", active(9, 2018, 2019)))
	w.apart(w.git("ola <build@kiln.example>"), w.git("tove <build@kiln.example>"))
	w.apart(w.git("Rui Tavares <dev@kiln.example>", active(90, 2015, 2022)), w.git("Pia Lund <dev@kiln.example>", active(1, 2018, 2018)))
	w.same("address", w.git("Kai Berg <mail@kaiberg.example>"), w.git("zebra <mail@kaiberg.example>"))
}

func TestPlaceholdersJoinNobody(t *testing.T) {
	for _, address := range []string{"root@localhost", "you@example.com", "", "none", "ubuntu@ip-10-0-0-1.internal"} {
		w := newWorld(t)
		ola, tim, nobody := w.git("Ola Brandt <"+address+">"), w.git("Tim Reyes <"+address+">", active(1, 2023, 2023)), w.git("unknown <"+address+">")
		w.apart(ola, tim, w.git("zebra <"+address+">"))
		w.isKind(ola, record.Human)
		w.isKind(nobody, record.Placeholder)
	}
	for _, name := range []string{"unknown", "Your Name", "root", "", "-", "--all", "sam", "Sam", "Tove", "Oluwaseun"} {
		w := newWorld(t)
		a := w.git(name + " <s1@fern.example>")
		w.apart(a, w.git(name+" <s2@moss.example>"), w.git(name+" <s3@moss.example>"))
		w.isKind(a, record.Human)
	}
}

func TestOneCommitUnderAColleaguesAddress(t *testing.T) {
	for name, when := range map[string][3]option{
		"side by side":    {active(40, 2018, 2022), active(40, 2018, 2022), active(1, 2020, 2020)},
		"after she left":  {active(2, 2015, 2016), active(2, 2018, 2019), active(1, 2020, 2020)},
		"as his first":    {active(2, 2015, 2016), active(2, 2018, 2019), active(1, 2017, 2017)},
		"several of them": {active(3, 2015, 2016), active(3, 2018, 2019), active(2, 2020, 2021)},
	} {
		for _, address := range []string{"alice@kiln.example", "an77@gmail.com", "17+alice-ng@users.noreply.github.com"} {
			t.Run(name+" "+address, func(t *testing.T) {
				w := newWorld(t)
				alice, bob := w.git("Alice Ng <"+address+">", when[0]), w.git("Bob Rayner <bob@kiln.example>", when[1])
				borrowed := w.git("Bob Rayner <"+address+">", when[2])
				w.apart(alice, bob)
				w.same("name", bob, borrowed)
			})
		}
	}
	w := newWorld(t)
	alice, bob := w.git("Alice Ng <alice@kiln.example>"), w.git("Bob Rayner <bob@kiln.example>")
	w.git("bobrayner <bob@kiln.example>")
	w.git("bobrayner <alice@kiln.example>", active(1, 2021, 2021))
	w.apart(alice, bob)
}

func TestANewNameOnAPersonalAddress(t *testing.T) {
	for _, newName := range []string{"Ann Carrow", "Robin Ashby"} {
		w := newWorld(t)
		before, after := w.git("Ann Kerr <ann@kiln.example>", active(20, 2015, 2018)), w.git(newName+" <ann@kiln.example>", active(9, 2019, 2021))
		w.same("address", before, after, w.git(newName+" <x9@fern.example>", active(4, 2022, 2023)))
		if got := w.person(before).Name; got != newName {
			t.Errorf("shown as %q, want %q", got, newName)
		}
	}
}

func TestHundredsOnOneAddress(t *testing.T) {
	w := newWorld(t)
	var atBuild, atHome []record.Index
	for i := range 300 {
		atBuild = append(atBuild, w.git(invented(i)+" <dev@build.example>", active(1, 2000+i%20, 2000+i%20)))
		atHome = append(atHome, w.git(fmt.Sprintf("%s <u%d@gmail.com>", invented(i), i)))
	}
	w.warns("dev@build.example")
	for range 2 {
		w.apart(atBuild...)
		w.same("name", atBuild[7], atHome[7])
		w.exclude("dev@build.example")
	}
	if warnings := w.outcome().Warnings; len(warnings) > 0 {
		t.Errorf("still warns: %v", warnings)
	}
}

func TestALargePersonIsNamedWithWhatHoldsItTogether(t *testing.T) {
	w := newWorld(t)
	var accounts []record.Index
	for i := range 30 {
		accounts = append(accounts, w.git(fmt.Sprintf("%s <u%d@gmail.com>", invented(i), i)))
		w.resolution(fmt.Sprintf("u%d@gmail.com", i), "importer", 2023)
	}
	w.same("resolution", accounts...)
	w.warns(`"importer" holds it together`)
	w.exclude("@importer")
	w.apart(accounts...)
}

func TestMailmap(t *testing.T) {
	w := newWorld(t)
	w.mailmap(0,
		"Tove Fjord <tove@fjord.example> <t1@moss.example>",
		"Tove Fjord <tove@fjord.example> Tove2 <T2@fern.example>",
		"Tove Fjord <tove@fjord.example> root <root@localhost>",
		"<tove@fjord.example> <old@kiln.example>",
		"Joe <joe@kiln.example> Joe <tracker@kiln.example>",
		"Jane <jane@kiln.example> Jane <tracker@kiln.example>",
		"Mira Holt <team@kiln.example> <m@kiln.example>",
		"Dev Anand <team@kiln.example> <d@kiln.example>")
	tove := w.git("tove <t1@moss.example>")
	w.same("mailmap", tove, w.git("Tove2 <t2@fern.example>"), w.git("tove@fjord.example <tove@fjord.example>"),
		w.git("root <root@localhost>"), w.git("Ingrid Sande <old@kiln.example>"))
	if p := w.person(tove); p.Name != "Tove Fjord" || p.Email != "tove@fjord.example" {
		t.Errorf("person: %+v", p)
	}
	w.apart(w.git("Joe <tracker@kiln.example>"), w.git("Jane <tracker@kiln.example>"))
	w.apart(w.git("mh <m@kiln.example>"), w.git("da <d@kiln.example>"))
}

func TestAMailmapLinkClaimsOnlyWhatItsLineSays(t *testing.T) {
	w := newWorld(t)
	w.mailmap(0, "Tove Fjord <tove@fjord.example> <t1@moss.example>")
	mapped, sender := w.git("tove <t1@moss.example>"), w.mail("T. Fjord <tove@fjord.example>")
	w.same("mailmap", mapped, sender)
	w.says(w.standing(mapped).Link.Reason+w.standing(sender).Link.Reason, "gives tove <t1@moss.example> the address tove@fjord.example")
}

func TestAMailmapSpeaksForItsOwnRepository(t *testing.T) {
	w := newWorld(t)
	other := w.source("default")
	w.mailmap(0, "Ana Ruiz <a@kiln.example> <b@fern.example>")
	a, b := w.git("Ana Ruiz <a@kiln.example>"), w.git("zebra <b@fern.example>", other)
	w.apart(a, b)

	w.source("default", "Ana Ruiz <b@fern.example> <c@moss.example>", "<a@kiln.example> <b@fern.example>")
	w.facts.Sources[2].Kind = record.ImportedMailmap
	c := w.git("yak <c@moss.example>", other)
	w.same("mailmap", a, b, c)
	w.says(w.standing(a).Link.Evidence+w.standing(b).Link.Evidence+w.standing(c).Link.Evidence, "repo2/.mailmap:1")
}

func TestMailmapsThatDisagreeOnlySuggest(t *testing.T) {
	w := newWorld(t)
	one := w.source("default", "Ana Ruiz <ana@kiln.example> <box@fern.example>", "Kai Berg <kai@kiln.example> <kb@fern.example>")
	two := w.source("default", "Bo Hale <bo@kiln.example> <box@fern.example>", "Kai Berg <kai@moss.example> <kb@fern.example>")
	ana, bo, box := w.git("Ana Ruiz <ana@kiln.example>", one), w.git("Bo Hale <bo@kiln.example>", two), w.git("zebra <box@fern.example>", one, two)
	w.suggested(box, ana, "Another mailmap")
	w.suggested(box, bo, "Another mailmap")
	w.same("mailmap", w.git("yak <kb@fern.example>", one, two), w.git("Kai Berg <kai@kiln.example>", one), w.git("Kai Berg <kai@moss.example>", two))
}
