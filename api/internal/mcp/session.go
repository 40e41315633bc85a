package mcp

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"parley/api/internal/caller"
)

// Before protocol 2026-07-28, a client names itself only when it initializes,
// and gives up on a call by notification while keeping its POST open. It
// echoes a session id, so ours carries the name and ties a cancellation to its
// call. The server stores nothing for it, and works without it.
const sessionHeader = "Mcp-Session-Id"

func (x *exchange) startSession(params *mcp.InitializeParams) {
	var name string
	if params != nil && params.ClientInfo != nil {
		name = caller.ShortName(params.ClientInfo.Name)
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.session = rand.Text() + "." + base64.RawURLEncoding.EncodeToString([]byte(name))
}

func sessionClient(r *http.Request) string {
	_, encoded, _ := strings.Cut(r.Header.Get(sessionHeader), ".")
	name, _ := base64.RawURLEncoding.DecodeString(encoded)
	return string(name)
}

// runningCalls are the running calls that a notification can cancel.
type runningCalls struct{ running sync.Map }

// callKey is a call's session, and its id as JSON.
type callKey struct{ session, id string }

// begin gives a call its context. That comes from the HTTP request, since on
// older protocol versions a disconnect does not end the SDK's.
func (calls *runningCalls) begin(r *http.Request, id json.RawMessage) (ctx context.Context, done func()) {
	key := callKey{r.Header.Get(sessionHeader), string(id)}
	if key.session == "" {
		return r.Context(), func() {}
	}
	ctx, cancel := context.WithCancel(r.Context())
	calls.running.Store(key, &cancel)
	return ctx, func() {
		calls.running.CompareAndDelete(key, &cancel)
		cancel()
	}
}

// cancel ends the call that a notification names. The SDK cannot, since its
// session lasts for only one POST.
func (calls *runningCalls) cancel(r *http.Request, id json.RawMessage) {
	if cancel, ok := calls.running.Load(callKey{r.Header.Get(sessionHeader), string(id)}); ok {
		(*cancel.(*context.CancelFunc))()
	}
}
