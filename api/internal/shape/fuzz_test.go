package shape

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/matryer/is"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"parley/relay"
)

// FuzzDecode holds that any body is either refused in a short sentence, or
// decoded to something that fits the published schema and decodes to itself.
func FuzzDecode(f *testing.F) {
	for members := range untidy {
		f.Add(`{"name":"Ana",` + members + `}`)
	}
	for body := range refusals {
		f.Add(body)
	}
	published, err := jsonschema.UnmarshalJSON(strings.NewReader(encode(sampleShape.Request(false))))
	compiler := jsonschema.NewCompiler()
	if err := errors.Join(err, compiler.AddResource("sample.json", published)); err != nil {
		f.Fatal(err)
	}
	schema := compiler.MustCompile("sample.json")

	f.Add("{name:a}")
	f.Fuzz(func(t *testing.T, body string) {
		is := is.New(t)
		got, err := decode(sampleShape, body)
		if err != nil {
			refusal, ok := errors.AsType[*relay.Error](err)
			is.True(ok) // anything else would be a 500
			is.True(utf8.ValidString(refusal.Message) && len(refusal.Message) < 200)
			return
		}
		tidy := encode(got)
		is.True(utf8.ValidString(tidy))
		if !strings.Contains(strings.ToLower(body), "fffd") {
			is.True(!strings.Contains(tidy, "\uFFFD") || strings.Contains(body, "\uFFFD")) // no text was silently replaced
		}
		is.True(strings.Contains(body, string(got.Data))) // data is kept byte for byte

		value, err := jsonschema.UnmarshalJSON(strings.NewReader(tidy))
		is.NoErr(err)
		is.NoErr(schema.Validate(value))
		again, err := decode(sampleShape, tidy)
		is.NoErr(err)
		is.Equal(encode(again), tidy)
	})
}

// FuzzParse holds that an object is split as encoding/json splits it.
func FuzzParse(f *testing.F) {
	for members := range untidy {
		f.Add(`{` + members + `}`)
	}
	f.Add(`{ }`)
	f.Add(`{"a":"\ud83d\ude00","b":1}`)
	f.Add("{\n\t\"a\" :\r\n [1, {\"b\": 2}] , \"\" : \"\" }")
	f.Add(`{"a:,\"}":"\\","\u0062":{"c":",:"},"b":-1e3}`)
	f.Fuzz(func(t *testing.T, body string) {
		is := is.New(t)
		var want map[string]json.RawMessage
		args, err := Parse([]byte(body))
		if json.Unmarshal([]byte(body), &want) != nil || want == nil {
			return
		} else if err != nil {
			is.True(!strings.Contains(err.Error(), "JSON")) // only its depth or its Unicode can be at fault
			return
		}
		got := map[string]json.RawMessage{}
		for _, arg := range args {
			got[arg.Name] = arg.Value
		}
		is.Equal(got, want)
	})
}
