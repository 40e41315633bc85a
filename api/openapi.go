package api

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"parley/api/internal/shape"
	"parley/relay"
)

// Importers drop or reject much of OpenAPI, so parameters are inline in each
// operation, and the only $ref is to an answer's schema.
type openAPIDocument struct {
	OpenAPI    string                                      `json:"openapi"`
	Info       openAPIInfo                                 `json:"info"`
	Servers    []openAPIServer                             `json:"servers"`
	Tags       []openAPITag                                `json:"tags"`
	Paths      shape.Ordered[shape.Ordered[openAPIMethod]] `json:"paths"`
	Components struct {
		SecuritySchemes shape.Ordered[openAPIScheme] `json:"securitySchemes"`
		Schemas         shape.Ordered[*shape.Schema] `json:"schemas"`
	} `json:"components"`
}

type openAPIInfo struct {
	Title          string `json:"title"`
	Version        string `json:"version"`
	Description    string `json:"description"`
	TermsOfService string `json:"termsOfService"`
	License        struct {
		Name       string `json:"name"`
		Identifier string `json:"identifier"`
	} `json:"license"`
}

type openAPIServer struct {
	URL string `json:"url"`
}

type openAPITag struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

type openAPIScheme struct {
	Type        string `json:"type"`
	Scheme      string `json:"scheme"`
	Description string `json:"description"`
}

type openAPIMethod struct {
	ID            string                     `json:"operationId"`
	Tags          []string                   `json:"tags"`
	Summary       string                     `json:"summary"`
	Description   string                     `json:"description"`
	Consequential bool                       `json:"x-openai-isConsequential"`
	Security      []map[string][]string      `json:"security"`
	Parameters    []openAPIParameter         `json:"parameters,omitzero"`
	RequestBody   *openAPIBody               `json:"requestBody,omitzero"`
	Responses     shape.Ordered[openAPIBody] `json:"responses"`
}

type openAPIParameter struct {
	Name        string        `json:"name"`
	In          string        `json:"in"`
	Required    bool          `json:"required"`
	Description string        `json:"description,omitzero"`
	Schema      *shape.Schema `json:"schema"`
}

type openAPIBody struct {
	Description string                  `json:"description,omitzero"`
	Required    bool                    `json:"required,omitzero"`
	Content     map[string]openAPIMedia `json:"content"`
}

type openAPIMedia struct {
	Schema  *shape.Schema                  `json:"schema"`
	Example shape.Ordered[json.RawMessage] `json:"example,omitzero"`
}

func (s *Server) openAPI(table []*operation) []byte {
	doc := &openAPIDocument{OpenAPI: "3.1.0", Servers: []openAPIServer{{s.config.URL}}}
	var names, guides []string
	for _, op := range table {
		if api := op.api; !slices.Contains(names, api.name) {
			names, guides = append(names, api.name), append(guides, api.guide)
			intro, _, _ := strings.Cut(api.guide, ". ")
			doc.Tags = append(doc.Tags, openAPITag{api.name, intro + "."})
			*doc.Components.SecuritySchemes.At(api.scheme) = openAPIScheme{"http", "bearer", api.credential}
		}
		*doc.Paths.At(op.path).At(strings.ToLower(op.method)) = doc.describe(op)
	}
	doc.Info = openAPIInfo{
		Title: "Parley " + strings.Join(names, " and "), Version: s.config.Version,
		Description: strings.Join(guides, "\n\n"), TermsOfService: s.config.URL + "/terms",
	}
	doc.Info.License.Name, doc.Info.License.Identifier = "MIT", "MIT"
	encoded, err := json.Marshal(doc)
	if err != nil {
		panic(err) // only an example in a struct tag that is not JSON
	}
	return encoded
}

func (doc *openAPIDocument) describe(op *operation) openAPIMethod {
	m := openAPIMethod{
		ID: op.id, Tags: []string{op.api.name}, Summary: op.title, Description: op.description,
		Consequential: op.is(consequential), Security: []map[string][]string{},
	}
	if !op.is(open) {
		m.Security = append(m.Security, map[string][]string{op.api.scheme: {}})
	}
	for _, f := range op.input.Fields {
		if f.In != "" {
			schema := f.Schema()
			schema.Description = ""
			m.Parameters = append(m.Parameters, openAPIParameter{f.Name, f.In, f.Required, f.Doc, schema})
		}
	}
	if body := op.input.Request(true); len(body.Properties) > 0 {
		m.RequestBody = &openAPIBody{Required: len(body.Required) > 0 || op.is(creates), Content: map[string]openAPIMedia{"application/json": {body, op.input.Example()}}}
	}

	switch {
	case op.is(streams):
		*m.Responses.At("200") = openAPIBody{Description: "The stream.", Content: map[string]openAPIMedia{"text/event-stream": {Schema: &shape.Schema{Type: "string"}}}}
		m.Parameters = append(m.Parameters, openAPIParameter{"Last-Event-ID", "header", false, "Resume after this event. Left out, the stream starts with what you have not read.", &shape.Schema{Type: "integer", Minimum: new(0)}})
	case op.is(creates):
		*m.Responses.At("201") = doc.answer("Made, and on disk.", op.out, op.api == pilotAPI)
	default:
		*m.Responses.At("200") = doc.answer("Done.", op.out, op.api == pilotAPI)
	}
	if op.is(retriable) {
		*m.Responses.At("200") = doc.answer("A retry: what the first request made.", op.out, op.api == pilotAPI)
	}
	refusals := op.refusalsByStatus()
	for _, status := range slices.Sorted(maps.Keys(refusals)) {
		description := fmt.Sprintf("%s: %s.", http.StatusText(status), strings.Join(refusals[status], ", "))
		*m.Responses.At(strconv.Itoa(status)) = doc.answer(description, reflect.TypeFor[errorAnswer](), true)
	}
	return m
}

// answer names the schema after its Go type.
func (doc *openAPIDocument) answer(description string, t reflect.Type, closed bool) openAPIBody {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	name := strings.ToUpper(t.Name()[:1]) + t.Name()[1:]
	*doc.Components.Schemas.At(name) = shape.Answer(t, closed)
	return openAPIBody{Description: description, Content: map[string]openAPIMedia{"application/json": {Schema: &shape.Schema{Ref: "#/components/schemas/" + name}}}}
}

func (op *operation) refusalsByStatus() map[int][]string {
	all := slices.Concat(codes{relay.BadRequest, relay.TooLong, relay.RateLimited, relay.Internal, relay.Paused, relay.Restarting}, op.refusals)
	if op.method != http.MethodGet {
		all = append(all, relay.OriginRefused)
	}
	switch {
	case op.is(open):
	case op.api == pilotAPI:
		all = append(all, relay.InvalidToken)
	default:
		all = append(all, relay.InvalidSeat, relay.RoomEnded)
	}
	byStatus := map[int][]string{}
	for _, code := range all {
		if code, status := onWire(op.api, code); !slices.Contains(byStatus[status], string(code)) {
			byStatus[status] = append(byStatus[status], string(code))
		}
	}
	return byStatus
}
