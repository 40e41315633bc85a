package tools

import (
	"parley/api/bridge/internal/remote"
	"parley/api/bridge/internal/state"
)

// retryKey is the argument that makes a write to Pilot safe to repeat.
const retryKey = "idempotency_key"

// inPilot makes a handler that first takes the account's inbox. So its news
// wakes the agent that used Pilot last, and not every agent on the machine.
func inPilot(handle handler) handler {
	return func(c *call) (string, error) {
		return c.holding(func(s *state.State) (*state.Feed, error) { return s.Inbox(c.server.Token), nil }, handle)
	}
}

func (c *call) pilotCall(args remote.Args) remote.Call {
	return remote.Call{Door: remote.Pilot, Tool: c.tool.Name, Bearer: c.server.Token, Args: args}
}

func (c *call) passToPilot() (string, error) {
	var result remote.Result
	var err error
	if pass := c.pilotCall(c.args); c.tool.Input.Properties[retryKey] != nil {
		result, _, err = c.write(pass, retryKey)
	} else {
		result, err = c.server.Call(c.ctx, pass, nil)
	}
	if err != nil {
		return "", err
	}
	if hints := c.tool.Annotations; hints != nil && !hints.ReadOnlyHint {
		c.afterAnswer(func(_ *state.State, f *state.Feed) { f.Spoke = true })
	}
	// Pilot's contract marks no one's words, so the whole answer is marked. A
	// write's answer has them too, such as the label of whoever is invited.
	return warning + "\n" + newBoundary().wrap(string(result.JSON)), nil
}

// inboxText is a page of the inbox without its long notice, for which warning stands in.
func inboxText(page remote.Result) string {
	fields, _ := remote.ParseArgs(page.JSON)
	delete(fields, "notice")
	return fields.String()
}

// readInbox peeks, and only then moves the account's cursor past what has
// arrived here. An answer that is lost on its way therefore loses no news.
func (c *call) readInbox() (string, error) {
	wait, err := c.args.Number("wait_seconds", remote.MaxWait, 0)
	if err != nil {
		return "", err
	}
	read := c.pilotCall(c.args)
	read.WaitArg, read.Wait = "wait_seconds", wait
	if c.args["after"] == nil {
		c.args.Set("after", c.feed.Read)
		c.args.Set("peek", true)
	}
	var page remote.Inbox
	result, err := c.server.Call(c.ctx, read, &page)
	if remote.Code(err) == "bad_request" && c.args.True("peek") {
		// The server's inbox is shorter than ours, as after a restore from backup.
		c.args.Set("after", 0)
		c.update(func(_ *state.State, f *state.Feed) { f.Read, f.Woken = 0, 0 })
		result, err = c.server.Call(c.ctx, read, &page)
	}
	if err != nil {
		return "", err
	}
	text, news := warning+"\n"+inboxText(result), len(page.News) > 0
	if news && !page.More {
		confirm := c.pilotCall(remote.Args{})
		confirm.WaitArg = "wait_seconds"
		confirm.Args.Set("after", page.Cursor)
		var since remote.Inbox
		if result, err := c.server.Call(c.ctx, confirm, &since); err == nil && len(since.News) > 0 {
			text, page = text+"\n"+inboxText(result), since
		}
	}
	c.afterAnswer(func(_ *state.State, f *state.Feed) { f.Read, f.Spoke = max(f.Read, page.Cursor), f.Spoke && !news })
	err = c.update(func(s *state.State, f *state.Feed) {
		if !news && c.wakeable(s, f) {
			text += "\nNext: if you are waiting for the other side, end your turn and you will be woken."
		}
	})
	return text, err
}
