package api

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// door calls operations by name with flat arguments, so that one test can be
// put to REST and to each kind of MCP client.
type door struct {
	w        *world
	version  string // of MCP; none for REST
	sdk      bool   // the SDK's client, rather than JSON-RPC written by hand
	sessions map[string]*mcp.ClientSession
}

var (
	restEntrance = door{}
	sdkEntrance  = door{version: "2026-07-28", sdk: true}
	mcpEntrances = []door{sdkEntrance, {version: "2025-11-25", sdk: true}, {version: "2025-06-18"}, {version: "2025-03-26"}, {version: "2024-11-05"}}
	// One of each kind, for tests of what lies behind the protocol.
	entrances = []door{restEntrance, sdkEntrance, {version: "2025-03-26"}}
)

func (d door) String() string {
	switch {
	case d.sdk:
		return "SDK " + d.version
	case d.version != "":
		return "JSON-RPC " + d.version
	default:
		return "REST"
	}
}

// atDoors runs a test at each door, in a world of its own.
func atDoors(t *testing.T, doors []door, test func(w *world, d *door), settings ...setting) {
	t.Helper()
	for _, d := range doors {
		t.Run(d.String(), func(t *testing.T) {
			inWorld(t, func(w *world) {
				d.w, d.sessions = w, map[string]*mcp.ClientSession{}
				defer func() {
					for _, session := range d.sessions {
						session.Close()
					}
				}()
				test(w, &d)
			}, settings...)
		})
	}
}

// verbatim is an argument that goes exactly as written.
type verbatim = json.RawMessage

var operationTable = operations()

func operationNamed(id string) *operation {
	return operationTable[slices.IndexFunc(operationTable, func(op *operation) bool { return op.id == id })]
}

// call gives a tool's result the status that REST would have given it.
func (d *door) call(id, token string, args obj) *reply {
	d.w.t.Helper()
	r, err := d.try(d.w.t.Context(), id, token, args)
	d.w.NoErr(err)
	return r
}

// as calls an operation in a seat's room.
func (d *door) as(s *seat, id string, args ...obj) *reply {
	d.w.t.Helper()
	return d.call(id, s.token, merged(obj{"room": s.room}, args))
}

func (d *door) try(ctx context.Context, id, token string, given obj) (*reply, error) {
	d.w.t.Helper()
	op, args := operationNamed(id), merged(obj{}, []obj{given})
	if d.version == "" {
		return d.w.try(d.restRequest(ctx, op, token, args))
	}
	path := "/mcp/pilot"
	if op.api == roomsAPI {
		if token != "" {
			args["seat"] = token
		}
		path, token = "/mcp", ""
	}
	if d.sdk {
		result, err := d.session(path, token).CallTool(ctx, &mcp.CallToolParams{Name: id, Arguments: args})
		if err != nil {
			return nil, err
		}
		encoded, _ := json.Marshal(obj{"result": result})
		return d.toolAnswer(op, newReply(d.w.t, 200, nil, encoded)), nil
	}
	r, err := d.w.try(d.w.request(ctx, "POST "+path, token, rpcCall(1, id, args), "Mcp-Protocol-Version", d.version))
	if err != nil || r.status != 200 {
		return r, err
	}
	return d.toolAnswer(op, r), nil
}

func (d *door) restRequest(ctx context.Context, op *operation, token string, args obj) *http.Request {
	path, query := op.path, url.Values{}
	for name, value := range maps.Clone(args) {
		if slot := "{" + name + "}"; strings.Contains(path, slot) {
			path = strings.Replace(path, slot, url.PathEscape(fmt.Sprint(value)), 1)
			delete(args, name)
		} else if op.method == "GET" {
			encoded, _ := json.Marshal(value)
			query.Set(name, strings.Trim(string(encoded), `"`))
		}
	}
	if op.method == "GET" {
		return d.w.request(ctx, "GET "+path+"?"+query.Encode(), token, nil)
	}
	return d.w.request(ctx, op.method+" "+path, token, args)
}

func rpcCall(n int, name string, args obj) obj {
	return obj{"jsonrpc": "2.0", "id": n, "method": "tools/call", "params": obj{"name": name, "arguments": args}}
}

// toolAnswer unwraps a tool's result, which must be a REST answer twice over.
func (d *door) toolAnswer(op *operation, rpc *reply) *reply {
	t := d.w.t
	t.Helper()
	text := rpc.str("result.content.0.text")
	structured, _ := json.Marshal(rpc.at("result.structuredContent"))
	if rpc.at("result.isError") == true {
		r := newReply(t, 0, nil, structured)
		if sentence := r.str("error.message"); sentence == "" || !strings.Contains(text, sentence) || secretShape.MatchString(text) {
			t.Fatalf("a tool error must give our sentence, and no secret: %s", rpc.body)
		}
		for status, listed := range op.refusalsByStatus() {
			if slices.Contains(listed, r.str("error.code")) {
				r.status = status
			}
		}
		return r
	}
	r := newReply(t, 200, nil, []byte(text))
	if op.is(creates) {
		r.status = 201
	}
	told, given := r.json, rpc.at("result.structuredContent")
	if d.sdk { // its client reads every number as a float
		json.Unmarshal(r.body, &told)
		json.Unmarshal(structured, &given)
	}
	if told == nil || !reflect.DeepEqual(told, given) {
		t.Fatalf("text and structured content differ: %s", rpc.body)
	}
	if err := validateAnswer(op.method, op.path, r); err != nil {
		t.Errorf("%s answered %s\n%v", op.id, text, err)
	}
	return r
}

// session connects the SDK's client once for each address and token.
func (d *door) session(path, token string) *mcp.ClientSession {
	if d.sessions[path+token] == nil {
		d.sessions[path+token] = d.connect("acme-assistant", path, token)
	}
	return d.sessions[path+token]
}

func (d *door) connect(clientName, path, token string) *mcp.ClientSession {
	transport := &mcp.StreamableClientTransport{Endpoint: testURL + path, HTTPClient: &http.Client{Transport: bearerTransport{d.w, token}}}
	client := mcp.NewClient(&mcp.Implementation{Name: clientName, Version: "1"}, nil)
	session, err := client.Connect(d.w.t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: d.version})
	d.w.NoErr(err)
	return session
}

type bearerTransport struct {
	w     *world
	token string
}

func (b bearerTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if b.token != "" {
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", "Bearer "+b.token)
	}
	return b.w.client.Transport.RoundTrip(r)
}

// rpc posts JSON-RPC as a client of 2025-03-26 does, the last version with batches.
func (w *world) rpc(path, token string, body any, headers ...string) *reply {
	w.t.Helper()
	response, err := w.client.Do(w.request(w.t.Context(), "POST "+path, token, body, headers...))
	w.NoErr(err)
	defer response.Body.Close()
	var answer verbatim
	json.NewDecoder(response.Body).Decode(&answer)
	return newReply(w.t, response.StatusCode, response.Header, answer)
}

// sabotage puts a fault in place of one operation, at both doors.
func (w *world) sabotage(id string, fault func() error) {
	table := operations()
	for _, op := range table {
		if op.id == id {
			op.handler = typed(func(*Server, *call, *nothing) (sent, error) { return sent{}, fault() })
			op.input = operationNamed("getOwnPilotAccount").input
		}
	}
	w.server.router = w.server.routes(table)
}
