package report

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/testenv/property"
)

const (
	eli, eliByMail, fay, gus, robot, namesake = 1, 2, 3, 4, 5, 6
	git, list                                 = 1, 2
)

var (
	directory = Directory{
		Accounts: map[int64]Account{
			eli: {record.Human, eli, "minted"}, eliByMail: {record.Human, eli, "email"},
			fay: {record.Human, fay, "minted"}, gus: {record.Human, gus, "minted"},
			robot: {Kind: record.Bot}, namesake: {Kind: record.Human},
		},
		Sources: map[int64]Source{git: {Name: "git", Project: "kiln"}, list: {Name: "list", Project: "kiln"}},
	}
	march, april = time.Date(2024, 3, 31, 0, 0, 0, 0, time.UTC).Unix(), time.Date(2024, 4, 1, 0, 0, 0, 0, time.UTC).Unix()
	works        = []Work{
		{1, record.Commit, git, march, []Role{{record.Author, eli, march}, {record.Signer, eliByMail, march}, {record.Committer, fay, april}, {record.Reviewer, fay, march}}},
		{2, record.Commit, git, april, []Role{{record.Author, robot, april}, {record.Committer, fay, april}}},
		{3, record.Message, list, april, []Role{{record.Author, eliByMail, april}}},
		{4, record.Message, list, april, []Role{{record.Author, gus, april}}},
		{5, record.Issue, list, 0, []Role{{record.Reporter, namesake, 0}, {record.Assignee, fay, 0}}},
		{6, record.Pipeline, git, april, nil},
	}
)

func counted(by Grouping, role record.RoleName) *Counter {
	counter := NewCounter(directory, by, role)
	for _, work := range works {
		counter.Add(&work)
	}
	return counter
}

func TestCounts(t *testing.T) {
	for _, c := range []struct {
		by   Grouping
		role record.RoleName
		want string
	}{
		{"", "", "all people 3 4, all unlinked 1 1, all bots 1 1, all not recorded 0 1, all total 5 6"},
		{ByProject, record.Committer, "kiln people 1 2, kiln total 1 2"},
		{BySource, record.Assignee, "list people 1 1, list total 1 1"},
		{ByMonth, "", "2024-03 people 2 1, 2024-03 total 2 1, 2024-04 people 3 3, 2024-04 bots 1 1, 2024-04 not recorded 0 1, " +
			"2024-04 total 4 4, undated unlinked 1 1, undated total 1 1"},
	} {
		var got []string
		for _, count := range counted(c.by, c.role).Counts() {
			got = append(got, fmt.Sprint(count.Group, " ", count.Who, " ", count.Contributors, count.Activities))
		}
		if diff := cmp.Diff(strings.Split(c.want, ", "), got); diff != "" {
			t.Errorf("by %q, role %q:\n%s", c.by, c.role, diff)
		}
	}
}

func TestCoverage(t *testing.T) {
	got, inSeveral := counted("", "").Coverage()
	want := []Coverage{
		{"git", 3, 1, 1.0 / 3, map[string]int{"minted": 1}, map[string]int{"bots": 1, "not recorded": 1}, 2, 1},
		{"list", 3, 2, 2.0 / 3, map[string]int{"minted": 1, "email": 1}, map[string]int{"unlinked": 1}, 2, 1},
	}
	if diff := cmp.Diff(want, got); diff != "" || inSeveral != 1 {
		t.Errorf("%d people in several sources, and:\n%s", inSeveral, diff)
	}
}

func partyOf(network *Network, works []Work, ids ...int64) (party Party) {
	for _, work := range works {
		if slices.Contains(ids, work.ID) {
			party = network.Gather(party, &work)
		}
	}
	return party
}

