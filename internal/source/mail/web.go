package mail

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/remote"
)

// Site is a list's archive on a web server.
type Site struct {
	Client   *remote.Client
	CacheDir string // where the clones of a public-inbox are kept

	base   *url.URL
	format string // empty if only the server can tell
	list   string
	now    func() time.Time
}

var (
	ponyMailPath   = regexp.MustCompile(`^(.*)/(?:list|list\.html|api/(?:mbox|stats)\.(?:lua|json))$`)
	hyperKittyPath = regexp.MustCompile(`^(.*/list/([^/@]+@[^/@]+))(?:/|$)`)
	pipermailPath  = regexp.MustCompile(`^(.*/pipermail/[^/]+)(?:/|$)`)
	mboxPath       = regexp.MustCompile(`\.(mbox|mbox\.gz|txt\.gz)$|/pipermail/.*\.txt$`)
	inboxHost      = regexp.MustCompile(`^(lore\.kernel\.org|(public-)?inbox\..*)$`)
)

// ParseSite reads an http or https address. Any page of a list's archive stands for all of it.
func ParseSite(address string) (*Site, error) {
	u, ok := record.ParseWebURL(address)
	if !ok {
		return nil, errors.New("a mail archive is a path, or an http or https URL")
	}
	site := &Site{base: &url.URL{Scheme: u.Scheme, Host: strings.ToLower(u.Host)}, now: time.Now}
	if page := ponyMailPath.FindStringSubmatch(u.Path); page != nil && ponyMailList(u) != "" {
		site.format, site.base.Path, site.list = record.PonyMailArchive, page[1]+"/", ponyMailList(u)
	} else if page := hyperKittyPath.FindStringSubmatch(u.Path); page != nil {
		site.format, site.base.Path, site.list = record.HyperKittyArchive, page[1]+"/", record.FoldAddress(page[2])
	} else if mboxPath.MatchString(u.Path) {
		site.format, site.base.Path, site.base.RawQuery = record.MboxArchive, u.Path, u.RawQuery
	} else if page := pipermailPath.FindStringSubmatch(u.Path); page != nil {
		site.format, site.base.Path = record.PipermailArchive, page[1]+"/"
	} else if name, _, _ := strings.Cut(strings.Trim(u.Path, "/"), "/"); name != "" && inboxHost.MatchString(site.base.Host) {
		site.format, site.base.Path = record.InboxArchive, "/"+name+"/"
	} else {
		site.base.Path = strings.TrimRight(strings.TrimSuffix(u.Path, "index.html"), "/") + "/"
	}
	return site, nil
}

// ponyMailList reads "?dev@kiln.example:2024-3" and "?list=dev&domain=kiln.example".
func ponyMailList(u *url.URL) string {
	list, _ := url.PathUnescape(u.RawQuery)
	if query := u.Query(); query.Has("list") {
		list = strings.TrimSuffix(query.Get("list")+"@"+query.Get("domain"), "@")
	}
	if list, _, _ = strings.Cut(list, ":"); strings.Count(list, "@") != 1 {
		return ""
	}
	return record.FoldAddress(list)
}

// IsRecognized reports whether the address alone shows that this is a mail archive.
func (s *Site) IsRecognized() bool { return s.format != "" }

// Location is the archive's address in one spelling. ParseSite reads it back.
func (s *Site) Location() string {
	if s.format == record.PonyMailArchive {
		return s.base.String() + "list.html?" + s.list
	}
	return s.base.String()
}

// Collect implements record.Collector.
func (s *Site) Collect(ctx context.Context, cursor string, emit record.Emit) error {
	return collect(ctx, cursor, emit, func(r *run) (err error) {
		var volumes []listed
		switch s.format {
		case record.MboxArchive:
			volumes = []listed{{name: "file", url: s.base.String()}}
		case record.PonyMailArchive:
			volumes, err = s.ponyMailMonths(ctx)
		case record.HyperKittyArchive:
			volumes, err = s.hyperKittyMonths(r)
		case record.PipermailArchive:
			volumes, err = s.pipermailVolumes(r)
		default:
			if err = s.readInbox(r); s.format == "" && errors.Is(err, errNoInbox) {
				volumes, err = s.pipermailVolumes(r)
			}
		}
		if err != nil {
			return err
		}
		return s.readVolumes(r, volumes)
	})
}

// listed is an mbox that a server offers.
type listed struct {
	name, url string
	version   string    // what the listing says of it, such as its size
	end       time.Time // of the period that it covers; zero if unknown
	count     int       // of its messages; 0 if unknown
	optional  bool      // the server has none for a period without mail
}

// readVolumes passes over a volume that fails, but gives up on a server that keeps failing.
func (s *Site) readVolumes(r *run, volumes []listed) error {
	const mostInARow = 3
	failed := 0
	for _, l := range volumes {
		if v := r.Volumes[l.name]; v != nil && v.Closed && v.Version == l.version {
			continue
		}
		err := s.readVolume(r, l)
		if failed++; err == nil {
			failed = 0
		}
		if err := r.attempt(l.name, err); err != nil || failed == mostInARow {
			return err
		}
	}
	return nil
}

func (s *Site) readVolume(r *run, l listed) error {
	v, closed := r.volume(l.name), isOver(l.end, s.now())
	request := remote.Request{URL: l.url, Header: http.Header{}}
	if v.Modified != "" && v.Version == l.version {
		request.Header.Set("If-Modified-Since", v.Modified)
	}
	countBefore := v.Count
	origin := Origin{Archive: cmp.Or(s.format, record.PipermailArchive), List: cmp.Or(s.list, r.List)}
	err := s.Client.Download(r.ctx, request, func(reply *remote.Reply, body *io.SectionReader) error {
		err := r.readMbox(body, v, origin)
		if err == nil {
			v.Modified = settledTime(reply.Header)
		}
		return err
	})
	switch missing := remote.HasStatus(err, http.StatusNotFound, http.StatusGone); {
	case missing && !l.optional && s.format != record.MboxArchive:
		r.count(flawMissing, l.name)
		return nil
	case err != nil && (!missing || !l.optional) && !remote.HasStatus(err, http.StatusNotModified):
		return err
	case v.Count < l.count:
		// Pony Mail drops messages from a reply that it has begun. Two equal replies settle it.
		r.count(flawShort, l.name)
		closed = closed && v.Count == countBefore && v.Count > 0
	}
	v.Version, v.Closed = l.version, closed
	return nil
}

// settledTime is Last-Modified, unless the file could still change within that same second.
func settledTime(h http.Header) string {
	modified, err := http.ParseTime(h.Get("Last-Modified"))
	if sent, _ := http.ParseTime(h.Get("Date")); err != nil || !sent.After(modified) {
		return ""
	}
	return h.Get("Last-Modified")
}

// isOver reports whether a period ended long enough ago for late mail and nightly jobs to be done.
func isOver(end, now time.Time) bool {
	const grace = 48 * time.Hour
	return !end.IsZero() && now.Sub(end) > grace
}
