package testenv

import (
	"bytes"
	"io"
	"net/http"
	"net/http/cgi"
	"os/exec"
)

// ServeGit hands a fetch to git's own server. The path is the request's, from the repository on.
func ServeGit(w http.ResponseWriter, r *http.Request, dir, path string) {
	program, err := exec.LookPath("git")
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotImplemented)
		return
	}
	body, _ := io.ReadAll(r.Body) // CGI takes no chunked body
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	r.URL.Path = "/" + path
	backend := cgi.Handler{Path: program, Args: []string{"http-backend"}, Env: []string{"GIT_HTTP_EXPORT_ALL=1", "GIT_PROJECT_ROOT=" + dir}}
	backend.ServeHTTP(w, r)
}
