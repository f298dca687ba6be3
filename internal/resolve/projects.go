package resolve

import (
	"slices"

	"github.com/whodid/whodid/internal/record"
)

// projects numbers the projects in the order of their names.
type projects struct {
	ofSource []int32
	sizes    []int32 // how many accounts each has
}

func (r *resolver) readProjects() {
	var names []string
	for _, source := range r.facts.Sources {
		names = append(names, source.Project)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	r.projects.sizes = make([]int32, len(names))
	for _, source := range r.facts.Sources {
		project, _ := slices.BinarySearch(names, source.Project)
		r.projects.ofSource = append(r.projects.ofSource, int32(project))
	}
	var seenIn []int32
	for i := range r.facts.Accounts {
		seenIn = r.projects.appendOf(seenIn[:0], &r.facts.Accounts[i])
		for _, project := range seenIn {
			r.projects.sizes[project]++
		}
	}
}

func (p *projects) appendOf(list []int32, account *record.Summary) []int32 {
	for _, source := range account.Sources {
		list = appendNew(list, p.ofSource[source])
	}
	return list
}