func TestNetworkAsGraphML(t *testing.T) {
	network := NewNetwork(directory)
	for _, work := range works {
		network.Add(&work)
	}
	network.AddReply(partyOf(network, works, 4), partyOf(network, works, 3))
	network.AddTicket(partyOf(network, works, 3, 4, 5))
	want := []Size{{"", 3, 2, 3, 1}, {"git", 2, 1, 2, 1}, {"list", 2, 1, 2, 1}}
	if diff := cmp.Diff(want, network.Sizes()); diff != "" {
		t.Error(diff)
	}
	var out strings.Builder
	type element struct {
		ID     string `xml:"id,attr"`
		Source string `xml:"source,attr"`
		Target string `xml:"target,attr"`
		Data   []struct {
			Key   string `xml:"key,attr"`
			Value string `xml:",chardata"`
		} `xml:"data"`
	}
	var doc struct {
		Nodes []element `xml:"graph>node"`
		Edges []element `xml:"graph>edge"`
	}
	if err := network.WriteGraphML(&out, map[int64]Label{eli: {"e", "<Eli> & \x01"}, fay: {"f", "Fay"}, gus: {"a", "Gus"}}); err != nil {
		t.Fatal(err)
	}
	if err := xml.Unmarshal([]byte(out.String()), &doc); err != nil {
		t.Fatal(err)
	}
	edges := "[{ a e [{weight 2} {replies 1} {reviews 0} {tickets 1}]} { e f [{weight 1} {replies 0} {reviews 1} {tickets 0}]}]"
	if got := fmt.Sprint(doc.Edges); got != edges || doc.Nodes[1].Data[0].Value != "<Eli> & \uFFFD" {
		t.Errorf("got %s and %v", got, doc.Nodes)
	}
}

func TestACrowdMeetsOnlyTheReporter(t *testing.T) {
	for people, edges := range map[int64]int{crowd: crowd * (crowd - 1) / 2, crowd + 1: crowd} {
		network, party := NewNetwork(Directory{Accounts: map[int64]Account{}}), Party{}
		for id := int64(1); id <= people; id++ {
			network.Accounts[id] = Account{Person: id}
			party = network.Gather(party, &Work{ID: id, Source: 1, Roles: []Role{{Name: map[bool]record.RoleName{true: record.Reporter, false: record.Author}[id == 7], Account: id}}})
		}
		if network.AddTicket(party); network.Sizes()[0].Edges != edges {
			t.Errorf("%d people: got %+v", people, network.Sizes())
		}
	}
}

func TestWithoutASourceIsAsIfItHadNoActivity(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		id := rapid.Int64Range(1, 8)
		all := []Work{{ID: 9, Source: git, Roles: []Role{{Name: record.Author, Account: gus}}}}
		for i := range int64(8) {
			work := Work{ID: i + 1, Source: rapid.Int64Range(git, list).Draw(t, "source")}
			for _, name := range rapid.SliceOfN(rapid.SampledFrom([]record.RoleName{record.Author, record.Reviewer, record.Closer}), 0, 2).Draw(t, "roles") {
				work.Roles = append(work.Roles, Role{Name: name, Account: rapid.Int64Range(eli, namesake).Draw(t, "account")})
			}
			all = append(all, work)
		}
		groups := rapid.SliceOfN(rapid.SliceOfN(id, 2, 3), 0, 4).Draw(t, "groups")
		sizes := func(works []Work) []Size {
			network := NewNetwork(directory)
			for _, work := range works {
				network.Add(&work)
			}
			for _, group := range groups {
				if len(group) == 2 {
					network.AddReply(partyOf(network, works, group[0]), partyOf(network, works, group[1]))
				} else {
					network.AddTicket(partyOf(network, works, group...))
				}
			}
			return network.Sizes()
		}
		want := sizes(slices.DeleteFunc(slices.Clone(all), func(w Work) bool { return w.Source == git }))[0]
		if want.Without = "git"; sizes(all)[1] != want {
			t.Fatalf("got %+v, want %+v", sizes(all)[1], want)
		}
	})
}
