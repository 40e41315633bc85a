// Package screen checks what one seat writes before another sees it: it removes
// invisible characters, finds secrets, and spots names that pose as someone else.
package screen

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// Finding names the kind of secret found and where it starts, never the secret itself.
type Finding struct {
	Token bool   // one of the relay's own tokens
	What  string // such as "a card number"

	Line, Column int // from 1, in code points, in the text as it was sent

	at int // in bytes, in the text that was searched
}

// locate sets Line and Column from a position in bytes.
func (f *Finding) locate(sent string, at int) {
	ended, rest := CountLines(sent[:at])
	f.at, f.Line, f.Column = at, ended+1, rest+1
}

// CountLines counts the lines that end in s, with LF, CR or both, and the code
// points after the last of them.
func CountLines(s string) (ended, rest int) {
	ended = strings.Count(s, "\n") + strings.Count(s, "\r") - strings.Count(s, "\r\n")
	return ended, utf8.RuneCountInString(s[strings.LastIndexAny(s, "\r\n")+1:])
}

func (f *Finding) Error() string { return "it holds what looks like " + f.What }

// Text removes invisible characters from s, then looks for secrets in what is left.
func Text(s string) (clean string, removed int, found *Finding) {
	return screen(s, func(sc scan) *Finding { return sc.findAny() })
}

func screen(s string, find func(scan) *Finding) (clean string, removed int, found *Finding) {
	s = strings.ToValidUTF8(s, "\uFFFD")
	clean, removed, cuts := stripInvisible(s)
	if found = find(scan{text: clean, cuts: cuts}); found != nil {
		shift := 0
		for _, c := range cuts {
			if c.at <= found.at {
				shift = c.bytes
			}
		}
		found.locate(s, found.at+shift)
	}
	return clean, removed, found
}

// OwnToken looks only for the relay's own tokens, even ones split by invisible characters.
func OwnToken(s string) *Finding {
	_, _, found := screen(s, func(sc scan) *Finding { return findToken(sc.text) })
	return found
}

var link = regexp.MustCompile(`(?i)(?:[a-z]://\[?|\bwww\.|\bmailto:)[^\s\pZ<>"()\[\],]+`)

// Links counts the addresses in s that start with a scheme or with "www.".
func Links(s string) int {
	// Most messages hold no link, and should not pay for the expression.
	for _, hint := range [...]string{"://", "ww.", "WW.", "lto:", "LTO:"} {
		if strings.Contains(s, hint) {
			return len(link.FindAllStringIndex(s, -1))
		}
	}
	return 0
}
