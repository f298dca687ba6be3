package resolve_test

import (
	"testing"

	"github.com/whodid/whodid/internal/record"
)

func TestANoreplyAddressNamesItsAccountByID(t *testing.T) {
	w := newWorld(t)
	commit := w.git("Ivy <4242+ivy-old@users.noreply.github.com>")
	if p := w.person(commit); w.facts.Accounts[p.Anchor].ID.String() != "01000010-9200-0000-0000-000000000000" || p.Login != "ivy-old" || p.GitHub != p.Anchor {
		t.Errorf("person: %+v", p)
	}
	ivy := w.github(4242, "ivy-new", "")
	w.same("noreply", ivy, commit, w.git("x <ivy-old@users.noreply.github.com>"))
	if got := w.person(commit).Login; got != "ivy-new" {
		t.Errorf("login %q", got)
	}
	w.same("noreply", w.git("y <77-kestrel@users.noreply.gitlab.com>"), w.user(record.GitLab, record.GitLabHost, "77", "kestrel", ""))
}

func TestOneLoginOnThreeHostsIsThreePeople(t *testing.T) {
	for _, login := range []string{"kestrel", "kestrel-hawk-99"} {
		w := newWorld(t)
		users := []record.Index{w.github(77, login, ""), w.user(record.GitLab, record.GitLabHost, "77", login, ""), w.user(record.GitLab, "git.kiln.example", "77", login, "")}
		w.apart(users...)
		w.apart(append(users, w.git(login+" <k@fern.example>"))...)
	}
}

func TestAttribution(t *testing.T) {
	w := newWorld(t)
	emre := w.github(515, "heron", "The Dude", email("es1@gmail.com"))
	accounts := []record.Index{emre, w.git("Emre Sol <es1@gmail.com>"), w.git("E. Sol <work@kiln.example>"), w.git("Emre Sol <ES3@fern.example>")}
	for _, address := range []string{"es1@gmail.com", "work@kiln.example", "es3@fern.example"} {
		w.tie(record.Attribution, emre, record.Nobody, address).Detail = "commit lookup"
	}
	w.same("attribution", accounts...)
	for _, a := range accounts[1:] {
		if link := w.standing(a).Link; link.Evidence != "c0ffee" || link.To != emre {
			t.Errorf("link: %+v", link)
		}
		w.says(w.standing(a).Link.Reason, "commit lookup")
	}
}

func TestAttributionOfAnAddressThatIsNotOnePersons(t *testing.T) {
	w := newWorld(t)
	mira := w.github(1, "heron", "Mira Holt")
	w.tie(record.Attribution, mira, record.Nobody, "team@kiln.example")
	w.same("attribution", mira, w.git("Mira Holt <team@kiln.example>"))
	w.apart(mira, w.git("Dev Anand <team@kiln.example>"))

	alice := w.github(2, "plover", "Alice Ng")
	w.tie(record.Attribution, alice, record.Nobody, "alice@kiln.example")
	w.git("Bob Rayner <alice@kiln.example>", active(1, 2021, 2021))
	w.apart(alice, w.git("Bob Rayner <bob@kiln.example>"))

	before, now, commit := w.github(3, "tern", ""), w.github(4, "skua", ""), w.git("zebra <moved@kiln.example>")
	w.tie(record.Attribution, before, record.Nobody, "moved@kiln.example").At = year(2019)
	w.tie(record.Attribution, now, record.Nobody, "moved@kiln.example")
	w.same("attribution", now, commit)
	w.suggested(before, commit, "since given")
}

func TestARecycledLoginInheritsNothing(t *testing.T) {
	for _, creation := range []option{created(2023), func(*record.Summary) {}} {
		w := newWorld(t)
		first := w.github(11, "jmoreau", "", had("skylark", 2019, 2022), had("jmoreau", 2023, 2024))
		later := w.github(99, "skylark", "", had("skylark", 2024, 2024), active(2, 2024, 2024), creation)
		old := w.git("x <skylark@users.noreply.github.com>")
		w.same("noreply", first, old)
		w.apart(later, first)
		w.apart(later, w.git("skylark <s@fern.example>"))
	}
	w := newWorld(t)
	later := w.github(99, "skylark", "", created(2023), active(2, 2024, 2024))
	w.apart(later, w.git("skylark <skylark@users.noreply.github.com>"))
	w.apart(later, w.add(record.Summary{Key: record.NamedLogin("skylark"), Name: "@skylark"}, active(2, 2020, 2021)))
}

