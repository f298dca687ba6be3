package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/whodid/whodid"
)

//go:embed templates static
var files embed.FS

// templates has each page, by name, together with the layout and the shared parts.
var templates = sync.OnceValue(func() map[string]*template.Template {
	shared := template.Must(template.New("layout.html").Funcs(templateFuncs).ParseFS(files, "templates/layout.html", "templates/parts.html"))
	names, _ := fs.Glob(files, "templates/*.html") // the pattern is well formed
	pages := map[string]*template.Template{}
	for _, name := range names {
		pages[strings.TrimSuffix(path.Base(name), ".html")] = template.Must(template.Must(shared.Clone()).ParseFS(files, name))
	}
	return pages
})

// frame is what the layout shows around a page.
type frame struct {
	Name, Title string
	Visitor     visitor
	Waiting     int64
	Did         *whodid.Decision // what led to this page
	Here        *url.URL         // without Did
	Page        any              // as html/template takes it
}

// render writes nothing if it fails.
func (s *Server) render(w http.ResponseWriter, r *http.Request, status int, name, title string, page any) error {
	f := frame{Name: name, Title: title, Visitor: visitorOf(r.Context()), Here: withQuery(r.URL, "did", ""), Page: page}
	if f.Visitor != (visitor{}) {
		if err := s.addNews(r, &f); err != nil {
			return err
		}
	}
	var html bytes.Buffer
	if err := templates()[name].Execute(&html, f); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(bytes.Map(withoutReordering, html.Bytes())) // fails only if the client has gone
	return nil
}

func (s *Server) addNews(r *http.Request, f *frame) (err error) {
	if number := numberIn(r.URL.Query().Get("did")); number > 0 {
		latest, err := s.db.LogBefore(r.Context(), number+1, 1)
		if err != nil {
			return err
		}
		if len(latest) == 1 && latest[0].Number == number {
			f.Did = &latest[0]
		}
	}
	f.Waiting, err = s.db.Waiting(r.Context(), "")
	return err
}

// withoutReordering keeps a name from reversing the text around it, or from passing for another.
func withoutReordering(c rune) rune {
	if 0x202a <= c && c <= 0x202e || 0x2066 <= c && c <= 0x2069 {
		return unicode.ReplacementChar
	}
	return c
}

// withQuery returns an address with one parameter set, or with an empty value removed.
func withQuery(address *url.URL, name, value string) *url.URL {
	query := address.Query()
	if query.Del(name); value != "" {
		query.Set(name, value)
	}
	return &url.URL{Path: address.Path, RawQuery: query.Encode()}
}

// assetVersion changes with any static file, so that browsers may keep them for good.
var assetVersion = sync.OnceValue(func() string {
	names, _ := fs.Glob(files, "static/*") // the pattern is well formed
	hash := sha256.New()
	for _, name := range names {
		content, _ := files.ReadFile(name) // it is embedded
		hash.Write(content)
	}
	return fmt.Sprintf("%.6x", hash.Sum(nil))
})

func serveAsset(w http.ResponseWriter, r *http.Request) error {
	content, err := files.ReadFile(path.Join("static", path.Base(r.PathValue("file"))))
	if err != nil {
		return refuse(http.StatusNotFound, "there is nothing at %s", r.URL.Path)
	}
	if r.URL.RawQuery == assetVersion() {
		w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	}
	http.ServeContent(w, r, r.PathValue("file"), time.Time{}, bytes.NewReader(content))
	return nil
}
