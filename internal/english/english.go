// Package english spells numbers for the command line and the pages.
package english

import (
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

var printer = message.NewPrinter(language.English)

// Number groups the digits in threes.
func Number[N int | int64](n N) string { return printer.Sprint(n) }

// Sprintf is fmt.Sprintf with each integer written as Number does.
func Sprintf(format string, args ...any) string { return printer.Sprintf(format, args...) }

// Count spells a number with its noun.
func Count[N int | int64](n N, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return Number(n) + " " + many
}
