package exchange

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	clockPart  = regexp.MustCompile(`(?i)(?:,? |T)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?([AP]M)? ?(?:Z|UTC|GMT)?(?:([+-]\d\d):?(\d\d)?)?(?: UTC)?$`)
	yearLast   = regexp.MustCompile(`^(\d\d?)([-/.]) ?(\d\d?)[-/.] ?(\d{4})$`)
	dayLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2-Jan-2006", "2-Jan-06", "2 Jan 2006", "2 January 2006",
		"Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "Mon, 2 Jan 2006", "Monday, January 2, 2006",
	}
)

// ParseTime reads a time as programs and spreadsheets write it, in UTC unless it has an offset.
// It refuses a date that could be read in two ways.
func ParseTime(text string) (time.Time, error) {
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return at, nil
	}
	if at, ok := parseNumericTime(text); ok {
		return at, nil
	}
	date, clock := strings.Join(strings.Fields(text), " "), time.Duration(0)
	if m := clockPart.FindStringSubmatch(date); m != nil {
		if since, ok := sinceMidnightUTC(m[1:]); ok {
			date, clock = strings.TrimSuffix(date, m[0]), since
		}
	}
	if m := yearLast.FindStringSubmatch(date); m != nil {
		day, month := number(m[1]), number(m[3])
		if m[2] != "." && day <= 12 && month <= 12 && day != month {
			return time.Time{}, fmt.Errorf("%q could be day first or month first: write it as YYYY-MM-DD", text)
		}
		if month > 12 {
			day, month = month, day
		}
		date = fmt.Sprintf("%s-%d-%d", m[4], month, day)
	}
	for _, layout := range dayLayouts {
		if day, err := time.Parse(layout, date); err == nil {
			return day.Add(clock), nil
		}
	}
	return time.Time{}, fmt.Errorf("cannot read %q as a time: write it as YYYY-MM-DD or YYYY-MM-DD HH:MM:SS", text)
}

// parseNumericTime tells a spreadsheet's day number, Unix seconds and Unix milliseconds by size.
func parseNumericTime(text string) (time.Time, bool) {
	value, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	switch {
	case err != nil || strings.ContainsAny(text, "eE"): // an exponent has lost digits
	case 25_569 <= value && value < 80_000:
		return time.Unix(int64(math.Round((value-25_569)*86_400)), 0).UTC(), true
	case 1e9 <= value && value < 1e10:
		return time.UnixMicro(int64(math.Round(value * 1e6))).UTC(), true
	case 1e12 <= value && value < 1e13:
		return time.UnixMilli(int64(value)).UTC(), true
	}
	return time.Time{}, false
}

// sinceMidnightUTC takes the groups of clockPart.
func sinceMidnightUTC(groups []string) (time.Duration, bool) {
	hour, minute, second := number(groups[0]), number(groups[1]), number(groups[2])
	half, zoneHours, zoneMinutes := strings.ToUpper(groups[4]), groups[5], number(groups[6])
	if hour > 23 || minute > 59 || second > 59 || half != "" && hour > 12 {
		return 0, false
	}
	if half != "" {
		hour %= 12
	}
	if half == "PM" {
		hour += 12
	}
	if strings.HasPrefix(zoneHours, "-") {
		zoneMinutes = -zoneMinutes
	}
	seconds := (hour-number(zoneHours))*3600 + (minute-zoneMinutes)*60 + second
	return time.Duration(seconds)*time.Second + time.Duration(number((groups[3] + "000000000")[:9])), true
}

// number reads digits that a pattern has matched, or nothing as 0.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
