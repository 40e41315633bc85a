package shape

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"parley/relay"
)

const maxDepth = 32

// Args are a request's arguments, from wherever they came, not yet decoded.
// A name may come more than once.
type Args []Arg

// Arg is a name and its JSON value.
type Arg struct {
	Name  string
	Value json.RawMessage
}

func refuse(format string, args ...any) error { return relay.Refuse(relay.BadRequest, format, args...) }

// Parse splits a JSON object into its members. No body at all has none, and
// neither has an empty list, which is how some libraries write an empty object.
// An object that was encoded twice, and so came as a string, is read too.
func Parse(body []byte) (Args, error) {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF")))
	if len(body) == 0 || string(body) == "null" || string(body) == "[]" || string(body) == `""` {
		return nil, nil
	}
	if !utf8.Valid(body) {
		return nil, refuse("The body is not valid UTF-8. Encode it as UTF-8 and send it again.")
	}
	valid := json.Valid(body)
	separators, err := scan(body, valid && body[0] == '{')
	if err != nil {
		return nil, err
	}
	if !valid {
		return nil, RefuseSyntax(body)
	}
	if text, _ := unquote(body); strings.HasPrefix(strings.TrimSpace(text), "{") {
		return Parse([]byte(text))
	}
	if body[0] != '{' {
		return nil, refuse(`The body must be a JSON object, such as {"name": "value"}.`)
	}
	return members(body, separators), nil
}

// strippedQuotes matches a body whose quotes a shell has eaten or left escaped:
// {a:b}, '{a:b}' or {\"a\":1}.
var strippedQuotes = regexp.MustCompile(`^('\s*\{|\{\s*[\pL_\\])`)

// RefuseSyntax says what is wrong with a body that is not JSON.
func RefuseSyntax(body []byte) error {
	if strippedQuotes.Match(body) {
		return refuse(`The body is not valid JSON: its double quotes are missing or misplaced, most likely through shell quoting. Put the JSON in a file and send that, as in curl -d "@body.json".`)
	}
	syntax, _ := errors.AsType[*json.SyntaxError](json.Unmarshal(body, new(json.RawMessage)))
	return refuse("The body is not valid JSON: %v, at byte %d. Send one JSON object.", syntax, syntax.Offset)
}

// members splits an object that is known to be valid. Each value is a copy, so
// that keeping one does not keep the whole body.
func members(object []byte, separators []int) Args {
	separators = append(separators, len(object)-len("}"))
	args := make(Args, len(separators)/2)
	start := len("{")
	for i := range args {
		colon, end := separators[2*i], separators[2*i+1]
		args[i].Name, _ = unquote(bytes.TrimSpace(object[start:colon]))
		args[i].Value = bytes.Clone(bytes.TrimSpace(object[colon+1 : end]))
		start = end + 1
	}
	return args
}

// scan refuses what encoding/json would let through: deep nesting, and half of a
// surrogate pair, which it would silently turn into U+FFFD. Of a valid object, it
// also lists where the outermost colons and commas are.
func scan(body []byte, isObject bool) (separators []int, err error) {
	separators = make([]int, 0, 8)
	depth, quoted := 0, false
	for i := 0; i < len(body); i++ {
		switch c := body[i]; {
		case c == '\\':
			if first := escapedUnit(body[i:]); utf16.IsSurrogate(first) {
				if i += 6; utf16.DecodeRune(first, escapedUnit(body[i:])) == utf8.RuneError {
					return nil, refuse(`The body has \u%04x, which is half of a surrogate pair and so not valid Unicode. Was a text cut in the middle of an emoji?`, first)
				}
			}
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			if depth++; depth > maxDepth+1 {
				return nil, refuse("A value such as data is nested too deep: the limit is %d levels. Flatten it.", maxDepth)
			}
		case c == '}' || c == ']':
			depth--
		case isObject && depth == 1 && (c == ':' || c == ','):
			separators = append(separators, i)
		}
	}
	return separators, nil
}

// escapedUnit reads the \uXXXX that text starts with, or gives 0.
func escapedUnit(text []byte) rune {
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return 0
	}
	unit, _ := strconv.ParseUint(string(text[2:6]), 16, 16)
	return rune(unit)
}

// Text gives the named argument if it is a string, as Bare does.
func (args Args) Text(name string) (text string) {
	for _, arg := range args {
		if arg.Name == name && text == "" {
			text, _ = unquote(arg.Value)
		}
	}
	return Bare(text)
}

func unquote(value json.RawMessage) (text string, ok bool) {
	if value[0] != '"' {
		return "", false
	}
	if bytes.IndexByte(value, '\\') < 0 {
		return string(value[1 : len(value)-1]), true
	}
	err := json.Unmarshal(value, &text)
	return text, err == nil
}

// absent is how agents spell an option that they do not use.
func absent(value json.RawMessage) bool { return string(value) == "null" || string(value) == `""` }
