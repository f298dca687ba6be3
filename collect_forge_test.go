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
