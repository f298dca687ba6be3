package mail

import (
	"bytes"
	"cmp"
	"io"
	"path"
	"strings"

	"github.com/emersion/go-message"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/whodid/whodid/internal/record"
	"github.com/whodid/whodid/internal/source/mail/quotes"
)

// content is what the parts of a message hold.
type content struct {
	plain         []string
	html          []string // stands in where there is no plain text
	wrapped       string   // so does the text of an enclosed message
	patchAttached bool
	damaged       bool // some part could not be decoded in full
	past          excess
}

// readContent decodes as much as it can. If the MIME structure yields nothing, the text is the
// body as it was sent.
func readContent(h header, body []byte, depth int) (c content) {
	contentType, encoding := h.get("Content-Type"), h.get("Content-Transfer-Encoding")
	if contentType == "" && encoding == "" {
		return content{plain: []string{string(body)}}
	}
	var mimeHeader message.Header
	mimeHeader.Set("Content-Type", contentType)
	mimeHeader.Set("Content-Transfer-Encoding", encoding)
	entity, err := message.New(mimeHeader, bytes.NewReader(body))
	c.damaged = err != nil
	parts := 0
	err = entity.Walk(func(path []int, part *message.Entity, undecodable error) error {
		if parts++; parts > maxParts {
			c.past |= pastParts
			return errTooManyParts
		} else if len(path) > maxNesting {
			c.past |= pastNesting
			return errTooManyParts
		}
		c.damaged = c.damaged || undecodable != nil
		c.add(part, depth)
		return nil
	})
	if c.damaged = c.damaged || err != nil; c.damaged && c.text() == "" {
		c.plain = []string{string(body)}
	}
	return c
}

func (c *content) add(part *message.Entity, depth int) {
	mediaType, typeParams, _ := part.Header.ContentType()
	mediaType, _, _ = strings.Cut(strings.ToLower(mediaType), ";") // it is the whole value if malformed
	disposition, params, _ := part.Header.ContentDisposition()
	file := cmp.Or(params["filename"], typeParams["name"])
	switch extension := strings.ToLower(path.Ext(file)); {
	case extension == ".patch" || extension == ".diff" || mediaType == "text/x-patch" || mediaType == "text/x-diff":
		c.patchAttached = true
	case disposition == "attachment" || file != "" && len(c.plain) > 0:
	case mediaType == "text/html":
		if text := c.read(part); text != "" {
			c.html = append(c.html, text)
		}
	case mediaType == "message/rfc822" && depth == maxEnclosed:
		c.past |= pastEnclosed
	case mediaType == "message/rfc822" && c.wrapped == "":
		raw, past := firstLines([]byte(c.read(part)))
		h, body := splitMessage(raw)
		inner := readContent(h, body, depth+1)
		c.wrapped, c.past = inner.text(), c.past|past|inner.past
	case mediaType == "text/plain" || mediaType == "text/enriched" || !strings.Contains(mediaType, "/"):
		if text := c.read(part); strings.TrimSpace(text) != "" {
			c.plain = append(c.plain, text)
		}
	}
}

func (c *content) read(part *message.Entity) string {
	var text strings.Builder
	_, err := io.Copy(&text, part.Body)
	c.damaged = c.damaged || err != nil
	return text.String()
}

// text is the plain text, with Unix line ends. A list adds its footer to an HTML mail as a plain
// part of its own, so plain text that is only a footer does not count.
func (c *content) text() string {
	text := strings.Join(c.plain, "\n")
	if c.html != nil || c.wrapped != "" {
		if len(text) < 2000 && quotes.Strip(text) == "" && !strings.Contains(text, "\n>") {
			text = cmp.Or(htmlText(strings.Join(c.html, "")), c.wrapped) + "\n" + text
		}
	}
	return record.Text(strings.ReplaceAll(text, "\r\n", "\n"))
}

// htmlText renders HTML as lines of text, with ">" before those in a blockquote.
func htmlText(source string) string {
	var page htmlPage
	for tokens := html.NewTokenizer(strings.NewReader(source)); ; {
		switch tokens.Next() {
		case html.ErrorToken:
			page.endLine()
			return strings.TrimSpace(page.text.String())
		case html.TextToken:
			page.write(string(tokens.Text()))
		case html.StartTagToken, html.SelfClosingTagToken:
			page.tag(tokens.Token().DataAtom, +1)
		case html.EndTagToken:
			page.tag(tokens.Token().DataAtom, -1)
		}
	}
}

type htmlPage struct {
	text, line           strings.Builder
	quoted, hidden, kept int // how many blockquote, unseen and pre elements are open
}

func (p *htmlPage) write(text string) {
	switch {
	case p.hidden > 0:
	case p.kept == 0:
		p.line.WriteString(text)
	default:
		for line := range strings.Lines(text) {
			p.line.WriteString(strings.TrimRight(line, "\r\n"))
			if strings.HasSuffix(line, "\n") {
				p.breakLine()
			}
		}
	}
}

func (p *htmlPage) tag(name atom.Atom, step int) {
	switch name {
	case atom.Style, atom.Script, atom.Title:
		p.hidden = max(p.hidden+step, 0)
	case atom.Br:
		p.breakLine()
	case atom.Blockquote:
		p.endLine()
		p.quoted = max(p.quoted+step, 0)
	case atom.Pre:
		p.endLine()
		p.kept = max(p.kept+step, 0)
	case atom.P, atom.Div, atom.Tr, atom.Li, atom.Hr, atom.H1, atom.H2, atom.H3, atom.H4:
		p.endLine()
	case atom.Td, atom.Th:
		p.line.WriteByte(' ')
	}
}

func (p *htmlPage) endLine() {
	if strings.TrimSpace(p.line.String()) != "" {
		p.breakLine()
	}
	p.line.Reset() // or white space would pile up, and be read again at every tag
}

func (p *htmlPage) breakLine() {
	const deepest = 8 // so that the text cannot grow with the square of the source
	line := p.line.String()
	if p.kept == 0 {
		line = strings.Join(strings.Fields(line), " ")
	}
	p.text.WriteString(strings.Repeat("> ", min(p.quoted, deepest)) + line + "\n")
	p.line.Reset()
}
