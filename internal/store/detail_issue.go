package store

import "strings"

var issueDetail = detail{
	table:   "issue",
	columns: "repo, platform_id, number, node_id, key, former_keys, closed, closed_at",
	fill: func(r *row, f *fact) {
		if i := f.Issue; i != nil {
			r.int(f.id).text(i.Repo).int(i.PlatformID).int(i.Number).text(i.NodeID).text(i.Key).
				text(strings.Join(i.FormerKeys, " ")).flag(i.Closed).time(i.ClosedAt)
		}
	},
}
