package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"parley/api/internal/shape"
	"parley/relay"
)

// maxBatch bounds the answers that one POST can pile up in memory. Each call
// in a batch is charged to the rate limits by itself.
const maxBatch = 50

// mcpDoor offers one API's operations as tools.
func (s *Server) mcpDoor(table []*operation) http.Handler {
	api := table[0].api
	server := mcp.NewServer(
		&mcp.Implementation{Name: "parley-" + strings.ToLower(api.name), Title: "Parley " + api.name, Version: s.config.Version},
		&mcp.ServerOptions{Instructions: api.guide, Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}},
	)
	server.AddReceivingMiddleware(s.guardMCP)
	for _, op := range table {
		if !op.is(streams) {
			server.AddTool(s.tool(op))
		}
	}
	sdk := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, MaxRequestBodyBytes: maxBody,
		DisableLocalhostProtection: true, // it refuses a reverse proxy on this machine; see ownHost
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := s.serveMCP(w, r, sdk); err != nil {
			s.refuse(w, api, err)
		}
	})
}

// exchange is one POST, which may carry several calls. It stands in for the
// ResponseWriter, so that cursors move as they do over REST: after the flush.
type exchange struct {
	request *http.Request
	header  http.Header
	status  int
	body    bytes.Buffer

	mu         sync.Mutex
	calls      int
	deliveries []*delivery
}

type exchangeKey struct{}

func (x *exchange) Header() http.Header         { return x.header }
func (x *exchange) WriteHeader(status int)      { x.status = cmp.Or(x.status, status) }
func (x *exchange) Write(p []byte) (int, error) { return x.body.Write(p) }

func (s *Server) serveMCP(w http.ResponseWriter, r *http.Request, sdk http.Handler) error {
	if !s.ownHost(r.Host) {
		return relay.Refuse(relay.OriginRefused, "This server does not answer MCP under that host name. Use %s%s; if this is its address, the operator must set -url.", s.config.URL, r.URL.Path)
	}
	body, release, err := s.readBody(w, r)
	if err != nil {
		return err
	}
	defer release()
	x := &exchange{request: r, header: w.Header()}
	inner := r.Clone(context.WithValue(r.Context(), exchangeKey{}, x))
	inner.Body = io.NopCloser(bytes.NewReader(body))
	// The answer is always JSON, so there is nothing to negotiate.
	inner.Header.Set("Content-Type", "application/json")
	inner.Header.Set("Accept", "application/json, text/event-stream")
	sdk.ServeHTTP(x, inner)

	if x.status >= 400 && !json.Valid(x.body.Bytes()) {
		return relay.Refuse(relay.BadRequest, "That is not an MCP request that this server can take (%s). Send JSON-RPC 2.0, as an MCP client does.", mcpComplaint(x.body.String()))
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	s.deliver(r.Context(), func() error { return writeWhole(w, cmp.Or(x.status, http.StatusOK), x.body.Bytes()) }, x.deliveries...)
	return nil
}

// mcpComplaint keeps the SDK's reason and drops its details, which can quote
// the request, secrets and all.
func mcpComplaint(text string) string {
	reason, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(text), "Bad Request: "), ":")
	return truncate(reason, 80)
}

// ownHost stops DNS rebinding, which needs a name that someone else controls.
func (s *Server) ownHost(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	_, notAnAddress := netip.ParseAddr(name)
	return notAnAddress == nil || strings.EqualFold(name, "localhost") || strings.EqualFold(name, (&url.URL{Host: s.host}).Hostname())
}

// guardMCP bounds a batch, and catches a panic, which would end the process.
func (s *Server) guardMCP(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				result, err = s.toolError(nil, panicked(cause)), nil
			}
		}()
		x := ctx.Value(exchangeKey{}).(*exchange)
		x.mu.Lock()
		x.calls++
		over := x.calls > maxBatch
		x.mu.Unlock()
		if over {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: "A batch holds at most 50 calls, so this one was not run. Send it in another request."}
		}
		return next(ctx, method, request)
	}
}

func (s *Server) tool(op *operation) (*mcp.Tool, mcp.ToolHandler) {
	input := op.input
	if op.id == "openRoom" {
		input = input.WithDefault("code", "true") // a chat assistant's invite goes through its person
	}
	schema := input.Request(false)
	if op.api == roomsAPI && !op.is(open) {
		// Hosted connectors fix their headers before there is a seat.
		schema.Add("seat", &shape.Schema{Type: "string", Description: op.api.credential}, true)
	}
	tool := &mcp.Tool{Name: op.id, Title: op.title, Description: op.description, InputSchema: schema, Annotations: &mcp.ToolAnnotations{
		Title: op.title, ReadOnlyHint: op.is(readOnly), DestructiveHint: new(op.is(destructive)),
		IdempotentHint: op.is(retriable), OpenWorldHint: new(true),
	}}
	calls := s.metrics.callCounter(op, "mcp")
	return tool, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		calls.Inc()
		x := ctx.Value(exchangeKey{}).(*exchange)
		// The request's context, since on older protocol versions a disconnect does not end ctx.
		c := &call{ctx: x.request.Context(), request: x.request, overMCP: true}
		if client := request.ClientInfo(); client != nil {
			c.client = client.Name
		}
		answer, err := s.callTool(c, op, input, request.Params.Arguments)
		if errors.Is(err, errGone) {
			return nil, err
		} else if err != nil {
			return s.toolError(op.api, err), nil
		}
		var encoded bytes.Buffer
		appendJSON(&encoded, answer)
		text := bytes.TrimSpace(encoded.Bytes())
		x.mu.Lock()
		defer x.mu.Unlock()
		x.deliveries = append(x.deliveries, c.delivery)
		return &mcp.CallToolResult{StructuredContent: json.RawMessage(text), Content: []mcp.Content{&mcp.TextContent{Text: string(text)}}}, nil
	}
}

func (s *Server) callTool(c *call, op *operation, input *shape.Struct, arguments []byte) (any, error) {
	args, err := shape.Parse(arguments)
	if err != nil {
		return nil, err
	}
	credential := c.request.Header.Get("Authorization")
	if op.api == roomsAPI {
		credential = cmp.Or(args.Text("seat"), credential)
	}
	if err := s.authorize(c, op, credential, args.Text("room")); err != nil {
		return nil, err
	}
	return op.run(s, c, input, args)
}

func (s *Server) toolError(api *contract, err error) *mcp.CallToolResult {
	r := s.refusalFor(api, err)
	text := r.Error.Message + " (" + string(r.Error.Code) + ")"
	return &mcp.CallToolResult{IsError: true, StructuredContent: r.errorAnswer, Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}