func TestARelayNamesALogin(t *testing.T) {
	w := newWorld(t)
	named := func(login string) record.Index {
		return w.add(record.Summary{Key: record.NamedLogin(login), Name: "@" + login}, active(2, 2020, 2021))
	}
	w.same("login", named("Sam"), w.github(5, "sam", ""))
	w.isKind(named("dependabot[bot]"), record.Bot)
}

func TestResolutions(t *testing.T) {
	w := newWorld(t)
	a, b := w.git("zebra <a@fern.example>"), w.git("yak <b@moss.example>")
	w.resolution("a@fern.example", "skylark", 2022)
	w.resolution("b@moss.example", "SkyLark", 2022)
	w.resolution("unseen@moss.example", "skylark", 2022)
	w.same("resolution", a, b)
	w.says(w.standing(a).Link.Reason+w.standing(b).Link.Reason, "(seed, 2022-06-01)")
	if people := w.outcome().People; len(people) != 1 {
		t.Errorf("people: %+v", people)
	}

	w.same("resolution", a, b, w.github(11, "skylark", "", created(2015)))

	later, c := w.github(11, "skylark", "", created(2023)), w.git("emu <c@kiln.example>")
	w.resolution("c@kiln.example", "skylark", 2024)
	w.same("resolution", a, b)
	w.same("resolution", c, later)
	w.apart(a, later)

	w.github(11, "skylark", "", created(2015))
	w.github(12, "jmoreau", "", had("skylark", 2016, 2017))
	w.suggested(a, later, "More than one user")
}

func TestJiraUsers(t *testing.T) {
	w := newWorld(t)
	w.same("login", w.jira("jroe", "Jane Roe"), w.github(1, "JRoe", ""))
	w.same("login", w.jira("plover", "Pia Lund"), w.github(2, "plover", "Pia Lund"))
	w.same("name", w.jira("u123", "Rui Tavares"), w.git("Rui Tavares <rt@kiln.example>"))
	w.apart(w.jira("heronry", "Mira Holt"), w.github(3, "heronry", "Dev Anand"))
	w.apart(w.jira("chris", "Chris Vale"), w.github(4, "chris", ""))
	w.suggested(w.jira("kb1", "Kai Berg"), w.jira("kb2", "Kai Berg"), "two different users")

	alone := w.jira("nobodyelse", "Uma Rao")
	if s := w.standing(alone); s.Method != record.Minted || s.Person != alone {
		t.Errorf("standing: %+v", s)
	}
	w.github(101, "tern", "Lin Zhou")
	w.github(202, "skua", "Lin Zhou")
	w.unlinked(w.jira("lz", "Lin Zhou"))
	w.same("login", w.jira("skua", "Lin Zhou"), w.github(202, "skua", "Lin Zhou"))
	w.same("address", w.jira("fn@kiln.example", "zebra"), w.git("Fay Nunn <fn@kiln.example>"))
}

func TestATicketBacksUpAWeakName(t *testing.T) {
	w := newWorld(t)
	short, full := w.jira("u1", "J. Okafor"), w.git("Jide Okafor <jo@kiln.example>")
	w.suggested(short, full, "")
	w.tie(record.CitedTicket, full, short, "KILN-7")
	w.same("similar-name", short, full)
	w.says(w.standing(short).Link.Evidence+w.standing(full).Link.Evidence, "c0ffee")

	colleague := w.jira("u2", "Mira Holt")
	w.tie(record.CitedTicket, full, colleague, "KILN-7")
	w.apart(colleague, full)

	cloud := w.user(record.Jira, "kiln.atlassian.net", "5b10a", "", "zebra")
	w.tie(record.MovedReporter, colleague, cloud, "KILN-7")
	w.same("moved-reporter", colleague, cloud)
}

