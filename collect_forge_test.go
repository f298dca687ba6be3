package whodid

import "testing"

func TestAzuresOldAddressesNameTheSamePlaces(t *testing.T) {
	for given, want := range map[string]string{
		"https://Kiln.visualstudio.com/Works/_git/Oven":                   "https://dev.azure.com/kiln/Works/_git/Oven",
		"https://kiln.visualstudio.com/DefaultCollection/Works/_git/Oven": "https://dev.azure.com/kiln/Works/_git/Oven",
		"https://kiln.visualstudio.com/defaultcollection/":                "https://dev.azure.com/kiln",
		"https://kiln.visualstudio.com.fern.example/Works":                "https://kiln.visualstudio.com.fern.example/Works",
	} {
		if at, _ := parsePlace(given); at.location() != want {
			t.Errorf("%s: got %s, want %s", given, at.location(), want)
		}
	}
}

func TestAForgesSourceIsFoundAsItWasCollected(t *testing.T) {
	glaze := Source{Kind: "github", Location: "https://github.com/kiln/glaze"}
	for location, want := range map[string]bool{
		"github.com/Kiln/Glaze":                 true,
		"github.com/kiln":                       true,
		"https://www.github.com/kiln/glaze.git": true,
		"github.com/kiln/gla":                   false,
	} {
		if got := isAt(glaze, location); got != want {
			t.Errorf("%s: got %t", location, got)
		}
	}
}

func TestNoPasswordIsShown(t *testing.T) {
	for given, want := range map[string]string{
		"https://mira:secret@git.kiln.example/glaze":       "https://git.kiln.example/glaze",
		"https://mira:se/cr@et@git.kiln.example/glaze":     "https://git.kiln.example/glaze",
		"https://token@git.kiln.example/glaze":             "https://git.kiln.example/glaze",
		"https://lists.kiln.example:8443/dev@kiln.example": "https://lists.kiln.example:8443/dev@kiln.example",
		"https://lists.kiln.example/dev@kiln.example":      "https://lists.kiln.example/dev@kiln.example",
	} {
		if got := withoutPassword(given); got != want {
			t.Errorf("%s: got %s", given, got)
		}
	}
}
