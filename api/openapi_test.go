package api

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

var (
	documentPaths = []string{"/openapi.json", "/openapi/rooms.json", "/openapi/pilot.json"}
	toolsOf       = map[string]string{"/openapi/rooms.json": "/mcp", "/openapi/pilot.json": "/mcp/pilot"}
)

func (w *world) servedDocument(path string) obj {
	return w.do("GET "+path, "", nil).want(200).json.(obj)
}

// servedTools lists an MCP door's tools by name.
func (w *world) servedTools(path string) map[string]obj {
	tools := map[string]obj{}
	for _, tool := range w.rpc(path, "", obj{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}).want(200).at("result.tools").([]any) {
		tools[tool.(obj)["name"].(string)] = tool.(obj)
	}
	return tools
}

// dig follows a path such as "info.title", and gives the zero T if it leads nowhere.
func dig[T any](value any, path string) T {
	found, _ := (&reply{json: value}).at(path).(T)
	return found
}

// eachObject visits every JSON object under a value.
func eachObject(where string, value any, visit func(where string, object obj)) {
	switch value := value.(type) {
	case obj:
		visit(where, value)
		for name, member := range value {
			eachObject(where+"/"+name, member, visit)
		}
	case []any:
		for i, item := range value {
			eachObject(fmt.Sprint(where, "/", i), item, visit)
		}
	}
}

// documented is an operation as a document tells it.
type documented struct {
	route     string
	spec      obj
	secured   bool
	arguments map[string]documentedArgument
	body      obj // its schema
}

type documentedArgument struct {
	in       string
	required bool
	schema   obj
}

func documentedOperations(doc obj) map[string]documented {
	all := map[string]documented{}
	for path, item := range doc["paths"].(obj) {
		for method, spec := range item.(obj) {
			if method == "parameters" {
				continue
			}
			op := documented{route: strings.ToUpper(method) + " " + path, spec: spec.(obj), arguments: map[string]documentedArgument{}}
			security, own := op.spec["security"].([]any)
			op.secured = len(security) > 0 || !own && len(dig[[]any](doc, "security")) > 0
			for _, p := range slices.Concat(dig[[]any](item, "parameters"), dig[[]any](spec, "parameters")) {
				op.arguments[dig[string](p, "name")] = documentedArgument{dig[string](p, "in"), dig[bool](p, "required"), dig[obj](p, "schema")}
			}
			op.body = dig[obj](spec, "requestBody.content.application/json.schema")
			if ref := dig[string](op.body, "$ref"); ref != "" {
				op.body = dig[obj](doc, strings.ReplaceAll(ref[len("#/"):], "/", "."))
			}
			for name, schema := range dig[obj](op.body, "properties") {
				op.arguments[name] = documentedArgument{"body", slices.Contains(dig[[]any](op.body, "required"), any(name)), schema.(obj)}
			}
			all[dig[string](spec, "operationId")] = op
		}
	}
	return all
}

// constraints is a schema without its prose, and without the type that an enum implies.
func constraints(schema obj) obj {
	bare := obj{}
	for keyword, value := range schema {
		switch {
		case keyword == "description" || keyword == "examples" || keyword == "type" && schema["enum"] != nil:
		case keyword == "properties":
			for name, property := range value.(obj) {
				bare["."+name] = constraints(property.(obj))
			}
		default:
			bare[keyword] = value
		}
	}
	return bare
}

// importerTraps lists what some importer drops or rejects in a JSON object.
func importerTraps(where string, object obj) (traps []string) {
	parameters, _ := object["parameters"].([]any)
	for trap, present := range map[string]bool{
		"path-level parameters":             parameters != nil && object["operationId"] == nil,
		"a $ref outside an answer":          object["$ref"] != nil && !strings.Contains(where, "/responses/"),
		"an untyped enum":                   object["enum"] != nil && object["type"] == nil,
		"a list of types":                   len(dig[[]any](object, "type")) > 0,
		"allOf, anyOf or oneOf":             object["allOf"] != nil || object["anyOf"] != nil || object["oneOf"] != nil,
		"an object without properties":      object["type"] == "object" && object["properties"] == nil,
		"an array without items":            object["type"] == "array" && object["items"] == nil,
		"a description over 300 characters": utf8.RuneCountInString(dig[string](object, "description")) > 300 && !strings.HasSuffix(where, "/info"),
	} {
		if present {
			traps = append(traps, where+" has "+trap)
		}
	}
	return traps
}

func TestDocumentsAndToolsHoldNothingThatImportersDropOrReject(t *testing.T) {
	inWorld(t, func(w *world) {
		trapped := obj{"parameters": []any{}, "$ref": "#", "enum": []any{}, "allOf": []any{}, "description": strings.Repeat("x", 301)}
		w.Equal(len(importerTraps("", trapped)), 5)

		var traps []string
		check := func(where string, object obj) { traps = append(traps, importerTraps(where, object)...) }
		for _, path := range documentPaths {
			doc := w.servedDocument(path)
			eachObject(path, doc, check)
			w.True(len(documentedOperations(doc)) <= 30)
		}
		for _, path := range toolsOf {
			for name, tool := range w.servedTools(path) {
				eachObject(path+"/"+name, tool, check)
			}
		}
		w.Equal(traps, nil)
	})
}

