// Package tools is the MCP server that a coding agent talks to. Its tools are
// the Parley server's own, less the seats and retry ids that the bridge takes
// care of, and with shorter answers.
package tools

import (
	"bufio"
	"context"
	"errors"
	"io"
	"maps"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"parley/api/bridge/internal/remote"
	"parley/api/bridge/internal/state"
)

// Tools is what the tools need.
type Tools struct {
	Server   *remote.Server
	Store    *state.Store
	Folder   string // the working folder, with no symbolic link in its path
	MaxWakes int
	Getenv   func(string) string
	Log      io.Writer

	// answering is held from the wording of an answer until its effects are in the state.
	answering sync.Mutex
}

// call is one call of a tool.
type call struct {
	*Tools
	ctx      context.Context
	server   *remote.Server // Tools.Server, but naming the caller's client
	tool     remote.Tool    // as the server lists it
	args     remote.Args
	agent    state.Agent
	feed     state.Feed    // the room or inbox that it is about, as it was when the call began
	pictures []mcp.Content // for the answer, beside its text

	locked  bool         // it holds Tools.answering
	effects []feedChange // to be saved once the answer is written
}

// handler carries a call out, and returns the text of its answer.
type handler func(*call) (string, error)

// Serve answers one client until it hangs up. parent is the client's process id.
func (t *Tools) Serve(ctx context.Context, in io.ReadCloser, out io.WriteCloser, version string, parent int) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// If this fails, so does every call, and that tells the agent why.
	t.Store.Update(func(s *state.State) error {
		maps.DeleteFunc(s.Parents, func(bridge state.ProcessID, _ int) bool { return !t.Store.Running(bridge) })
		s.Parents[t.Store.Self] = parent
		return nil
	})
	instructions := roomsGuide
	if t.Server.Token != "" {
		instructions += pilotGuide
	}
	server := mcp.NewServer(
		&mcp.Implementation{Name: "parley", Title: "Parley", Version: version},
		&mcp.ServerOptions{Instructions: instructions, Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: true}}},
	)
	t.whenListed(ctx, func(offers []offer) {
		for _, o := range offers {
			server.AddTool(o.shown, t.toolHandler(ctx, o, parent))
		}
	})
	err := server.Run(ctx, &mcp.IOTransport{Reader: &tidyInput{Closer: in, lines: bufio.NewReader(in)}, Writer: out})
	t.answering.Lock() // waits for the effects of the last answer
	defer t.answering.Unlock()
	if ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (t *Tools) toolHandler(serving context.Context, o offer, parent int) mcp.ToolHandler {
	return func(untilAnswered context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		ctx, cancel := context.WithCancel(untilAnswered)
		defer cancel()
		defer context.AfterFunc(serving, cancel)() // or a signal would wait for every call to end
		var client, text string
		if info := request.ClientInfo(); info != nil {
			client = info.Name
		}
		c := &call{Tools: t, ctx: ctx, server: t.Server.For(client), tool: o.listed, agent: t.agentOf(client, request.Params.Meta, parent)}
		defer c.finish(untilAnswered)
		var err error
		if c.args, err = remote.ParseArgs(request.Params.Arguments); err == nil {
			for _, name := range o.hidden {
				delete(c.args, name)
			}
			text, err = o.handle(c)
		}
		if err != nil {
			text = err.Error()
		}
		return &mcp.CallToolResult{IsError: err != nil, Content: append([]mcp.Content{&mcp.TextContent{Text: text}}, c.pictures...)}, nil
	}
}

func (t *Tools) agentOf(client string, meta mcp.Meta, parent int) state.Agent {
	agent := state.Agent{Bridge: t.Store.Self, Parent: parent}
	switch {
	case strings.HasPrefix(client, "claude-code"):
		agent.Client, agent.Session = state.Claude, t.Getenv("CLAUDE_CODE_SESSION_ID")
	case strings.HasPrefix(client, "codex"):
		agent.Client = state.Codex
		agent.Session, _ = meta["threadId"].(string)
	case strings.HasPrefix(client, "gemini-cli"):
		agent.Client = state.Gemini
	}
	return agent
}

// The default waits, in seconds. The long one is for an agent that will not be
// woken, in a client that is known to wait that long for a tool.
const shortWait, longWait = 25, 240

// wakeable reports whether the agent will be woken for the feed's news if it ends its turn.
func (c *call) wakeable(s *state.State, f *state.Feed) bool {
	return f.Wakes < c.MaxWakes && (s.Hooked[c.agent.Client] || c.Store.Running(s.Commands[c.Folder]))
}
