package githubtest

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"slices"
	"sync"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"

	"github.com/whodid/whodid/internal/source/remote/remotetest"
)

// A resolver gives the value of a field that takes arguments.
type resolver = func(arguments object) any

// failure is the value of a field that GitHub answers with an error.
type failure struct{ Type, Message string }

// schema is GitHub's own schema, if WHODID_GITHUB_SCHEMA names a copy. Every query must then fit it.
var schema = sync.OnceValues(func() (*ast.Schema, error) {
	path := os.Getenv("WHODID_GITHUB_SCHEMA")
	if path == "" {
		return nil, nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return gqlparser.LoadSchema(&ast.Source{Input: string(text)})
})

// execution answers one query, with only the fields that it asks for.
type execution struct {
	*Server
	document  *ast.QueryDocument
	variables object
	errors    []object
}

func (s *Server) graphQL(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Query     string
		Variables object
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		refuse(w, http.StatusBadRequest, "Problems parsing JSON")
		return
	}
	document, err := parse(request.Query)
	if err != nil {
		s.t.Errorf("GitHub would refuse this query: %v\n%s", err, request.Query)
		refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	if s.Throttled > 0 {
		s.Throttled--
		w.Header().Set("Retry-After", "0")
		send(w, object{"errors": []object{{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}}})
		return
	}
	if ids, _ := request.Variables["ids"].([]any); s.MaxNodes > 0 && len(ids) > s.MaxNodes {
		remotetest.Status(http.StatusBadGateway)(w, r, nil)
		return
	}
	e := execution{Server: s, document: document, variables: request.Variables}
	send(w, object{"data": e.complete(s.root(r), document.Operations[0].SelectionSet), "errors": e.errors})
}

func parse(query string) (*ast.QueryDocument, error) {
	document, err := parser.ParseQuery(&ast.Source{Input: query})
	if err != nil {
		return nil, err
	}
	github, err := schema()
	if github != nil {
		if problems := validator.ValidateWithRules(github, document, nil); len(problems) > 0 {
			return nil, problems
		}
	}
	return document, err
}

func (e *execution) complete(value any, selections ast.SelectionSet) any {
	switch value := value.(type) {
	case failure:
		e.errors = append(e.errors, object{"type": value.Type, "message": value.Message, "path": []string{"field"}})
		return nil
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = e.complete(item, selections)
		}
		return items
	case object:
		if value == nil {
			return nil
		}
		return e.fields(value, selections)
	}
	return value
}

func (e *execution) fields(source object, selections ast.SelectionSet) object {
	result := object{}
	for _, selection := range selections {
		switch selection := selection.(type) {
		case *ast.Field:
			result[cmp.Or(selection.Alias, selection.Name)] = e.complete(e.resolve(source, selection), selection.SelectionSet)
		case *ast.InlineFragment:
			if isA(source, selection.TypeCondition) {
				maps.Copy(result, e.fields(source, selection.SelectionSet))
			}
		case *ast.FragmentSpread:
			maps.Copy(result, e.fields(source, e.document.Fragments.ForName(selection.Name).SelectionSet))
		}
	}
	return result
}

func isA(source object, name string) bool {
	return slices.Contains([]any{source["__typename"], "Node", "Actor"}, any(name))
}

func (e *execution) resolve(source object, field *ast.Field) any {
	value, known := source[field.Name]
	if !known {
		e.t.Errorf("the fake GitHub has no field %v.%s", source["__typename"], field.Name)
	}
	resolve, takesArguments := value.(resolver)
	if !takesArguments {
		return value
	}
	arguments := object{}
	for _, argument := range field.Arguments {
		var err error
		if arguments[argument.Name], err = argument.Value.Value(e.variables); err != nil {
			e.t.Errorf("%s: %v", field.Name, err)
		}
	}
	return resolve(arguments)
}
