package wake

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"parley/api/bridge/internal/process"
	"parley/api/bridge/internal/remote"
	"parley/api/bridge/internal/state"
)

const (
	// claudeWakes is the exit status on which Claude Code goes on, with the hook's standard error.
	claudeWakes = 2
	// firstPatience is how long a terminal is held for a server that was down from
	// the start. It covers a restart that happens just as the turn ends.
	firstPatience = time.Second
	// inputTime is how long a client may take to write the hook's input.
	inputTime = 10 * time.Second
)

// turnEnd is what a client tells its hook.
type turnEnd struct {
	Session string `json:"session_id"`
	Folder  string `json:"cwd"`
	Event   string `json:"hook_event_name"`
	Turn    string `json:"turn_id"` // only Codex sends it
}

func (t turnEnd) client() state.Client {
	switch {
	case t.Event == "AfterAgent":
		return state.Gemini
	case t.Turn != "":
		return state.Codex
	case t.Event == "Stop":
		return state.Claude
	default:
		return ""
	}
}

// readTurnEnd reads the hook's input. If that is unreadable or does not come, the result names no client.
func readTurnEnd(ctx context.Context, in io.Reader) turnEnd {
	read := make(chan turnEnd, 1)
	go func() {
		var turn turnEnd
		if json.NewDecoder(in).Decode(&turn) != nil {
			turn = turnEnd{}
		}
		read <- turn
	}()
	select {
	case turn := <-read:
		return turn
	case <-ctx.Done():
	case <-time.After(inputTime):
	}
	return turnEnd{}
}

// verdict is what a hook tells its client.
type verdict struct {
	Decision      string `json:"decision,omitzero"` // "block" keeps the turn from ending
	Reason        string `json:"reason,omitzero"`
	SystemMessage string `json:"systemMessage,omitzero"` // for the person
}

// Hook runs when an agent ends its turn. It returns when there is news for that
// agent, with what makes the client go on, or in silence when none is to be expected.
func (w *Waker) Hook(ctx context.Context, in io.Reader, getenv func(string) string, ancestors func() []int) (status int, err error) {
	turn := readTurnEnd(ctx, in)
	client, family := turn.client(), ancestors()
	if client == "" {
		return 0, nil
	}
	feeds, err := w.takeFeeds(turn, family)
	// Under -on-message the agent should exit: that loop will start it again.
	if err != nil || len(feeds) == 0 || getenv(promptVariable) != "" {
		return 0, err
	}
	latestUsed := slices.MaxFunc(feeds, func(a, b *state.Feed) int { return a.UsedAt.Compare(b.UsedAt) })
	present := clientTest(turn, latestUsed.Agent.Parent, family, ancestors)
	// Claude Code runs the hook in the background, but "claude -p" waits for it.
	holds := client != state.Claude || strings.HasPrefix(getenv("CLAUDE_CODE_ENTRYPOINT"), "sdk-")

	claimed, err := w.watch(ctx,
		func(f *state.Feed) bool { return f.Listener == w.Store.Self },
		func(latest map[string]*sighting) bool {
			return len(latest) > 0 && present() && (!holds || worthHolding(latest, latestUsed))
		})
	switch {
	case claimed == nil:
		return 0, err
	case claimed.over:
		return 0, json.NewEncoder(w.Out).Encode(verdict{SystemMessage: claimed.notice()})
	case client == state.Claude:
		_, err := fmt.Fprintln(w.Log, claimed.sentence(client))
		return claudeWakes, err
	default:
		return 0, json.NewEncoder(w.Out).Encode(verdict{Decision: "block", Reason: claimed.sentence(client)})
	}
}

// takeFeeds makes this hook the listener of its agent's feeds, which ends any
// earlier hook, and returns those that are worth watching.
func (w *Waker) takeFeeds(turn turnEnd, family []int) (feeds state.Feeds, err error) {
	client := turn.client()
	err = w.Store.Update(func(s *state.State) error {
		s.Hooked[client] = true
		// The hook's client is the nearest of its ancestors that has a bridge, even one
		// with no room: a further one is another agent, which started this one.
		parents := map[int]bool{}
		for bridge, parent := range s.Parents {
			parents[parent] = parents[parent] || w.Store.Running(bridge)
		}
		nearest := slices.IndexFunc(family, func(parent int) bool { return parents[parent] })
		// Codex's sessions share one process, but it names them in every call.
		sharesParent := func(f *state.Feed, parent int) bool {
			a := f.Agent
			return a.Parent == parent && (a.Client == client || a.Client == "") &&
				(a.Client != state.Codex || a.Session == "") && w.Store.Running(a.Bridge)
		}
		for _, f := range s.Feeds {
			if (turn.Session != "" && f.Agent.Session == turn.Session) || (nearest >= 0 && sharesParent(f, family[nearest])) {
				f.Agent.Session, f.Listener = turn.Session, w.Store.Self
				if w.watchable(f) {
					feeds = append(feeds, f)
				}
			}
		}
		return nil
	})
	return feeds, err
}

// clientTest returns a test of whether the hook's client is still there. It is
// the bridge's parent, unless the session was resumed and has called no tool
// since; then it is the hook's parent or grandparent.
func clientTest(turn turnEnd, bridgeParent int, family []int, ancestors func() []int) func() bool {
	if at := slices.Index(family, bridgeParent); at >= 0 {
		family = family[:at+1]
	} else {
		family = family[:min(2, len(family))]
	}
	terminalOpen := process.CodexTerminal(family, turn.Folder)
	return func() bool {
		now := ancestors()
		return len(now) >= len(family) && slices.Equal(now[:len(family)], family) && terminalOpen()
	}
}

// worthHolding reports whether a terminal should be kept waiting: only for the
// other side's turn, on a server that is there. If the room that the agent used
// last is waiting for the agent, it has stopped to ask its person.
func worthHolding(latest map[string]*sighting, latestUsed *state.Feed) bool {
	expected, asking := false, false
	for key, seen := range latest {
		switch {
		case seen == nil:
			return true
		case seen.err != nil && !seen.reached:
			expected = expected || (remote.Temporary(seen.err) && seen.outage < firstPatience)
		case seen.err != nil:
			expected = expected || (remote.Temporary(seen.err) && seen.outage < remote.Patience)
		case seen.theirTurn:
			expected = true
		case key == latestUsed.Key && latestUsed.Seat != nil:
			asking = true
		}
	}
	return expected && !asking
}
