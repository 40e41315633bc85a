package tools

import (
	"context"
	"fmt"

	"parley/api/bridge/internal/state"
)

// What an agent has been told is saved only after the answer that tells it is
// written. So a bridge that is killed in between skips no page of a room and
// doubles no write: the next one gives the page again, and reuses the retry id.

type feedChange = func(*state.State, *state.Feed)

// update changes the call's feed at once.
func (c *call) update(change feedChange) error { return c.Store.UpdateFeed(c.feed.Key, change) }

// afterAnswer changes the call's feed once the answer is written, unless the client has given up on it.
func (c *call) afterAnswer(change feedChange) { c.effects = append(c.effects, change) }

// withState is Store.Update, after the effects of any earlier answer.
func (c *call) withState(use func(*state.State) error) error {
	c.answering.Lock()
	defer c.answering.Unlock()
	return c.Store.Update(use)
}

// beginAnswer makes other calls wait until this one's effects are saved, so
// nothing slow may follow it.
func (c *call) beginAnswer() {
	if !c.locked {
		c.answering.Lock()
		c.locked = true
	}
}

// finish saves the call's effects and stops listening to its feed, when
// untilAnswered ends. The SDK ends it as soon as it has written the answer.
func (c *call) finish(untilAnswered context.Context) {
	if c.feed.Key == "" {
		return
	}
	c.beginAnswer()
	if c.ctx.Err() != nil {
		c.effects = nil
	}
	context.AfterFunc(untilAnswered, func() {
		defer c.answering.Unlock()
		err := c.update(func(s *state.State, f *state.Feed) {
			for _, change := range c.effects {
				change(s, f)
			}
			if f.Listener == c.Store.Self {
				f.Listener = ""
			}
		})
		if err != nil {
			fmt.Fprintln(c.Log, "parley:", err)
		}
	})
}
