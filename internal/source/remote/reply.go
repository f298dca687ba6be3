package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Reply is a successful answer.
type Reply struct {
	URL    *url.URL // after any redirects
	Status int
	Header http.Header
	Body   []byte
}

var (
	linkPattern     = regexp.MustCompile(`<([^>]*)>([^<]*)`)
	relationPattern = regexp.MustCompile(`(?i);\s*rel\s*=\s*(?:"([^"]*)"|([^\s;,]+))`)
)

// Link returns the absolute address that the Link header gives for a relation such as "next", or "".
func (r *Reply) Link(relation string) string {
	for _, link := range linkPattern.FindAllStringSubmatch(strings.Join(r.Header.Values("Link"), ","), -1) {
		rel := relationPattern.FindStringSubmatch(link[2])
		if rel == nil || !slices.Contains(strings.Fields(strings.ToLower(rel[1]+rel[2])), relation) {
			continue
		}
		if target, err := r.URL.Parse(link[1]); err == nil {
			return target.String()
		}
	}
	return ""
}

// Decode reads the body as JSON. JSON that stops short is an ErrPassing.
func (r *Reply) Decode(into any) error {
	err := json.NewDecoder(bytes.NewReader(r.Body)).Decode(into)
	var syntax *json.SyntaxError
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return fmt.Errorf("%w: the reply's JSON stops short", ErrPassing)
	case errors.As(err, &syntax):
		return fmt.Errorf("%w (status %d, type %q)", ErrNotJSON, r.Status, r.Header.Get("Content-Type"))
	}
	return err
}

// GetJSON fetches an address and decodes the reply.
func (c *Client) GetJSON(ctx context.Context, address string, into any) (*Reply, error) {
	return c.Do(ctx, Request{
		URL: address, Header: http.Header{"Accept": {"application/json"}}, Check: func(r *Reply) error { return r.Decode(into) },
	})
}
