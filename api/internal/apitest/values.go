package apitest

import (
	"encoding/json"
	"maps"
	"strings"
	"time"
)

type obj = map[string]any

// Merge copies the fields of more into base, and returns base.
func Merge(base obj, more []obj) obj {
	for _, fields := range more {
		maps.Copy(base, fields)
	}
	return base
}

// Fragment returns what follows the # of a link, which is its secret.
func Fragment(link string) string {
	_, secret, _ := strings.Cut(link, "#")
	return secret
}

// RawJSON is an argument that goes exactly as written.
type RawJSON = json.RawMessage

// NestedLists returns JSON lists nested to that depth.
func NestedLists(levels int) RawJSON {
	return RawJSON(strings.Repeat("[", levels) + strings.Repeat("]", levels))
}

// TimeIn is the wire's form of a time that far from now.
func TimeIn(d time.Duration) string { return time.Now().Add(d).UTC().Format(time.RFC3339) }

// truncate keeps the first n code points.
func truncate(text string, n int) string {
	runes := []rune(text)
	return string(runes[:min(n, len(runes))])
}
