package record

import (
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Text makes raw bytes storable and showable: NUL and what is not UTF-8 become U+FFFD.
func Text(raw string) string {
	if utf8.ValidString(raw) && strings.IndexByte(raw, 0) < 0 {
		return raw
	}
	return strings.ReplaceAll(strings.ToValidUTF8(raw, "\uFFFD"), "\x00", "\uFFFD")
}

// FoldAddress is the form in which addresses are compared: trimmed and in lower case. Only ASCII
// is folded in bytes that are not UTF-8, so that two such addresses stay distinct.
func FoldAddress(address string) string {
	address = strings.TrimSpace(address)
	if utf8.ValidString(address) {
		return strings.ToLower(address)
	}
	return LowerASCII(address)
}

// FoldName is the form in which names are looked up: in lower case, without accents, and with
// single spaces.
func FoldName(name string) string {
	if isPlain(name) {
		return strings.ToLower(name)
	}
	bare := strings.Map(func(c rune) rune {
		switch c = unicode.ToLower(c); {
		case c < utf8.RuneSelf:
		case unicode.Is(unicode.Mn, c):
			return -1
		case stroked[c] != 0:
			return stroked[c]
		}
		return c
	}, norm.NFD.String(Text(name)))
	return strings.Join(strings.Fields(bare), " ")
}

// isPlain reports whether text is visible ASCII, with single spaces between its words.
func isPlain(text string) bool {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == ' ' && (i == 0 || i == len(text)-1 || text[i-1] == ' ') {
			return false
		}
	}
	return true
}

// stroked has the letters whose marks Unicode does not take apart from them.
var stroked = map[rune]rune{'ø': 'o', 'ł': 'l', 'đ': 'd', 'ħ': 'h', 'ı': 'i'}

// LowerASCII folds A to Z and leaves every other byte alone, as git does.
func LowerASCII(s string) string {
	folded := []byte(s)
	for i, c := range folded {
		if 'A' <= c && c <= 'Z' {
			folded[i] = c + 'a' - 'A'
		}
	}
	return string(folded)
}

// ParseWebURL reads an http or https address that has a host.
func ParseWebURL(text string) (*url.URL, bool) {
	address, err := url.Parse(text)
	return address, err == nil && address.Host != "" && (address.Scheme == "http" || address.Scheme == "https")
}
