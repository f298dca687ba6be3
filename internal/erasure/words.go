package erasure

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/whodid/whodid/internal/record"
)

// mostWords is the longest phrase.
const mostWords = 15

func isASCIIWord(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' }

func isWordRune(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) || unicode.IsMark(c) }

// standsAlone holds for scripts that put no spaces around a name. Each character counts as a word.
func standsAlone(c rune) bool {
	return c >= 0x1100 && unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}

// nextWord finds the first run of letters and digits from a position on. At the end, start is len(text).
func nextWord(text string, from int) (start, end int) {
	start = from
	for end = from; end < len(text); {
		if c := text[end]; c < utf8.RuneSelf {
			if end++; isASCIIWord(c) {
				continue
			} else if end-1 > start {
				return start, end - 1
			}
			start = end
			continue
		}
		c, size := utf8.DecodeRuneInString(text[end:])
		switch word, alone := isWordRune(c), standsAlone(c); {
		case (!word || alone) && end > start:
			return start, end
		case alone:
			return start, end + size
		case !word:
			start = end + size
		}
		end += size
	}
	return start, end
}

func fold(word string) string {
	for i := range len(word) {
		if word[i] >= utf8.RuneSelf {
			return record.FoldName(word)
		}
	}
	return strings.ToLower(word)
}

func foldedWords(text string) (words []string) {
	for start, end := nextWord(text, 0); start < len(text); start, end = nextWord(text, end) {
		words = append(words, fold(text[start:end]))
	}
	return words
}

// hint is a keyed FNV-1a of the folded word, cut to 16 bits.
func (l *List) hint(word string) int {
	sum, folded := l.seed, false
	for i := 0; i < len(word); i++ {
		if word[i] >= utf8.RuneSelf && !folded {
			word, sum, folded, i = fold(word), l.seed, true, -1
			continue
		}
		sum = (sum ^ uint32(word[i]|0x20)) * 16777619
	}
	return int(uint16(sum>>16 ^ sum))
}

// joinsWords reports whether the gap after a word can lie within a name, which a quoted mail may wrap.
func joinsWords(word, gap string) bool {
	if endsSentence := len(gap) > 1 && gap[0] == '.' && len(word) > 2; endsSentence {
		return false
	}
	return len(gap) <= 16 && strings.Count(gap, "\n") <= 1 && strings.Trim(gap, " \t\r\n>.,_-+:'’?()\u00a0\uFFFD") == ""
}
