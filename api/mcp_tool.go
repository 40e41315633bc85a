package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"parley/api/internal/shape"
)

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
		ctx, done := s.toolCalls.begin(x.request, request.GetID())
		defer done()
		c := &call{ctx: ctx, request: x.request, overMCP: true, client: sessionClient(x.request)}
		defer c.turn.giveUp()
		if client := request.ClientInfo(); client != nil {
			c.client = client.Name
		}
		answer, err := s.callTool(c, op, input, request.Params.Arguments)
		if ctx.Err() != nil {
			return nil, errGone
		} else if err != nil {
			return s.toolError(op.api, err), nil
		}
		var encoded bytes.Buffer
		release, err := s.encodeAnswer(&encoded, c, op, answer)
		if err != nil {
			return s.toolError(op.api, err), nil
		}
		x.carry(c.delivery, release)
		text := bytes.TrimSpace(encoded.Bytes())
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
		args = slices.DeleteFunc(args, func(arg shape.Arg) bool { return arg.Name == "seat" }) // agents give it to every tool
	}
	if err := s.authorize(c, op, credential, args.Text("room")); err != nil {
		return nil, err
	}
	return s.perform(c, op, input, args)
}

func (s *Server) toolError(api *contract, err error) *mcp.CallToolResult {
	r := s.refusalFor(api, err)
	text := r.Error.Message + " (" + string(r.Error.Code) + ")"
	return &mcp.CallToolResult{IsError: true, StructuredContent: r.errorAnswer, Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}
