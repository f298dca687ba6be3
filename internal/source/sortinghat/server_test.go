package sortinghat_test

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
)

//go:embed testdata/schema.graphql
var schemaText string

const password = `s3cret"<pass>`

type object = map[string]any

// fake is a SortingHat that answers only queries that fit the schema, with only the fields asked for.
type fake struct {
	*httptest.Server
	t      *testing.T
	schema *ast.Schema
	lists  map[string][]any
	tenant string
	token  string
	logins int
	// before sees each query for a page, and reports whether it has answered.
	before func(w http.ResponseWriter, list string, page int) bool
}

func newFake(t *testing.T, lists map[string][]any) *fake {
	f := &fake{t: t, lists: lists, token: "first-token", schema: gqlparser.MustLoadSchema(&ast.Source{Input: schemaText})}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /hat/api/{$}", func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "csrftoken", Value: "forgery-guard"})
		w.WriteHeader(http.StatusBadRequest)
		refuse(w, "Must provide query string.")
	})
	mux.HandleFunc("POST /hat/api/{$}", f.answer)
	f.Server = httptest.NewServer(mux)
	t.Cleanup(f.Close)
	return f
}

func refuse(w http.ResponseWriter, message string) {
	_ = json.NewEncoder(w).Encode(object{"errors": []object{{"message": message}}, "data": object{"list": nil}})
}

func (f *fake) answer(w http.ResponseWriter, r *http.Request) {
	if cookie, err := r.Cookie("csrftoken"); err != nil || cookie.Value != r.Header.Get("X-CSRFToken") || !strings.HasPrefix(r.Referer(), f.URL) {
		http.Error(w, "<h1>CSRF verification failed</h1>", http.StatusForbidden)
		return
	}
	var request struct {
		Query     string
		Variables object
	}
	err := json.NewDecoder(r.Body).Decode(&request)
	document, problems := gqlparser.LoadQueryWithRules(f.schema, request.Query, nil)
	if err != nil || problems != nil {
		f.t.Errorf("SortingHat would refuse %s: %v %v", request.Query, err, problems)
		return
	}
	field := document.Operations[0].SelectionSet[0].(*ast.Field)
	arguments := field.ArgumentMap(request.Variables)
	var value object
	switch authorization := r.Header.Get("Authorization"); {
	case field.Name == "tokenAuth" && (arguments["username"] != "tess" || arguments["password"] != password):
		refuse(w, fmt.Sprint("Please enter valid credentials, not ", arguments["password"]))
	case field.Name == "tokenAuth":
		f.logins++
		value = object{"token": f.token}
	case authorization == "":
		refuse(w, "Authentication credentials were not provided")
	case authorization != "JWT "+f.token:
		refuse(w, "Signature has expired")
	case r.Header.Get("sortinghat-tenant") != f.tenant:
		http.Error(w, "<h1>Not Found</h1>", http.StatusNotFound)
	default:
		page, size := int(arguments["page"].(float64)), int(arguments["pageSize"].(float64))
		if f.before == nil || !f.before(w, field.Name, page) {
			list := f.lists[field.Name]
			value = object{"entities": list[(page-1)*size : min(page*size, len(list))], "pageInfo": object{"hasNext": page*size < len(list), "totalResults": len(list)}}
		}
	}
	if value != nil {
		_ = json.NewEncoder(w).Encode(object{"data": object{field.Alias: pick(value, field.SelectionSet)}})
	}
}

func pick(value any, selections ast.SelectionSet) any {
	switch value := value.(type) {
	case []any:
		picked := []any{}
		for _, item := range value {
			picked = append(picked, pick(item, selections))
		}
		return picked
	case object:
		picked := object{}
		for _, selection := range selections {
			field := selection.(*ast.Field)
			picked[field.Alias] = pick(value[field.Name], field.SelectionSet)
		}
		return picked
	}
	return value
}
