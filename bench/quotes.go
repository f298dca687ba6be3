package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/whodid/whodid/internal/source/mail/quotes"
)

// quoteCase is a labelled message from any of the sets. Spans count characters.
type quoteCase struct {
	Text        string
	Labels      [][3]json.RawMessage // Webis: start, end and class
	Denotations []span               // Quagga
	Input       string
	Expected    *string
}

type span struct {
	Start, End int
	Type       string
}

// fate is what should happen to a line.
type fate int

const (
	unscored fate = iota
	keep
	remove
)

// quoteScore counts lines that are not blank.
type quoteScore struct{ own, lost, foreign, left int }

func (s quoteScore) lostShare() float64 { return 100 * float64(s.lost) / float64(s.own) }
func (s quoteScore) leftShare() float64 { return 100 * float64(s.left) / float64(s.foreign) }

func measureQuotes(_ context.Context, b *bench, _ []string) error {
	const webis = "webis-gmane/annotations-final-validation.jsonl"
	for i, set := range []struct {
		name, file   string
		first, every int
		judge        func(c *quoteCase, line string, at span) fate
	}{
		{"Webis", webis, 0, 1, webisFate},
		{"Webis, even half", webis, 0, 2, webisFate},
		{"Webis, odd half", webis, 1, 2, webisFate},
		{"Quagga ASF, train", "quagga-asf/train.jsonl", 0, 1, quaggaFate},
		{"Quagga ASF, test", "quagga-asf/test.jsonl", 0, 1, quaggaFate},
		{"Discourse", "discourse/cases.jsonl", 0, 1, expectedFate},
		{"Talon", "talon/cases.jsonl", 0, 1, expectedFate},
		{"GitHub", "github-email-reply-parser/cases.jsonl", 0, 1, expectedFate},
	} {
		cases, err := readQuoteCases(set.file)
		if err != nil {
			return err
		}
		var score quoteScore
		for at := set.first; at < len(cases); at += set.every {
			score.add(&cases[at], set.judge)
		}
		fmt.Printf("%s: lost %d of %d own lines (%.1f%%), left %d of %d others (%.1f%%)\n",
			set.name, score.lost, score.own, score.lostShare(), score.left, score.foreign, score.leftShare())
		if i == 0 {
			b.atMost("% of paragraph lines lost", score.lostShare(), 1.5)
			b.atMost("% of quotes, markers, headers and footers left", score.leftShare(), 7)
		}
	}
	return nil
}

func readQuoteCases(name string) (cases []quoteCase, err error) {
	path, err := corpus("quotes", name)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	for decoder := json.NewDecoder(file); ; {
		var c quoteCase
		if err := decoder.Decode(&c); errors.Is(err, io.EOF) {
			return cases, nil
		} else if err != nil {
			return nil, err
		}
		for _, label := range c.Labels {
			var s span
			if err := errors.Join(json.Unmarshal(label[0], &s.Start), json.Unmarshal(label[1], &s.End), json.Unmarshal(label[2], &s.Type)); err != nil {
				return nil, err
			}
			c.Denotations = append(c.Denotations, s)
		}
		cases = append(cases, c)
	}
}

func (s *quoteScore) add(c *quoteCase, judge func(*quoteCase, string, span) fate) {
	text := c.Text + c.Input
	removed, at := quotes.Removed(text), span{End: -1}
	for i, line := range strings.Split(text, "\n") {
		at = span{Start: at.End + 1, End: at.End + 1 + utf8.RuneCountInString(line)}
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		switch judge(c, line, at) {
		case keep:
			if s.own++; removed[i] {
				s.lost++
			}
		case remove:
			if s.foreign++; !removed[i] {
				s.left++
			}
		}
	}
}

func (s span) overlap(other span) int { return min(s.End, other.End) - max(s.Start, other.Start) }

// webisFate goes by the class that covers most of the line.
func webisFate(c *quoteCase, _ string, at span) fate {
	most := slices.MaxFunc(c.Denotations, func(a, b span) int { return a.overlap(at) - b.overlap(at) })
	switch {
	case most.overlap(at) <= 0:
	case most.Type == "paragraph":
		return keep
	case slices.Contains([]string{"quotation", "quotation_marker", "inline_headers", "mua_signature"}, most.Type):
		return remove
	}
	return unscored
}

// quaggaFate keeps the first Body, and removes the headers and the later bodies. Signatures go
// unscored, and so do the lines with ">" in the first Body, which the set does not tell from prose.
func quaggaFate(c *quoteCase, line string, at span) fate {
	result, firstStart := unscored, len(c.Text)
	for _, s := range c.Denotations {
		if s.Type == "Body" {
			firstStart = min(firstStart, s.Start)
		}
	}
	for _, s := range c.Denotations {
		switch own := s.Start == firstStart; {
		case 2*s.overlap(at) <= at.End-at.Start:
		case s.Type == "Body/Signature" || s.Type == "Body" && own && line[0] == '>':
			return unscored
		case s.Type == "Body" && own:
			result = keep
		case s.Type == "Body" || s.Type == "Header":
			result = remove
		}
	}
	return result
}

// expectedFate keeps the lines of the expected text. These sets keep quotes that stand between
// answers, which go unscored.
func expectedFate(c *quoteCase, line string, _ span) fate {
	if c.Expected == nil {
		return unscored
	}
	for expected := range strings.Lines(*c.Expected) {
		if strings.TrimSpace(expected) != line {
			continue
		}
		if line[0] == '>' {
			return unscored
		}
		return keep
	}
	return remove
}
