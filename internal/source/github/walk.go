package github

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/source/remote"
)

// pageSize is the most that a REST page, a GraphQL connection or a list of node ids can hold.
const pageSize = 100

// listed is an item of a list that is sorted by time.
type listed interface{ listedAt() time.Time }

// A reader turns one page of a list into records.
type reader[T listed] func(context.Context, *draft, []T) error

// ascent is how far a list that takes `since` is stored.
type ascent struct {
	Since time.Time `json:"since,omitzero"`
}

// ascend walks a list from its oldest change to its newest. It asks for each page by time rather
// than by number, which gets past the caps on listings and loses nothing when items move. Only
// more than a page of changes at one instant needs the next-page link.
func (c *collector) ascend[T listed](ctx context.Context, at *ascent, path string, read reader[T]) error {
	since := at.Since
	list := func() string {
		url := c.url(path + "sort=updated&direction=asc&per_page=100")
		if since.IsZero() {
			return url
		}
		return url + "&since=" + timestamp(since)
	}
	var last time.Time
	visited := map[string]bool{}
	for url := list(); url != ""; {
		var items []T
		page, err := c.getOnce(ctx, visited, url, &items)
		if remote.HasStatus(err, http.StatusUnprocessableEntity) && url != list() {
			d := c.newDraft()
			c.capped(d, fmt.Sprintf("lists only part of what changed at %s in %s", timestamp(last), listName(path)))
			if err := c.store(ctx, d); err != nil {
				return err
			}
			since = last.Add(time.Second)
			url = list()
			continue
		} else if err != nil {
			return err
		}
		d := c.newDraft()
		if err := read(ctx, d, items); err != nil {
			return err
		}
		if len(items) > 0 {
			last = items[len(items)-1].listedAt()
		}
		// GitHub documents `since` as exclusive and treats it as inclusive; this is right for both.
		url = page.next
		if resume := last.Add(-time.Second); url == "" && !last.IsZero() {
			since = last.Add(time.Second)
		} else if url != "" && resume.After(since) {
			since = resume
			url = list()
		}
		at.Since = earlier(since, c.settled)
		if err := c.store(ctx, d); err != nil {
			return err
		}
	}
	return nil
}

// descent is how far a list that has no time filter is stored.
type descent struct {
	Since time.Time `json:"since,omitzero"` // every earlier change is stored
	// A walk under way will move Since to Next, and has stored the pages up to Page.
	Next time.Time `json:"next,omitzero"`
	Page string    `json:"page,omitempty"`
}

// descend walks a list from its newest item down to those already stored. It first finishes an
// interrupted walk, from the last page that it stored, in case a deletion has shifted the pages.
func (c *collector) descend[T listed](ctx context.Context, at *descent, path string, read reader[T]) error {
	if at.Page != "" {
		if err := c.descendFrom(ctx, at, at.Page, read); err != nil {
			return err
		}
	}
	return c.descendFrom(ctx, at, c.url(path+"per_page=100"), read)
}

func (c *collector) descendFrom[T listed](ctx context.Context, at *descent, url string, read reader[T]) error {
	visited := map[string]bool{}
	for url != "" {
		var items []T
		page, err := c.getOnce(ctx, visited, url, &items)
		if remote.HasStatus(err, http.StatusUnprocessableEntity) && at.Page != "" {
			*at = descent{Since: at.Next}
			d := c.newDraft()
			c.capped(d, "does not list past "+url)
			return c.store(ctx, d)
		} else if err != nil {
			return err
		}
		var fresh []T
		next := later(at.Since, at.Next)
		for _, item := range items {
			if !item.listedAt().Before(at.Since) {
				fresh = append(fresh, item)
			}
			if at.Page == "" {
				next = later(next, earlier(item.listedAt().Add(time.Second), c.settled))
			}
		}
		d := c.newDraft()
		if err := read(ctx, d, fresh); err != nil {
			return err
		}
		if len(fresh) < len(items) || page.next == "" {
			*at, url = descent{Since: next}, ""
		} else {
			at.Next, at.Page, url = next, url, page.next
		}
		if err := c.store(ctx, d); err != nil {
			return err
		}
	}
	return nil
}

// getOnce refuses to ask for a page twice, so that faulty links cannot make a walk endless.
func (c *Client) getOnce(ctx context.Context, visited map[string]bool, url string, into any) (page, error) {
	if visited[url] {
		return page{}, fmt.Errorf("the next-page links lead back to %s", url)
	}
	visited[url] = true
	page, err := c.get(ctx, url, into)
	if len(visited) == 1 && remote.HasStatus(err, http.StatusNotFound, http.StatusGone) {
		err = missingList{err}
	}
	return page, err
}

// missingList is the error of a list that does not even have a first page.
type missingList struct{ error }

func (m missingList) Unwrap() error { return m.error }

func listName(path string) string {
	name, _, _ := strings.Cut(path[1:], "?")
	return name
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
