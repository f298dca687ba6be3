// Package jira reads issues from Jira Server, Data Center and Cloud, and from files of their JSON.
package jira

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// fieldList is what issue.Fields needs. Cloud's search sends no field unless asked.
const fieldList = "summary,description,reporter,assignee,status,resolution,resolutiondate,created,updated,comment"

type issue struct {
	ID     json.Number `json:"id"`
	Key    string      `json:"key"`
	Self   string      `json:"self"`
	Fields struct {
		Summary     string   `json:"summary"`
		Description richText `json:"description"`
		Reporter    *user    `json:"reporter"`
		Assignee    *user    `json:"assignee"`
		Status      struct {
			Name     string `json:"name"`
			Category struct {
				Key string `json:"key"`
			} `json:"statusCategory"`
		} `json:"status"`
		Resolution *struct {
			Name string `json:"name"`
		} `json:"resolution"`
		Resolved stamp       `json:"resolutiondate"`
		Created  stamp       `json:"created"`
		Updated  stamp       `json:"updated"`
		Comment  commentPage `json:"comment"`
	} `json:"fields"`
	Changelog struct {
		Total     int      `json:"total"`
		Histories []change `json:"histories"`
	} `json:"changelog"`
}

type user struct {
	AccountID   string `json:"accountId"`
	AccountType string `json:"accountType"`
	Key         string `json:"key"`
	Name        string `json:"name"`
	DisplayName string `json:"displayName"`
	Email       string `json:"emailAddress"`
	Avatars     struct {
		Large string `json:"48x48"`
	} `json:"avatarUrls"`
}

type commentPage struct {
	Total    int       `json:"total"`
	Comments []comment `json:"comments"`
}

type comment struct {
	ID      json.Number `json:"id"`
	Author  *user       `json:"author"`
	Editor  *user       `json:"updateAuthor"`
	Body    richText    `json:"body"`
	Created stamp       `json:"created"`
	Updated stamp       `json:"updated"`
}

type change struct {
	Author  *user `json:"author"`
	Created stamp `json:"created"`
	Items   []struct {
		Field string `json:"field"`
		From  string `json:"fromString"`
		To    string `json:"toString"`
	} `json:"items"`
}

// stamp is a time as Jira writes it: RFC 3339, but for the colon in the offset.
type stamp struct{ time.Time }

func (s *stamp) UnmarshalJSON(data []byte) error {
	text := strings.Trim(string(data), `"`)
	if text == "null" || text == "" {
		return nil
	}
	for _, layout := range []string{"2006-01-02T15:04:05Z0700", time.RFC3339} {
		if at, err := time.Parse(layout, text); err == nil {
			s.Time = at.UTC()
			return nil
		}
	}
	return fmt.Errorf("the time %.40q is not of the form 2024-01-05T10:00:00.000+0000", text)
}

// richText is wiki markup, or the text of the document tree that version 3 of the API sends.
type richText string

func (r *richText) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, (*string)(r))
	}
	var root node
	if err := json.Unmarshal(data, &root); err != nil {
		return err
	}
	var text strings.Builder
	root.write(&text)
	*r = richText(strings.TrimSpace(text.String()))
	return nil
}

type node struct {
	Type  string `json:"type"`
	Text  string `json:"text"`
	Attrs struct {
		Text string `json:"text"` // of a mention, an emoji or a status
		URL  string `json:"url"`  // of a card
	} `json:"attrs"`
	Content []node `json:"content"`
}

func (n node) write(text *strings.Builder) {
	text.WriteString(n.Text + n.Attrs.Text + n.Attrs.URL)
	for _, child := range n.Content {
		child.write(text)
	}
	switch n.Type {
	case "paragraph", "heading", "codeBlock", "hardBreak":
		text.WriteByte('\n')
	}
}
