package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/whodid/whodid/internal/source/remote"
)

type variables map[string]any

type connection[T any] struct {
	Nodes    []T
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
}

// queryError is an error in the body of a GraphQL reply, whose status is 200 all the same.
type queryError struct {
	Type    string
	Message string
	Path    []json.RawMessage
}

func (e *queryError) Error() string { return "GraphQL: " + e.Message }

func (e *queryError) Is(target error) bool {
	switch target {
	case remote.ErrThrottled:
		return strings.HasPrefix(e.Type, "RATE_LIMIT") || strings.Contains(strings.ToLower(e.Message), "rate limit")
	case remote.ErrPassing:
		return e.Type == "SERVICE_UNAVAILABLE" || strings.HasPrefix(e.Message, "Something went wrong")
	}
	return false
}

// gone reports that the error only explains a null: something that is deleted or hidden.
func (e *queryError) gone() bool {
	return len(e.Path) > 0 && (e.Type == "NOT_FOUND" || strings.HasPrefix(e.Message, "Cannot return null for non-nullable field"))
}

func hasType(err error, types ...string) bool {
	failure, ok := errors.AsType[*queryError](err)
	return ok && slices.Contains(types, failure.Type)
}

// query decodes the data of a reply. Partial data is never used, since it would pass for complete.
// Attempts is as in remote.Request.
func (c *Client) query(ctx context.Context, attempts int, query string, values variables, into any) error {
	asked := &remote.Query{Text: query, Variables: values}
	_, err := c.http.Do(ctx, remote.Request{
		URL: c.graphQL, Query: asked, Quota: "graphql", Attempts: attempts,
		Check: func(reply *remote.Reply) error { return decodeData(reply, into) },
	})
	return err
}

func decodeData(reply *remote.Reply, into any) error {
	var result struct {
		Data   *json.RawMessage
		Errors []*queryError
	}
	if err := reply.Decode(&result); err != nil {
		return err
	}
	for _, failure := range result.Errors {
		if failure != nil && !failure.gone() {
			return failure
		}
	}
	if result.Data == nil {
		return errors.New("GraphQL: the reply has no data")
	}
	return json.Unmarshal(*result.Data, into)
}

// tooHeavy reports whether a smaller query may succeed. GitHub ends one after ten seconds.
func tooHeavy(err error) bool {
	failure, ok := errors.AsType[*queryError](err)
	return remote.HasStatus(err, http.StatusBadGateway, http.StatusGatewayTimeout) || errors.Is(err, remote.ErrTooLarge) ||
		hasType(err, "RESOURCE_LIMITS_EXCEEDED") || ok && failure.Is(remote.ErrPassing)
}

// inHalves asks about items at once and, where that is too heavy, about each half. A timeout costs
// extra quota, so a query that can be split is not tried as often as others.
func inHalves[T any](items []T, ask func(items []T, attempts int) error) error {
	if len(items) == 0 {
		return nil
	}
	if len(items) == 1 {
		return ask(items, 0)
	}
	if err := ask(items, 2); !tooHeavy(err) {
		return err
	}
	if err := inHalves(items[:len(items)/2], ask); err != nil {
		return err
	}
	return inHalves(items[len(items)/2:], ask)
}

// nodes runs a query over node ids, and leaves out those that are gone. Without a token GraphQL
// is closed, and it finds none.
func (c *Client) nodes[T any](ctx context.Context, query string, ids []string) (map[string]T, error) {
	found := map[string]T{}
	if !c.authorized {
		return found, nil
	}
	ask := func(ids []string, attempts int) error {
		var reply struct{ Nodes []*T }
		if err := c.query(ctx, attempts, query, variables{"ids": ids}, &reply); err != nil {
			return err
		}
		if len(reply.Nodes) != len(ids) {
			return fmt.Errorf("GraphQL: %d nodes came for %d ids", len(reply.Nodes), len(ids))
		}
		for i, node := range reply.Nodes {
			if node != nil {
				found[ids[i]] = *node
			}
		}
		return nil
	}
	for chunk := range slices.Chunk(ids, pageSize) {
		if err := inHalves(chunk, ask); err != nil {
			return nil, err
		}
	}
	return found, nil
}
