package record

import "testing"

func TestPublicForgeUsersGetThePlatformUUID(t *testing.T) {
	for key, want := range map[AccountKey]string{
		{GitHub, GitHubHost, "1"}:          "01000000-0100-0000-0000-000000000000",
		{GitHub, GitHubHost, "583231"}:     "010008e6-3f00-0000-0000-000000000000",
		{GitHub, GitHubHost, "4294967295"}: "01ffffff-ff00-0000-0000-000000000000",
		{GitLab, GitLabHost, "12345"}:      "02000030-3900-0000-0000-000000000000",
	} {
		if got := key.UUID().String(); got != want {
			t.Errorf("%v has %s, want %s", key, got, want)
		}
	}
}

func TestEveryOtherAccountGetsItsOwnUUIDv5(t *testing.T) {
	seen := map[string]AccountKey{}
	for _, key := range []AccountKey{
		{GitHub, GitHubHost, "4294967296"}, {GitHub, "git.kiln.example", "1"}, {GitLab, "git.kiln.example", "1"},
		Signature("Bo", "bo@kiln.example"), Sender("Bo", "bo@kiln.example"), Signature("B\xf8", ""), Signature("B\xf9", ""),
	} {
		id := key.UUID()
		if other, taken := seen[id.String()]; taken || id[6]>>4 != 5 {
			t.Errorf("%v has %s, of version %d; it is also that of %v", key, id, id[6]>>4, other)
		}
		seen[id.String()] = key
	}
}

// Users keep these ids in their own tables, so no release may derive another.
func TestASignaturesIDIsFixed(t *testing.T) {
	const want = "git:Signature:4c6bff76-9ad1-5339-83ef-8f2f81979e94"
	if got := Signature("Mira Holt", "mira@kiln.example").PublicID(""); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestParseNoreply(t *testing.T) {
	for address, want := range map[string]Noreply{
		"4242+Ivy@Users.Noreply.GitHub.com":       {AccountKey{GitHub, GitHubHost, "4242"}, "Ivy"},
		"007+ivy@users.noreply.github.com":        {AccountKey{GitHub, GitHubHost, "7"}, "ivy"},
		"12-ivy@users.noreply.github.com":         {AccountKey{GitHub, GitHubHost, ""}, "12-ivy"},
		"12-ivy-b@users.noreply.gitlab.com":       {AccountKey{GitLab, GitLabHost, "12"}, "ivy-b"},
		"9+ivy@users.noreply.git.kiln.example":    {AccountKey{GitHub, "git.kiln.example", "9"}, "ivy"},
		"0+ivy@users.noreply.github.com":          {},
		"ivy@users.noreply.gitlab.com":            {},
		"4242+ivy@kiln.example":                   {},
		"4242+ivy@not.users.noreply.kiln.example": {},
	} {
		if got, ok := ParseNoreply(address); ok != (want != Noreply{}) || ok && got != want {
			t.Errorf("%s gives %v, %v; want %v", address, got, ok, want)
		}
	}
}
