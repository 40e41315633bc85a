package screen

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// Data screens every string, key and whole number in the JSON value raw. It returns
// compact JSON with the keys in their order and the numbers as they were written.
// The error is a *Finding, or says that an object has the same key twice.
func Data(raw []byte) (clean []byte, removed int, err error) {
	var compact bytes.Buffer
	if err := json.Compact(&compact, raw); err != nil {
		return nil, 0, fmt.Errorf("data is not JSON: %w", err)
	}
	w := dataWalk{out: make([]byte, 0, compact.Len())}
	for rest := compact.String(); rest != ""; {
		n, err := w.step(rest)
		if err != nil {
			return nil, 0, err
		}
		rest = rest[n:]
	}
	// A secret is reported first, so that the other error never quotes one.
	if w.found != nil {
		return nil, 0, w.found
	}
	if w.repeated != nil {
		return nil, 0, w.repeated
	}
	return w.out, w.removed, nil
}

// dataWalk rewrites valid, compact JSON, which spares it any checks of syntax.
type dataWalk struct {
	out      []byte
	removed  int
	keys     []map[string]bool // of each object still open
	found    *Finding
	repeated error
}

var numberChars = newAlphabet(digitChars + ".eE+-")

// step handles the string, number or single byte that starts s, and returns its length.
func (w *dataWalk) step(s string) (int, error) {
	n := 1
	switch c := s[0]; {
	case c == '"':
		for ; s[n] != '"'; n++ {
			if s[n] == '\\' {
				n++
			}
		}
		n++
		return n, w.quoted(s[:n], strings.HasPrefix(s[n:], ":"))
	case digits[c]:
		n = numberChars.span(s, len(s))
		w.note(findSecret(s[:digits.span(s, n)]))
	case c == '{':
		w.keys = append(w.keys, map[string]bool{})
	case c == '}':
		w.keys = w.keys[:len(w.keys)-1]
	}
	w.out = append(w.out, s[:n]...)
	return n, nil
}

func (w *dataWalk) quoted(literal string, isKey bool) error {
	text := literal[1 : len(literal)-1]
	if strings.Contains(text, `\`) {
		var unescaped string
		if err := json.Unmarshal([]byte(literal), &unescaped); err != nil {
			return err
		}
		text = unescaped
	}
	text, removed, found := Text(text)
	w.removed += removed
	w.note(found)
	if isKey {
		seen := w.keys[len(w.keys)-1]
		if seen[text] && w.repeated == nil {
			w.repeated = fmt.Errorf("an object in data has the key %.40q twice (invisible characters do not count)", text)
		}
		seen[text] = true
	}
	w.out = append(w.out, '"')
	w.out = append(w.out, jsonEscaper.Replace(text)...)
	w.out = append(w.out, '"')
	return nil
}

// jsonEscaper is enough for screened text, which holds no other controls.
var jsonEscaper = strings.NewReplacer(`"`, `\"`, `\`, `\\`, "\n", `\n`, "\r", `\r`, "\t", `\t`)

// note keeps the first finding, unless a later one is a token of ours.
func (w *dataWalk) note(found *Finding) {
	if found != nil && (w.found == nil || found.Token && !w.found.Token) {
		w.found = found
	}
}
