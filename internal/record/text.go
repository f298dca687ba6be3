package record

import (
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
	bare := strings.Map(func(c rune) rune {
		if c >= utf8.RuneSelf && unicode.Is(unicode.Mn, c) {
			return -1
		}
		return unicode.ToLower(c)
	}, norm.NFD.String(Text(name)))
	return strings.Join(strings.Fields(bare), " ")
}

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
