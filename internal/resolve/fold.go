package resolve

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// latin spells the letters that lose more than an accent on the way to ASCII.
var latin = map[rune]string{
	'ß': "ss", 'æ': "ae", 'œ': "oe", 'ø': "o", 'ł': "l", 'đ': "d", 'ð': "d", 'þ': "th", 'ı': "i", 'ħ': "h",

	'а': "a", 'б': "b", 'в': "v", 'г': "g", 'д': "d", 'е': "e", 'ж': "zh", 'з': "z", 'и': "i", 'й': "y", 'к': "k",
	'л': "l", 'м': "m", 'н': "n", 'о': "o", 'п': "p", 'р': "r", 'с': "s", 'т': "t", 'у': "u", 'ф': "f", 'х': "kh",
	'ц': "ts", 'ч': "ch", 'ш': "sh", 'щ': "shch", 'ъ': "", 'ы': "y", 'ь': "", 'э': "e", 'ю': "yu", 'я': "ya",
	'і': "i", 'є': "ye", 'ґ': "g", 'ј': "j", 'љ': "lj", 'њ': "nj", 'ћ': "c", 'ђ': "d", 'џ': "dz",

	'α': "a", 'β': "v", 'γ': "g", 'δ': "d", 'ε': "e", 'ζ': "z", 'η': "i", 'θ': "th", 'ι': "i", 'κ': "k", 'λ': "l",
	'μ': "m", 'ν': "n", 'ξ': "x", 'ο': "o", 'π': "p", 'ρ': "r", 'σ': "s", 'ς': "s", 'τ': "t", 'υ': "y", 'φ': "f",
	'χ': "ch", 'ψ': "ps", 'ω': "o",
}

// appendFolded appends the form in which names are compared: words of lower-case letters and
// digits, without accents, with one space between them. Greek and Cyrillic become Latin.
func appendFolded(folded []byte, text string) []byte {
	start, gap := len(folded), false
	for i := 0; i < len(text); {
		c, size := rune(text[i]), 1
		if c >= utf8.RuneSelf {
			// A byte that is not UTF-8 stands for the code point with its number.
			if decoded, n := utf8.DecodeRuneInString(text[i:]); n > 1 {
				c, size = decoded, n
			}
		}
		i += size
		if c == '\'' || c == '’' {
			continue
		}
		if !unicode.IsLetter(c) && !unicode.IsDigit(c) && (c < utf8.RuneSelf || !unicode.IsMark(c)) {
			gap = len(folded) > start
			continue
		}
		if gap {
			folded, gap = append(folded, ' '), false
		}
		if c = unicode.ToLower(c); c < utf8.RuneSelf {
			folded = append(folded, byte(c))
		} else {
			folded = appendLetter(folded, c)
		}
	}
	return folded
}

func appendLetter(folded []byte, letter rune) []byte {
	if spelling, ok := latin[letter]; ok {
		return append(folded, spelling...)
	}
	for _, c := range norm.NFKD.String(string(letter)) {
		c = unicode.ToLower(c)
		if spelling, ok := latin[c]; ok {
			folded = append(folded, spelling...)
		} else if isAccent := 0x300 <= c && c <= 0x36f; !isAccent && c != ' ' {
			folded = utf8.AppendRune(folded, c)
		}
	}
	return folded
}

// appendRunTogether appends the folded words without the spaces between them.
func appendRunTogether(folded []byte, text string) []byte {
	end := len(folded)
	folded = appendFolded(folded, text)
	for _, c := range folded[end:] {
		if c != ' ' {
			folded[end] = c
			end++
		}
	}
	return folded[:end]
}

// isUnspacedName reports whether the text is a whole Chinese, Japanese or Korean name, which needs
// no space between its parts.
func isUnspacedName(text string) bool {
	letters := 0
	for _, c := range text {
		switch {
		case c > unicode.MaxLatin1 && unicode.In(c, unicode.Han, unicode.Hangul, unicode.Hiragana, unicode.Katakana):
			letters++
		case !unicode.IsSpace(c):
			return false
		}
	}
	return letters >= 2
}

func hasLetterOrDigit(text string) bool {
	return strings.ContainsFunc(text, func(c rune) bool {
		return unicode.IsLetter(c) || unicode.IsDigit(c) || c == utf8.RuneError
	})
}

func isDigit(c rune) bool { return '0' <= c && c <= '9' }

func commonPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