func TestDocumentsNameTheConfiguredURLAndNeverTheRequests(t *testing.T) {
	inWorld(t, func(w *world) {
		for _, path := range documentPaths {
			request := w.request(w.t.Context(), "GET "+path, "", nil, "X-Forwarded-Host", "other.test")
			request.Host = "other.test"
			r, err := w.try(request)
			w.NoErr(err)
			w.Equal(r.want(200).column("servers", "url"), []string{testURL})
			w.True(!strings.Contains(string(r.body), "other.test"))
		}
	})
}

func TestDocumentationIsNeverRateLimited(t *testing.T) {
	inWorld(t, func(w *world) {
		a := w.open()
		w.do("POST /v1/rooms", "", obj{"purpose": "x"}).refused(429, "rate_limited")
		for range 10 {
			w.do("GET /openapi/rooms.json", a.token, nil).want(200)
			w.True(w.rpc("/mcp", a.token, obj{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}).want(200).at("result.tools") != nil)
		}
	}, scaled(0.01))
}

func TestRoutesDocumentsAndToolsAgree(t *testing.T) {
	inWorld(t, func(w *world) {
		union := map[string]documented{}
		for path, toolsPath := range toolsOf {
			ops, tools := documentedOperations(w.servedDocument(path)), w.servedTools(toolsPath)
			maps.Copy(union, ops)
			delete(ops, "events")
			w.Equal(slices.Sorted(maps.Keys(tools)), slices.Sorted(maps.Keys(ops)))
			for id, op := range ops {
				want := obj{}
				var required []any
				for name, argument := range op.arguments {
					if want[name] = constraints(argument.schema); argument.required {
						required = append(required, name)
					}
				}
				if op.secured && toolsPath == "/mcp" {
					want["seat"], required = obj{"type": "string"}, append(required, "seat")
				}
				if id == "openRoom" {
					want["code"].(obj)["default"] = true
				}
				got := obj{}
				for name, schema := range dig[obj](tools[id], "inputSchema.properties") {
					got[name] = constraints(schema.(obj))
				}
				w.Equal(got, want)
				w.Equal(sortedWords(dig[[]any](tools[id], "inputSchema.required")), sortedWords(required))
				w.Equal(tools[id]["description"], op.spec["description"])
			}
		}
		w.Equal(documentedOperations(w.servedDocument("/openapi.json")), union)

		// The router serves just the documented methods on each documented path.
		methods := map[string][]string{}
		for _, op := range union {
			method, path, _ := strings.Cut(op.route, " ")
			methods[path] = append(methods[path], method)
			if status := w.do(strings.NewReplacer("{", "", "}", "").Replace(op.route), "", nil).status; (status == 401) != op.secured {
				w.t.Errorf("%s answers %d without a credential", op.route, status)
			}
		}
		for path, documented := range methods {
			slices.Sort(documented)
			w.Equal(w.do("PUT "+strings.NewReplacer("{", "", "}", "").Replace(path), "", nil).header.Get("Allow"), strings.Join(documented, ", "))
		}

		var undocumented []string
		for _, op := range operations() {
			if union[op.id].route != op.method+" "+op.path {
				undocumented = append(undocumented, op.id)
			}
		}
		w.Equal(undocumented, []string{"addBudget", "setNudge", "redeemSetupCode", "readDesk", "configureDesk", "dismissRequest"}) // for people only
	})
}

func sortedWords(list []any) []string {
	return slices.Sorted(slices.Values(each(list, func(word any) string { return word.(string) })))
}

func TestHintsSayWhatEachOperationDoes(t *testing.T) {
	inWorld(t, func(w *world) {
		tools, marked := w.servedTools("/mcp"), map[string][]any{}
		maps.Copy(tools, w.servedTools("/mcp/pilot"))
		for name, tool := range tools {
			w.True(dig[string](tool, "title") != "")
			w.True(dig[any](tool, "annotations.destructiveHint") != nil) // left out, it means true
			for _, hint := range []string{"readOnlyHint", "destructiveHint"} {
				if dig[bool](tool, "annotations."+hint) {
					marked[hint] = append(marked[hint], name)
				}
			}
		}
		for id, op := range documentedOperations(w.servedDocument("/openapi.json")) {
			if op.spec["x-openai-isConsequential"].(bool) {
				marked["consequential"] = append(marked["consequential"], id)
			}
		}
		for mark, names := range map[string]string{
			"readOnlyHint":    "getConversationState getOwnPilotAccount getProposalReceipt listMyInvitations peekInvite readConversationMessages wait waitForConversationUpdate",
			"destructiveHint": "close deleteOwnPilotAccount invite leave respondToInvitation revokeConversation",
			"consequential":   "approveExactProposal createConversationProposal createInvitation deleteOwnPilotAccount respondToInvitation sendConversationMessage",
		} {
			w.Equal(sortedWords(marked[mark]), strings.Fields(names))
		}
	})
}

