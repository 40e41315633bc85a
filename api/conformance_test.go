package api

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"parley/relay"
)

// spec is an OpenAPI document that answers are held to.
type spec struct {
	name        string
	doc         obj
	paths       map[string]*regexp.Regexp
	errorSchema string
	complete    bool // it lists every status, so any other is a fault

	mu       sync.Mutex
	compiler *jsonschema.Compiler
	compiled map[string]*jsonschema.Schema
}

var (
	specs    []*spec
	provoked sync.Map // the error codes that some test has met
)

// TestMain holds every answer to our own document, the pages' operations
// included, and to the original contracts if PARLEY_TEST_CONTRACTS names their
// folder. After a full run, every error code must have been met.
func TestMain(m *testing.M) {
	flag.Parse()
	specs = []*spec{newSpec("ours.json", (&Server{}).openAPI(operations()), "ErrorAnswer", true)}
	if dir := os.Getenv("PARLEY_TEST_CONTRACTS"); dir != "" {
		for _, name := range []string{"rooms.json", "pilot.json"} {
			text, err := os.ReadFile(filepath.Join(dir, name))
			if err != nil {
				panic(err)
			}
			specs = append(specs, newSpec(name, text, "Error", false))
		}
	}
	code := m.Run()
	if code == 0 && !slices.ContainsFunc([]string{"run", "skip", "list", "fuzz"}, func(name string) bool { return flag.Lookup("test."+name).Value.String() != "" }) {
		for _, c := range slices.Sorted(maps.Keys(statuses)) {
			if _, ok := provoked.Load(c); !ok {
				fmt.Printf("FAIL: no test provokes the error code %s\n", c)
				code = 1
			}
		}
	}
	os.Exit(code)
}

func newSpec(name string, text []byte, errorSchema string, complete bool) *spec {
	doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		panic(err)
	}
	s := &spec{
		name: name, doc: doc.(obj), errorSchema: "/components/schemas/" + errorSchema, complete: complete,
		paths: map[string]*regexp.Regexp{}, compiler: jsonschema.NewCompiler(), compiled: map[string]*jsonschema.Schema{},
	}
	s.compiler.AssertFormat()
	if err := s.compiler.AddResource(name, doc); err != nil {
		panic(err)
	}
	for path := range s.doc["paths"].(obj) {
		s.paths[path] = regexp.MustCompile("^" + regexp.MustCompile(`\{\w+\}`).ReplaceAllString(path, "[^/]+") + "$")
	}
	return s
}

func (s *spec) validate(pointer string, value any) error {
	s.mu.Lock()
	if s.compiled[pointer] == nil {
		s.compiled[pointer] = s.compiler.MustCompile(s.name + "#" + pointer)
	}
	schema := s.compiled[pointer]
	s.mu.Unlock()
	return schema.Validate(value)
}

func (s *spec) check(method, path string, r *reply) error {
	for template, pattern := range s.paths {
		op, _ := s.doc["paths"].(obj)[template].(obj)[strings.ToLower(method)].(obj)
		if op == nil || !pattern.MatchString(path) {
			continue
		}
		listed, _ := op["responses"].(obj)[strconv.Itoa(r.status)].(obj)
		if listed == nil && (s.complete || r.status < 400) {
			return fmt.Errorf("%s does not list the status", s.name)
		}
		if r.status < 400 && r.header.Get("Content-Type") != "text/event-stream" {
			pointer := strings.NewReplacer("/", "~1", "{", "%7B", "}", "%7D").Replace(template)
			return s.validate(fmt.Sprintf("/paths/%s/%s/responses/%d/content/application~1json/schema", pointer, strings.ToLower(method), r.status), r.json)
		}
		if r.status >= 400 && s.complete && !strings.Contains(listed["description"].(string), r.str("error.code")) {
			return fmt.Errorf("%s does not list the code", s.name)
		}
	}
	if r.status >= 400 {
		return s.validate(s.errorSchema, r.json)
	}
	return nil
}

var (
	secretShape = regexp.MustCompile(`(st|wt|iv|mc|dk|su)_[A-Za-z0-9_-]{26}`)
	localTime   = regexp.MustCompile(`_?at":"\d{4}-[^"]*[^Z"]"`)
)

// validateAnswer checks what holds for every answer of the API.
func validateAnswer(method, path string, r *reply) (err error) {
	if method == "HEAD" || (strings.HasPrefix(path, "/mcp") && r.at("jsonrpc") != nil) {
		return nil
	}
	for _, s := range specs {
		err = errors.Join(err, s.check(method, path, r))
	}
	if localTime.Match(r.body) {
		err = errors.Join(err, errors.New("a time is not in UTC"))
	}
	if r.status < 400 {
		return err
	}
	provoked.Store(relay.Code(r.str("error.code")), true)
	if secretShape.Match(r.body) {
		err = errors.Join(err, errors.New("the refusal repeats a secret"))
	}
	if delay := r.header.Get("Retry-After"); (r.status == 429 || r.status == 503) && (delay == "" || !strings.Contains(r.str("error.message"), " "+delay+" second")) {
		err = errors.Join(err, errors.New("the delay must be in Retry-After and in the sentence"))
	}
	return err
}
