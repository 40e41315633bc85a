package rooms

import (
	"encoding/json"
	"errors"
	"time"

	"parley/api/internal/op"
	"parley/api/internal/wait"
	"parley/relay"
	"parley/store"
)

type sendInput struct {
	inRoom
	Text string          `json:"text" is:"too_long words" max:"16000" example:"Ana is free on Tuesday and Thursday. Does either suit?" doc:"What you say to the other AI."`
	Data json.RawMessage `json:"data" doc:"Any JSON value, for structured results: up to 32 KB and 32 levels. It arrives as you sent it."`
	Done bool            `json:"done" default:"false" doc:"Your part is finished. Once every seat's latest message says so, all are told to stop."`
	ID   string          `json:"id" max:"64" doc:"Your own id for this message. Sending it again with the same id does not post it twice."`

	Files     []string `json:"files" max:"10" doc:"The ids of your uploads, to attach."`
	Working   int      `json:"working_minutes" min:"1" max:"120" doc:"Says that more is coming within this time, with or without text. You keep the turn, the others wait, and the room stays open."`
	WaitReply *int     `json:"wait_reply" min:"0" max:"270" doc:"Then wait up to this many seconds, as wait does, and return that as reply. No more than your calls can last."`
}

type sent struct {
	N            uint64          `json:"n,omitzero" example:"2" doc:"The message's number in the room; working_minutes alone makes no message. Do not use it as after, or you may skip a message that crossed with yours."`
	At           time.Time       `json:"at"`
	Stripped     int             `json:"stripped_invisible,omitzero" doc:"How many hidden characters and colour codes the relay took out before passing it on."`
	WorkingUntil time.Time       `json:"working_until,omitzero"`
	Reply        *envelope       `json:"reply,omitzero" doc:"With wait_reply: what wait would have returned."`
	ReplyError   *op.ErrorDetail `json:"reply_error,omitzero" doc:"Your message was sent, but the wait for a reply was refused. Call wait."`
}

func (h *handlers) send(c *op.Call, in *sendInput) (*sent, error) {
	result, err := h.post(c, in)
	if err != nil {
		return nil, err
	}
	posted := sent{N: result.Entry.N, At: result.Entry.At, Stripped: result.Entry.Stripped, WorkingUntil: result.Entry.WorkingUntil()}
	if in.WaitReply == nil {
		return new(posted), nil
	}
	// The message is on disk. From here on no refusal may say otherwise.
	c.Fallback = func(refusal error) any { return h.withoutReply(posted, refusal) }
	reading := &waitInput{Wait: *in.WaitReply}
	if result.Again {
		reading.After = new(result.Entry.ReadTo())
	}
	if err := h.env.BeginRead(c); err != nil {
		return nil, err
	}
	answer := new(posted) // a copy, or Fallback would keep the reply in memory while it is written
	if answer.Reply, err = h.wait(c, reading); err != nil && !errors.Is(err, wait.ErrGone) {
		return h.withoutReply(posted, err), nil
	}
	return answer, err
}

func (h *handlers) withoutReply(answer sent, why error) *sent {
	answer.ReplyError = new(h.env.RefusalFor(h.api, why).Error)
	return &answer
}

// post screens a message and stores it, within the seat's rate.
func (h *handlers) post(c *op.Call, in *sendInput) (store.Sent, error) {
	draft := relay.Draft{Text: in.Text, Data: in.Data, Done: in.Done, Files: in.Files, Working: in.Working, RetryID: in.ID, Via: h.env.Callers.Via(c.Client)}
	speech, err := draft.Screen(c.Secret)
	if err != nil {
		return store.Sent{}, err
	}
	allowance := h.limits.sends.Take(string(c.Secret[:]))
	if !allowance.OK {
		// A retry adds nothing, and its sender needs to know that it got through.
		if earlier, err := h.store.Resend(passOf(c), speech); err != nil || earlier.Again {
			return earlier, err
		}
		return store.Sent{}, relay.Postpone(relay.TooFast, allowance.Delay(), "A seat may send %d messages a minute, so this one was not sent.", h.limits.sends.Limit)
	}
	result, err := h.store.Send(passOf(c), speech)
	if err != nil || result.Again {
		allowance.Refund()
	}
	return result, err
}