func TestRoster(t *testing.T) {
	w := newWorld(t)
	other := w.source("other")
	mira := w.roster("1", "Mira Holt <mh@kiln.example>")
	w.tie(record.RosterAddress, mira, record.Nobody, "old@kiln.example")
	w.tie(record.RosterLogin, mira, record.Nobody, "Heron").Detail = "github"
	w.same("address", mira, w.git("zebra <MH@kiln.example>"), w.git("yak <old@kiln.example>"))
	w.same("name", mira, w.git("Mira Holt <x1@fern.example>"), w.git("Mira Holt <x2@gmail.com>", other))
	w.same("roster", mira, w.github(1, "heron", ""))
	if p := w.person(mira); p.Roster != mira || p.Name != "Mira Holt" || p.Email != "mh@kiln.example" {
		t.Errorf("person: %+v", p)
	}

	one, two := w.roster("2", "Lin Zhou <lz1@kiln.example>"), w.roster("3", "Lin Zhou <lz2@kiln.example>")
	namesake := w.git("Lin Zhou <x3@fern.example>")
	w.suggested(namesake, one, "")
	w.suggested(namesake, two, "")
	w.same("address", one, w.git("Lin Zhou <lz1@kiln.example>"))
	w.apart(one, two)

	three, four := w.roster("4", "Ola Brandt <desk@kiln.example>"), w.roster("5", "Tim Reyes <desk@kiln.example>")
	w.suggested(w.git("emu <desk@kiln.example>"), three, "more than one person")
	w.apart(three, four)
	w.merge(three, four)
	w.same("decision", three, four)
}

func TestKinds(t *testing.T) {
	w := newWorld(t)
	w.tie(record.ListAddress, record.Nobody, record.Nobody, "dev@lists.kiln.example")
	w.rules = "bot name Kiln Janitor\nhuman email ci@fern.example"
	for kind, accounts := range map[record.Kind][]record.Index{
		record.Human: {
			w.git("Alice Ng <alice@github.com>"), w.git("Bob Talbot <123-bob@users.noreply.gitlab.com>"), w.git("Pia Lund <noreply@kiln.example>"),
			w.git("Uma Rao <dev@lists.kiln.example>"), w.git("Yann Le Bot <yann@kiln.example>"), w.git("Claude Perrin <claude@kiln.example>"),
			w.git("Cai Ito <ci@fern.example>"), w.github(1, "talbot", "", email("noreply@kiln.example")),
		},
		record.Bot: {
			w.git("dependabot[bot] <49699333+dependabot[bot]@users.noreply.github.com>"), w.add(record.Summary{Key: record.AccountKey{System: record.GitHub, Host: record.GitHubHost, Key: "49699333"}}),
			w.git("Kiln Janitor <kj@kiln.example>"), w.github(2, "heron", "", typed("Bot")), w.git("Heron Helper <2+heron@users.noreply.github.com>"),
			w.github(3, "kiln", "", typed("Organization")), w.user(record.GitLab, record.GitLabHost, "9", "project_9_bot_ab12", ""),
		},
		record.Agent: {w.git("Claude Opus 4 <noreply@anthropic.com>"), w.github(198982749, "Copilot", "", typed("Bot"))},
		record.Relay: {
			w.git("GitHub <noreply@github.com>"), w.mail("Ann Kerr (JIRA) <jira@apache.org>"), w.mail("ann <git@git.apache.org>"),
			w.mail("Leo Fisk via dev <dev@lists.kiln.example>"),
		},
		record.Placeholder: {w.git("root <root@localhost>"), w.git("<>"), w.github(4, "plover", "", typed("Mannequin"))},
		record.Deleted:     {w.add(record.Summary{Key: record.DeletedUser(record.GitHub, record.GitHubHost)}), w.github(10137, "ghost", "")},
	} {
		for _, a := range accounts {
			w.isKind(a, kind)
		}
	}
	for _, p := range w.outcome().People {
		if p.Email == "dev@lists.kiln.example" || p.Email == "noreply@kiln.example" {
			t.Errorf("a relay's address is a person's: %+v", p)
		}
	}
}

func TestABotUnderAHumansAddress(t *testing.T) {
	w := newWorld(t)
	nora, bot := w.git("Nora Vale <nora@kiln.example>"), w.git("nora-release[bot] <nora@kiln.example>")
	w.isKind(bot, record.Bot)
	w.isKind(nora, record.Human)
	w.warns("nora-release[bot] <nora@kiln.example> is automation, but has the address of Nora Vale")
}
