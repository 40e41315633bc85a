// Package screen checks what one seat writes before another sees it: it removes
// invisible characters, finds secrets, and spots names that pose as someone else.
package screen

import (
	"regexp"
	"strings"
)

// Finding names the kind of secret found, never the secret itself.
type Finding struct {
	Token bool   // one of the relay's own tokens
	What  string // such as "a card number"
}

func (f *Finding) Error() string { return "it holds what looks like " + f.What }

// Text removes invisible characters from s, then looks for secrets in what is left.
func Text(s string) (clean string, removed int, found *Finding) {
	clean, removed = stripInvisible(s)
	if found = findToken(clean); found == nil {
		found = findSecret(clean)
	}
	return clean, removed, found
}

// OwnToken looks only for the relay's own tokens, even ones split by invisible characters.
func OwnToken(s string) *Finding {
	visible, _ := stripInvisible(s)
	return findToken(visible)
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
