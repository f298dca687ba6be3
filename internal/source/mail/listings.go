package mail

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/html"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/remote"
)

const monthLayout = "2006-01"

func monthStart(year, month int) time.Time {
	return time.Date(year, time.Month(month), 1, 0, 0, 0, 0, time.UTC)
}

// ponyMailMonths lists the months up to the current one. Senders come only from the mbox
// endpoint, because the JSON ones shorten addresses.
func (s *Site) ponyMailMonths(ctx context.Context) ([]listed, error) {
	name, domain, _ := strings.Cut(s.list, "@")
	endpoint := func(file string, query url.Values) string {
		query.Set("list", name)
		query.Set("domain", domain)
		return s.base.JoinPath("api", file).String() + "?" + query.Encode()
	}
	var stats struct {
		FirstYear, FirstMonth int
		ActiveMonths          map[string]int `json:"active_months"`
	}
	// The span is that of the whole list, so the smallest window will do.
	if _, err := s.Client.GetJSON(ctx, endpoint("stats.lua", url.Values{"d": {"lte=1d"}, "quick": {"1"}}), &stats); err != nil {
		return nil, err
	}
	if stats.FirstYear <= 1970 && len(stats.ActiveMonths) < 2 {
		return nil, fmt.Errorf("%s has no public list %s", s.base.Host, s.list)
	}
	first := monthStart(max(stats.FirstYear, 1970), max(stats.FirstMonth, 1))
	_, counted := stats.ActiveMonths[first.Format(monthLayout)]
	var months []listed
	for start := first; !start.After(s.now()); start = start.AddDate(0, 1, 0) {
		month, end := start.Format(monthLayout), start.AddDate(0, 1, 0)
		count := stats.ActiveMonths[month]
		if counted && count == 0 && isOver(end, s.now()) {
			continue
		}
		// Foal reads d, and takes a month that it cannot read for the last 30 days. Its forerunner reads date.
		address := endpoint("mbox.lua", url.Values{"d": {month}, "date": {month}})
		months = append(months, listed{name: month, url: address, version: strconv.Itoa(count), end: end, count: count, optional: true})
	}
	return months, nil
}

var hyperKittyMonth = regexp.MustCompile(`^(\d{4})/(\d\d?)/?$`)

// hyperKittyMonths lists an export for each month since the first that the list's page links to.
// The earliest has no start, so that nothing before it is missed.
func (s *Site) hyperKittyMonths(r *run) ([]listed, error) {
	links, err := s.links(r.ctx, s.base.String())
	if err != nil {
		return nil, err
	}
	now := s.now().UTC()
	first := monthStart(now.Year(), int(now.Month())).AddDate(0, -1, 0)
	for name := range r.Volumes {
		if start, err := time.Parse(monthLayout, name); err == nil && start.Before(first) {
			first = start
		}
	}
	for _, l := range links {
		if month := hyperKittyMonth.FindStringSubmatch(strings.TrimPrefix(l.url.Path, s.base.Path)); month != nil {
			if start, err := time.Parse("2006/1", month[1]+"/"+month[2]); err == nil && start.Before(first) && start.Year() > 1980 {
				first = start
			}
		}
	}
	var months []listed
	for start := first; !start.After(now); start = start.AddDate(0, 1, 0) {
		month, end := start.Format(monthLayout), start.AddDate(0, 1, 0)
		query := url.Values{"start": {start.Format(time.DateOnly)}, "end": {end.Format(time.DateOnly)}}
		if start.Equal(first) {
			query.Set("start", "1970-01-01")
		}
		address := s.base.JoinPath("export", s.list+"-"+month+".mbox.gz").String() + "?" + query.Encode()
		months = append(months, listed{name: month, url: address, end: end})
	}
	return months, nil
}

// pipermailVolumes lists the volumes on the index page, oldest first.
func (s *Site) pipermailVolumes(r *run) ([]listed, error) {
	links, err := s.links(r.ctx, s.base.String())
	if err != nil {
		return nil, err
	}
	var volumes []listed
	var listInfo string
	for _, l := range links {
		name, isVolume := strings.CutSuffix(strings.TrimSuffix(path.Base(l.url.Path), ".gz"), ".txt")
		if strings.Contains(l.url.Path, "/listinfo/") {
			listInfo = l.url.String()
		} else if isVolume && !slices.ContainsFunc(volumes, func(v listed) bool { return v.name == name }) {
			volumes = append(volumes, listed{name: name, url: l.url.String(), version: l.text, end: periodEnd(name)})
		}
	}
	if len(volumes) == 0 {
		return nil, fmt.Errorf("%s is not an archive with mail: expected the page of one list on pipermail, HyperKitty, Pony Mail or public-inbox", s.base)
	}
	slices.SortFunc(volumes, func(a, b listed) int { return cmp.Or(a.end.Compare(b.end), strings.Compare(a.name, b.name)) })
	if r.List == "" && listInfo != "" {
		s.findPostingAddress(r, listInfo)
	}
	return volumes, nil
}

// findPostingAddress reads the list's address from its information page, since the volumes do not
// have it and the web server's name is often not the list's domain.
func (s *Site) findPostingAddress(r *run, listInfo string) {
	links, err := s.links(r.ctx, listInfo)
	if err != nil {
		r.batch.Notes = append(r.batch.Notes, "the list's address is unknown, because its information page failed: "+err.Error())
	}
	for _, l := range links {
		address := record.FoldAddress(l.url.Opaque)
		if strings.HasPrefix(address, strings.ToLower(path.Base(listInfo))+"@") {
			r.List = record.Text(address)
		}
	}
}

// periodEnd reads the names of yearly, quarterly, monthly, weekly and daily volumes.
func periodEnd(name string) time.Time {
	for _, period := range []struct {
		layout       string
		months, days int
	}{{"2006-January", 1, 0}, {"2006", 12, 0}, {"Week-of-Mon-20060102", 0, 7}, {"20060102", 0, 1}} {
		if start, err := time.Parse(period.layout, name); err == nil {
			return start.AddDate(0, period.months, period.days)
		}
	}
	var year, quarter int
	if _, err := fmt.Sscanf(name, "%dq%d", &year, &quarter); err == nil {
		return monthStart(year, 3*quarter+1)
	}
	return time.Time{}
}

// link is an anchor on a page.
type link struct {
	url  *url.URL
	text string
}

// links fetches a page and returns where its anchors lead on the same server, and its mailto: links.
func (s *Site) links(ctx context.Context, address string) ([]link, error) {
	reply, err := s.Client.Do(ctx, remote.Request{URL: address})
	if err != nil {
		return nil, err
	}
	page, err := html.Parse(bytes.NewReader(reply.Body))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", address, err)
	}
	var links []link
	for node := range page.Descendants() {
		for _, attribute := range node.Attr {
			if node.Data != "a" || attribute.Key != "href" {
				continue
			}
			target, err := reply.URL.Parse(strings.TrimSpace(attribute.Val))
			if err != nil || target.Host != reply.URL.Host && target.Scheme != "mailto" {
				continue
			}
			links = append(links, link{url: target})
			if node.FirstChild != nil {
				links[len(links)-1].text = strings.TrimSpace(node.FirstChild.Data)
			}
		}
	}
	return links, nil
}