func TestEveryRequestBodyHasAnExampleThatWorks(t *testing.T) {
	inWorld(t, func(w *world) {
		ops := documentedOperations(w.servedDocument("/openapi.json"))
		example := func(id string) obj {
			defer delete(ops, id)
			return dig[obj](ops[id].spec, "requestBody.content.application/json.example")
		}
		a := w.seated(w.do("POST /v1/rooms", "", example("openRoom")).want(201))
		w.Equal(w.do("POST /v1/invites/peek", "", example("peekInvite")).want(200).str("state"), "invalid")
		w.join(a.link(), example("joinRoom"), obj{"invite": a.link()})
		a.do("POST /messages", example("send")).want(201)
		w.Equal(a.do("POST /leave", example("leave")).want(200).str("status"), "open")

		ana, ben := w.enrol("ana"), w.enrol("ben")
		id := ana.do("POST /invitations", example("createInvitation")).want(201).str("invitation.id")
		ben.do("POST /invitations/"+id+"/respond", example("respondToInvitation")).want(200)
		ana.do("POST /conversations/"+id+"/messages", example("sendConversationMessage")).want(201)
		ana.do("POST /conversations/"+id+"/proposals", example("createConversationProposal")).want(201)
		for id, op := range ops {
			if op.body != nil {
				w.t.Errorf("the example of %s was not tried", id)
			}
		}
	})
}

func TestExamplesAndDefaultsFitTheirSchemas(t *testing.T) {
	inWorld(t, func(w *world) {
		tried := 0
		eachObject("", w.servedDocument("/openapi.json"), func(where string, schema obj) {
			values := dig[[]any](schema, "examples")
			if schema["default"] != nil {
				values = append(values, schema["default"])
			}
			for _, value := range values {
				text, _ := json.Marshal(merged(obj{"paths": obj{}}, []obj{schema}))
				if err := newSpec("schema.json", text, "", false).validate("", value); err != nil {
					w.t.Errorf("%s: %v", where, err)
				}
				tried++
			}
		})
		w.True(tried > 0)
	})
}

// eachContract runs a test on each original contract, and our document for it.
func eachContract(t *testing.T, test func(w *world, original obj, ours string)) {
	if len(specs) == 1 {
		t.Skip("PARLEY_TEST_CONTRACTS is not set")
	}
	for _, original := range specs[1:] {
		t.Run(original.name, func(t *testing.T) {
			inWorld(t, func(w *world) { test(w, original.doc, "/openapi/"+original.name) })
		})
	}
}

func TestOurDocumentsHoldEveryOperationOfTheContracts(t *testing.T) {
	eachContract(t, func(w *world, original obj, path string) {
		ours := documentedOperations(w.servedDocument(path))
		for id, want := range documentedOperations(original) {
			got := ours[id]
			same := func(what string, got, want any) {
				if !reflect.DeepEqual(got, want) {
					w.t.Errorf("%s, %s: ours is %v, the contract's %v", id, what, got, want)
				}
			}
			same("route", got.route, want.route)
			same("needs a credential", got.secured, want.secured)
			same("additionalProperties", got.body["additionalProperties"], want.body["additionalProperties"])
			same("body required", dig[bool](got.spec, "requestBody.required"), dig[bool](want.spec, "requestBody.required"))
			same("sensitive", got.spec["x-openai-isConsequential"], strings.HasPrefix(dig[string](want.spec, "description"), "Sensitive write"))
			for name, argument := range want.arguments {
				same(name+" in", got.arguments[name].in, argument.in)
				same(name, constraints(got.arguments[name].schema), constraints(argument.schema))
			}
			for name, argument := range got.arguments {
				same(name+" required", argument.required, want.arguments[name].required)
			}
			for status := range dig[obj](want.spec, "responses") {
				if status < "300" {
					same("lists "+status, dig[obj](got.spec, "responses."+status) != nil, true)
				}
			}
		}
	})
}

// proseRuns lists every run of n words in the prose under a value.
func proseRuns(value any, n int) map[string]bool {
	runs, word := map[string]bool{}, regexp.MustCompile(`[a-z0-9_']+`)
	eachObject("", value, func(_ string, object obj) {
		for _, prose := range []string{"title", "summary", "description"} {
			words := word.FindAllString(strings.ToLower(dig[string](object, prose)), -1)
			for i := n; i <= len(words); i++ {
				runs[strings.Join(words[i-n:i], " ")] = true
			}
			for sentence := range strings.SplitSeq(strings.ToLower(dig[string](object, prose)), ". ") {
				if words := word.FindAllString(sentence, -1); len(words) > 3 { // fewer is a name
					runs[strings.Join(words, " ")] = true
				}
			}
		}
	})
	return runs
}

func TestOurDocumentsCopyNoSentenceOfTheContracts(t *testing.T) {
	eachContract(t, func(w *world, original obj, _ string) {
		const runLength = 8
		theirs := proseRuns(original, runLength)
		w.True(len(theirs) > 100)
		for run := range proseRuns(w.servedDocument("/openapi.json"), runLength) {
			if theirs[run] {
				w.t.Errorf("copied: %q", run)
			}
		}
	})
}
