package web

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/whodid/whodid"
)

// visitor is who makes a request.
type visitor struct {
	Name     string
	Curates  bool
	HasToken bool
}

type visitorKey struct{}

// visitorOf is the zero visitor on a public route.
func visitorOf(ctx context.Context) visitor {
	who, _ := ctx.Value(visitorKey{}).(visitor)
	return who
}

// cookieName has the port in it, since browsers share cookies among the servers of one host.
func (s *Server) cookieName() string { return "whodid_" + s.URL[strings.LastIndexByte(s.URL, ':')+1:] }

// identify lets this machine's users in without a token until the database has had one.
func (s *Server) identify(r *http.Request) (visitor, error) {
	if scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return s.holderOf(r, secret)
	}
	if cookie, err := r.Cookie(s.cookieName()); err == nil {
		return s.holderOf(r, cookie.Value)
	}
	return s.withoutToken(r, "this server needs a token, sent as \"Authorization: Bearer TOKEN\"")
}

func (s *Server) holderOf(r *http.Request, secret string) (visitor, error) {
	token, err := s.db.Authenticate(r.Context(), secret)
	if errors.Is(err, whodid.ErrNotFound) {
		return s.withoutToken(r, err.Error())
	}
	return visitor{Name: token.Name, Curates: token.Access == whodid.Curate, HasToken: true}, err
}

func (s *Server) withoutToken(r *http.Request, refusal string) (visitor, error) {
	tokens, err := s.db.Tokens(r.Context())
	switch {
	case err != nil:
		return visitor{}, err
	case s.NeedsToken || len(tokens) > 0:
		return visitor{}, refuse(http.StatusUnauthorized, "%s", refusal)
	case r.Header.Get("Forwarded")+r.Header.Get("X-Forwarded-For")+r.Header.Get("X-Real-Ip") != "":
		return visitor{}, refuse(http.StatusUnauthorized, "a request through a proxy needs a token; make one with `whodid token create NAME`")
	}
	return visitor{Name: s.User, Curates: true}, nil
}

type signInPage struct{ Next, Problem string }

// askForToken stands in for whatever page was wanted, and leads back to it.
func (s *Server) askForToken(w http.ResponseWriter, r *http.Request, page signInPage) error {
	return s.render(w, r, http.StatusUnauthorized, "signin", "Sign in", page)
}

func (s *Server) signIn(w http.ResponseWriter, r *http.Request) error {
	secret, next := strings.TrimSpace(r.PostFormValue("token")), localAddress(r.PostFormValue("next"))
	if _, err := s.db.Authenticate(r.Context(), secret); errors.Is(err, whodid.ErrNotFound) {
		return s.askForToken(w, r, signInPage{next.String(), err.Error()})
	} else if err != nil {
		return err
	}
	const month = 30 * 24 * 60 * 60
	s.setCookie(w, r, secret, month)
	return seeOther(w, next)
}

func (s *Server) signOut(w http.ResponseWriter, r *http.Request) error {
	s.setCookie(w, r, "", -1)
	return seeOther(w, localAddress("/"))
}

func (s *Server) setCookie(w http.ResponseWriter, r *http.Request, secret string, seconds int) {
	http.SetCookie(w, &http.Cookie{
		Name: s.cookieName(), Value: secret, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: strings.HasPrefix(r.Header.Get("Origin"), "https://"),
	})
}

// localAddress keeps the path and query of an address that a form sent, so that it cannot lead away.
func localAddress(address string) *url.URL {
	given, err := url.Parse(address)
	if err != nil {
		return &url.URL{Path: "/"}
	}
	return &url.URL{Path: "/" + strings.TrimLeft(given.Path, "/"), RawQuery: given.Query().Encode()}
}

func seeOther(w http.ResponseWriter, to *url.URL) error {
	w.Header().Set("Location", to.String())
	w.WriteHeader(http.StatusSeeOther)
	return nil
}
