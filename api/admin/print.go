package admin

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
	"unicode/utf16"
)

// list prints items as a table or, for -json, as an array.
func list[T any](r Request, items []T, header string, row func(T) []string, ifEmpty string) (result, error) {
	if r.JSON {
		return asJSON(append([]T{}, items...))
	}
	if len(items) == 0 {
		return result{Note: ifEmpty}, nil
	}
	lines := []string{header}
	for _, item := range items {
		lines = append(lines, strings.Join(row(item), "\t"))
	}
	return result{Out: columns(lines)}, nil
}

// columns aligns lines at their tabs.
func columns(lines []string) string {
	var out strings.Builder
	aligned := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(aligned, strings.Join(lines, "\n"))
	aligned.Flush()
	return out.String()
}

// asJSON escapes invisible characters too, since JSON also reaches terminals.
func asJSON(value any) (result, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return result{}, err
	}
	var out strings.Builder
	for _, r := range encoded.String() {
		if r == '\n' || unicode.IsGraphic(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return result{Out: out.String()}, nil
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// printable escapes control and invisible characters, so that users' text
// cannot send commands to the operator's terminal or hide in it.
func printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}
