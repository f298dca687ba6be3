package mail

import (
	netmail "net/mail"
	"strings"
	"time"

	"github.com/whodid/whodid/internal/record"
)

// sentAt is the Date, or else when the last server received the message. The zone is the sender's.
func (h header) sentAt() (time.Time, record.Zone) {
	date := h.get("Date")
	if at := parseDate(date); !at.IsZero() {
		_, offset := at.Zone()
		known := offset != 0 || strings.Contains(date, "+0000")
		return at.UTC(), record.Zone{Minutes: int16(offset / 60), Known: known}
	}
	for _, received := range h.all("Received") {
		if at := parseDate(received[strings.LastIndexByte(received, ';')+1:]); !at.IsZero() {
			return at.UTC(), record.Zone{}
		}
	}
	return time.Time{}, record.Zone{}
}

// zoneOffsets gives meaning to the names that Go would read by this machine's own zone.
var zoneOffsets = map[string]string{
	"UT": "-0000", "UTC": "-0000", "GMT": "-0000", "Z": "-0000",
	"EST": "-0500", "EDT": "-0400", "CST": "-0600", "CDT": "-0500", "MST": "-0700", "MDT": "-0600",
	"PST": "-0800", "PDT": "-0700", "CET": "+0100", "CEST": "+0200", "MET": "+0100", "JST": "+0900",
}

// layouts has the usual form of a date and then those that net/mail does not take.
var layouts = []string{
	"Mon, 2 Jan 2006 15:04:05 -0700", "Mon Jan 2 15:04:05 2006",
	"Mon Jan 2 15:04:05 2006 -0700", "Mon Jan 2 15:04:05 -0700 2006", "Mon Jan 2 15:04 2006",
	"Mon, 2 Jan 2006 15:04:05", "2 Jan 2006 15:04:05", "Mon, 2 January 2006 15:04:05 -0700",
	"Mon, 2 Jan 2006 15:04:05 -07:00", "Mon 2 Jan 2006 15:04:05 -0700", time.RFC3339, "2006-01-02 15:04:05 -0700",
}

// parseDate returns the zero time for what is no date, or one from a clock that was never set.
func parseDate(value string) time.Time {
	value, _, _ = strings.Cut(value, "(")
	words := strings.Fields(value)
	if len(words) == 0 {
		return time.Time{}
	}
	for i, word := range words {
		if offset, named := zoneOffsets[word]; named {
			words[i] = offset
		}
	}
	value = strings.Join(words, " ")
	at, err := time.Parse(layouts[0], value)
	for i := 1; err != nil && i < len(layouts); i++ {
		at, err = time.Parse(layouts[i], value)
	}
	if err != nil {
		at, err = netmail.ParseDate(value)
	}
	if err != nil || at.Year() <= 1970 || at.Year() >= 2100 {
		return time.Time{}
	}
	return at
}
