package github

import (
	"testing"

	"github.com/whodid/whodid/internal/source/forge"
)

func TestEndpoints(t *testing.T) {
	for _, c := range []struct{ host, server, override, api, graphQL string }{
		{"github.com", "", "", "https://api.github.com", "https://api.github.com/graphql"},
		{"kiln.ghe.com", "", "", "https://api.kiln.ghe.com", "https://api.kiln.ghe.com/graphql"},
		{"git.kiln.example", "", "https://cache.example", "https://git.kiln.example/api/v3", "https://git.kiln.example/api/graphql"},
		{"github.com", "", "https://cache.example/", "https://cache.example", "https://cache.example/graphql"},
		{"github.com", "https://git.kiln.example", "https://git.kiln.example/api/v3", "https://api.github.com", "https://api.github.com/graphql"},
	} {
		t.Setenv("GITHUB_SERVER_URL", c.server)
		t.Setenv("GITHUB_API_URL", c.override)
		t.Setenv("GITHUB_GRAPHQL_URL", "")
		if api, graphQL := endpoints(forge.Site{Scheme: "https", Host: c.host}); api != c.api || graphQL != c.graphQL {
			t.Errorf("%+v: got %s and %s", c, api, graphQL)
		}
	}
}
