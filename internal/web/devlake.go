package web

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/whodid/whodid"
)

// devLakeFile is one of the files of DevLake's org plugin.
type devLakeFile struct {
	name   string
	format format
	export func(*whodid.DB, context.Context, io.Writer) error
	sample string // what ?fake_data=true gives
}

var devLakeFiles = []devLakeFile{
	{"users.csv", usersFormat, (*whodid.DB).ExportUsers,
		"Id,Name,Email,TeamIds\n1,Ada Quill,ada@kiln.example,1;2\n2,Bo Reyes,bo@kiln.example,3\n"},
	{"teams.csv", teamsFormat, (*whodid.DB).ExportTeams,
		"Id,Name,Alias,ParentId,SortingIndex\n1,Workshop,WS,,0\n2,Glazes,GL,1,1\n3,Firing,FI,1,2\n"},
	{"user_account_mapping.csv", mappingFormat, (*whodid.DB).ExportMapping, ""},
}

// addDevLake also answers under the prefixes of DevLake's UI proxy and of its API keys.
func (a api) addDevLake() {
	for _, file := range devLakeFiles {
		path := "/plugins/org/" + file.name
		for _, prefix := range []string{"", "/api", "/rest", "/api/rest"} {
			a.handle("GET "+prefix+path, rule{}, func(w http.ResponseWriter, r *http.Request) error { return file.get(a.db, w, r) })
			a.handle("PUT "+prefix+path, rule{curates: true, maxBody: maxUpload},
				func(w http.ResponseWriter, r *http.Request) error { return file.put(a.db, w, r) })
		}
		file.describe(a.huma.OpenAPI(), path)
	}
}

// get holds the file back until it is whole: a cut-off one could be mistaken for all users.
func (f devLakeFile) get(db *whodid.DB, w http.ResponseWriter, r *http.Request) error {
	var content bytes.Buffer
	if f.sample != "" && r.FormValue("fake_data") == "true" {
		content.WriteString(f.sample)
	} else if err := f.export(db, r.Context(), &content); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", "attachment; filename="+f.name)
	_, _ = content.WriteTo(w) // fails only if the client has gone
	return nil
}

// put replaces the users or the teams, as in DevLake.
func (f devLakeFile) put(db *whodid.DB, w http.ResponseWriter, r *http.Request) error {
	u, err := uploadOf(r, f.format)
	if err != nil {
		return err
	}
	u.options.Replace, u.options.DryRun = true, r.URL.Query().Has("dry_run") && r.URL.Query().Get("dry_run") != "false"
	result, err := f.format.read(r.Context(), db, u)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(result) // fails only if the client has gone
	return nil
}

func (f devLakeFile) describe(document *huma.OpenAPI, path string) {
	document.AddOperation(&huma.Operation{
		OperationID: "get-" + f.format.Name, Method: http.MethodGet, Path: path, Tags: []string{"DevLake"}, Summary: "Export " + f.name,
		Responses: map[string]*huma.Response{"200": {Description: "The file", Content: map[string]*huma.MediaType{"text/csv": {}}}},
	})
	form := &huma.Schema{Type: "object", Required: []string{"file"}, Properties: map[string]*huma.Schema{"file": {Type: "string", Format: "binary"}}}
	result := document.Components.Schemas.Schema(reflect.TypeFor[whodid.Imported](), true, "")
	document.AddOperation(&huma.Operation{
		OperationID: "put-" + f.format.Name, Method: http.MethodPut, Path: path, Tags: []string{"DevLake"}, Summary: "Import " + f.name,
		Parameters:  []*huma.Param{{Name: "dry_run", In: "query", Schema: &huma.Schema{Type: "boolean"}}},
		RequestBody: &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{"multipart/form-data": {Schema: form}}},
		Responses:   map[string]*huma.Response{"200": {Description: "What changed", Content: map[string]*huma.MediaType{"application/json": {Schema: result}}}},
	})
}
