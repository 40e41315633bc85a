package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"parley/relay"
)

// maxBatch bounds the answers that pile up until a batch's last is ready. Each
// of its calls is charged to the rate limits by itself.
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
	session    string
	deliveries []*delivery
	releases   []func()
}

type exchangeKey struct{}

func (x *exchange) Header() http.Header         { return x.header }
func (x *exchange) WriteHeader(status int)      { x.status = cmp.Or(x.status, status) }
func (x *exchange) Write(p []byte) (int, error) { return x.body.Write(p) }

// carry takes on what goes with one call's answer.
func (x *exchange) carry(d *delivery, release func()) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.deliveries, x.releases = append(x.deliveries, d), append(x.releases, release)
}

func (x *exchange) release() {
	for _, release := range x.releases {
		release()
	}
}

func (s *Server) reserveMCP(body []byte) (release func(), err error) {
	var batch []struct{} // counts the calls, and keeps none
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		return reserve(s.memory.mcpPlaces, 1)
	}
	json.NewDecoder(bytes.NewReader(body)).Decode(&batch) // the SDK will word any error
	if len(batch) > maxBatch {
		return nil, relay.Refuse(relay.BadRequest, "A batch holds at most %d calls, so none of these was run. Split it.", maxBatch)
	}
	return reserve(s.memory.batched, len(batch))
}

func (s *Server) serveMCP(w http.ResponseWriter, r *http.Request, sdk http.Handler) error {
	if !s.ownHost(r.Host) {
		return relay.Refuse(relay.OriginRefused, "This server does not answer MCP under that host name. Use %s%s; if this is its address, the operator must set -url.", s.config.URL, r.URL.Path)
	}
	body, release, err := s.readBody(w, r)
	if err != nil {
		return err
	}
	defer release()
	s.toolCalls.heedCancellation(r, body)
	leavePlaces, err := s.reserveMCP(body)
	if err != nil {
		return err
	}
	defer leavePlaces()
	x := &exchange{request: r, header: w.Header()}
	defer x.release()
	inner := r.Clone(context.WithValue(r.Context(), exchangeKey{}, x))
	inner.Body = io.NopCloser(bytes.NewReader(body))
	// The answer is always JSON, so there is nothing to negotiate.
	inner.Header.Set("Content-Type", "application/json")
	inner.Header.Set("Accept", "application/json, text/event-stream")
	sdk.ServeHTTP(x, inner) // returns only once every call has

	if x.status >= 400 && !json.Valid(x.body.Bytes()) {
		return relay.Refuse(relay.BadRequest, "That is not an MCP request that this server can take (%s). Send JSON-RPC 2.0, as an MCP client does.", mcpComplaint(x.body.String()))
	}
	if x.session != "" {
		w.Header().Set(sessionHeader, x.session)
	}
	answer := withoutQuotedParams(x.body.Bytes())
	return s.deliver(r.Context(), func() error { return writeWhole(w, cmp.Or(x.status, http.StatusOK), answer) }, x.deliveries...)
}

// mcpComplaint keeps the SDK's reason and drops its details, which can quote
// the request, secrets and all.
func mcpComplaint(text string) string {
	reason, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(text), "Bad Request: "), ":")
	return truncate(reason, 80)
}

// withoutQuotedParams does the same for the SDK's JSON-RPC errors.
func withoutQuotedParams(answer []byte) []byte {
	const quoting = "unmarshaling"
	if !bytes.Contains(answer, []byte(quoting)) {
		return answer
	}
	var batch []json.RawMessage
	if json.Unmarshal(answer, &batch) == nil {
		parts := each(batch, func(one json.RawMessage) []byte { return withoutQuotedParams(one) })
		return slices.Concat([]byte("["), bytes.Join(parts, []byte(",")), []byte("]"))
	}
	message, _ := jsonrpc.DecodeMessage(answer)
	if response, ok := message.(*jsonrpc.Response); ok && response.Error != nil && strings.Contains(response.Error.Error(), quoting) {
		response.Error = &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "params has the wrong shape for this method. For tools/call it is an object with a name and arguments."}
		answer, _ = jsonrpc.EncodeMessage(response)
	}
	return answer
}

// ownHost stops DNS rebinding, which needs a name that someone else controls.
func (s *Server) ownHost(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	_, err := netip.ParseAddr(name)
	return err == nil || strings.EqualFold(name, "localhost") || strings.EqualFold(name, (&url.URL{Host: s.host}).Hostname())
}

// guardMCP sees every message. It catches a panic, which would end the process.
func (s *Server) guardMCP(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				result, err = s.toolError(nil, panicked(cause)), nil
			}
		}()
		if params, ok := request.GetParams().(*mcp.InitializeParams); ok {
			ctx.Value(exchangeKey{}).(*exchange).startSession(params)
		}
		return next(ctx, method, request)
	}
}
