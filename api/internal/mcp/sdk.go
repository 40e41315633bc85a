package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"parley/api/internal/memory"
	"parley/api/internal/op"
	"parley/api/internal/reply"
	"parley/api/internal/rpcbody"
	"parley/relay"
)

// maxBatch bounds the answers that pile up until a batch's last is ready. Each
// of its calls is charged to the rate limits by itself.
const maxBatch = 50

// methods are those of a server that declares only tools. The SDK would also
// answer for prompts, resources and logging.
var methods = []string{"initialize", "ping", "server/discover", "subscriptions/listen", "tools/list", "tools/call"}

func isNotification(method string) bool { return strings.HasPrefix(method, "notifications/") }

// exchangeKey finds the exchange in the context that the SDK hands to its handlers.
type exchangeKey struct{}

func exchangeOf(ctx context.Context) *exchange { return ctx.Value(exchangeKey{}).(*exchange) }

func (d *door) newSDKHandler(info *mcp.Implementation, instructions string) http.Handler {
	server := mcp.NewServer(info, &mcp.ServerOptions{Instructions: instructions, Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}})
	server.AddReceivingMiddleware(d.guard)
	for _, t := range d.tools {
		server.AddTool(t.describe(), d.sdkTool(t))
	}
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, MaxRequestBodyBytes: memory.MaxBody,
		DisableLocalhostProtection: true, // it refuses a reverse proxy on this machine; see package origin
	})
}

func (d *door) sdkTool(t *tool) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		x := exchangeOf(ctx)
		call := toolCall{arguments: request.Params.Arguments, client: sessionClient(x.request)}
		call.id, _ = json.Marshal(request.GetID().Raw()) // both came from JSON
		call.progressToken, _ = json.Marshal(request.Params.GetProgressToken())
		if client := request.ClientInfo(); client != nil {
			call.client = client.Name
		}
		result := d.run(x, t, call)
		if result == nil {
			return nil, errCancelled
		}
		content := []mcp.Content{&mcp.TextContent{Text: result.text}}
		if result.image != nil {
			content = append(content, result.image)
		}
		return &mcp.CallToolResult{IsError: result.isError, StructuredContent: result.structured, Content: content}, nil
	}
}

// guard sees every message that the SDK has decoded. It catches a panic, which
// would end the process.
func (d *door) guard(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
		x := exchangeOf(ctx)
		defer func() {
			if cause := recover(); cause != nil {
				err = &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: d.env.RefusalFor(nil, op.Panicked(cause)).Error.Message}
			}
			if err != nil {
				x.noteOwnError(err)
			}
		}()
		if !slices.Contains(methods, method) && !isNotification(method) {
			return nil, errNoSuchMethod
		}
		if params, ok := request.GetParams().(*mcp.InitializeParams); ok {
			x.startSession(params)
		}
		return next(ctx, method, request)
	}
}

// recorder takes the SDK's answer, so that the door writes it and can move the
// cursors afterwards.
type recorder struct {
	header http.Header
	status int
	body   bytes.Buffer
}

func (r *recorder) Header() http.Header         { return r.header }
func (r *recorder) WriteHeader(status int)      { r.status = cmp.Or(r.status, status) }
func (r *recorder) Write(p []byte) (int, error) { return r.body.Write(p) }

func (d *door) serveBySDK(x *exchange, m *message, body []byte) error {
	release, err := d.reserve(x.request, body)
	if err != nil {
		return err
	}
	defer release()
	inner := x.request.Clone(context.WithValue(x.request.Context(), exchangeKey{}, x))
	inner.Body = io.NopCloser(bytes.NewReader(rpcbody.Forgive(body)))
	// The SDK insists on these, and a client that leaves them out still gets JSON.
	inner.Header.Set("Content-Type", "application/json")
	inner.Header.Set("Accept", "application/json, "+reply.EventStream)
	answer := &recorder{header: http.Header{}}
	d.sdk.ServeHTTP(answer, inner) // returns only once every call has

	switch status := cmp.Or(answer.status, http.StatusOK); {
	case status >= 400 && !json.Valid(answer.body.Bytes()):
		return answerUnreadable(x, m, body)
	case status == http.StatusAccepted || answer.header.Get("Content-Type") == reply.EventStream:
		return reply.WriteAs(x.w, status, answer.header.Get("Content-Type"), answer.body.Bytes())
	default:
		if x.session != "" {
			x.w.Header().Set(sessionHeader, x.session)
		}
		return d.answer(x, status, x.rewriteErrors(answer.body.Bytes()))
	}
}

// reserve covers what the SDK holds for a POST.
func (d *door) reserve(r *http.Request, body []byte) (release func(), err error) {
	if !rpcbody.IsBatch(body) {
		return memory.Reserve(r, d.env.Memory.MCPRequests, 1)
	}
	var batch []struct{}                                  // counts the calls, and keeps none
	json.NewDecoder(bytes.NewReader(body)).Decode(&batch) // the SDK will find any error again
	if len(batch) > maxBatch {
		return nil, relay.Refuse(relay.BadRequest, "A batch holds at most %d calls, so none of these was run. Split it.", maxBatch)
	}
	return memory.Reserve(r, d.env.Memory.BatchedCalls, len(batch))
}
