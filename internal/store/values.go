package store

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/whodid/whodid/internal/record"
)

// unixTime scans a private time column: Unix seconds, with 0 for unknown.
type unixTime struct{ into *time.Time }

func (u unixTime) Scan(value param) error {
	seconds, _ := value.(int64)
	*u.into = timeOf(seconds)
	return nil
}

// unix is the stored form of a time. One that ISO 8601 cannot show counts as unknown.
func unix(t time.Time) int64 {
	const year1, year10000 = -62135596800, 253402300800
	if seconds := t.Unix(); year1 < seconds && seconds < year10000 {
		return seconds
	}
	return 0
}

// timeOf is the inverse of unix.
func timeOf(seconds int64) time.Time {
	if seconds == 0 {
		return time.Time{}
	}
	return time.Unix(seconds, 0).UTC()
}

// noZone stands for NULL, which scan cannot read.
const noZone int64 = math.MaxInt32

func zoneOf(minutes int64) record.Zone {
	if minutes == noZone {
		return record.Zone{}
	}
	return record.Zone{Minutes: int16(minutes), Known: true}
}

const escapeMark = "\x01"

// escape stores a key in a text column without losing bytes that are not text.
func escape(raw string) string {
	if utf8.ValidString(raw) && strings.IndexByte(raw, 0) < 0 && !strings.HasPrefix(raw, escapeMark) {
		return raw
	}
	return escapeMark + strconv.QuoteToASCII(raw)
}

func unescape(stored string) string {
	if quoted, ok := strings.CutPrefix(stored, escapeMark); ok {
		if raw, err := strconv.Unquote(quoted); err == nil {
			return raw
		}
	}
	return stored
}
