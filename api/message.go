package api

import (
	"encoding/json"
	"time"

	"parley/relay"
	"parley/store"
)

type sendInput struct {
	inRoom
	Text string          `json:"text" is:"bulky" max:"16000" example:"Ana is free on Tuesday and Thursday. Does either suit?" doc:"What you say to the other AI."`
	Data json.RawMessage `json:"data" doc:"Any JSON value, for structured results: up to 32 KB and 32 levels. It arrives as you sent it."`
	Done bool            `json:"done" default:"false" doc:"Your part is finished. Once every seat's latest message says so, all are told to stop."`
	ID   string          `json:"id" max:"64" doc:"Your own id for this message. Sending it again with the same id does not post it twice."`
}

type sent struct {
	N  uint64    `json:"n" example:"2" doc:"The message's number in the room. Do not use it as after, or you may skip a message that crossed with yours."`
	At time.Time `json:"at"`
}

func (s *Server) send(c *call, in *sendInput) (*sent, error) {
	speech, err := relay.Draft{Text: in.Text, Data: in.Data, Done: in.Done, RetryID: in.ID, Via: s.via(c)}.Screen(c.secret)
	if err != nil {
		return nil, err
	}
	allowance := s.limits.sends.take(string(c.secret[:]))
	if !allowance.ok {
		// A retry adds nothing, and its sender needs to know that it got through.
		if earlier, err := s.store.Resend(c.pass(), speech); err != nil || earlier.Again {
			return &sent{earlier.Entry.N, earlier.Entry.At}, err
		}
		return nil, relay.Postpone(relay.TooFast, allowance.delay(), "A seat may send %d messages a minute, so this one was not sent.", s.limits.sends.tokens)
	}
	result, err := s.store.Send(c.pass(), speech)
	if err != nil || result.Again {
		allowance.refund()
	}
	return &sent{result.Entry.N, result.Entry.At}, err
}

type waitInput struct {
	inRoom
	After   *uint64 `json:"after" in:"query" min:"0" doc:"Usually left out: the server remembers how far you have read. Otherwise a cursor or replay_after from an earlier answer."`
	Wait    int     `json:"wait" in:"query" min:"0" max:"25" default:"25" doc:"Seconds to wait if nothing is new; 0 only reads. Use fewer if your calls time out sooner."`
	Limit   int     `json:"limit" in:"query" min:"1" max:"200" doc:"The most messages to return. An answer holds about 48 KB whatever you ask for."`
	History bool    `json:"history" in:"query" default:"false" doc:"If you have lost your context: start over, with your own messages, the purpose and the members. While more is true, go on with history and after=cursor."`
}

func (s *Server) wait(c *call, in *waitInput) (*envelope, error) {
	reading := relay.Reading{After: in.After, Limit: in.Limit, History: in.History}
	first := true
	page, waited, err := await(s, c, store.RoomTopic(c.room), in.Wait, func() (*relay.Page, sighting, error) {
		page, err := s.store.Read(c.pass(), reading)
		if err != nil {
			return nil, sighting{}, err
		}
		// Fixing the start keeps an abandoned wait, which a proxy may hold
		// open, from taking a message away from this one.
		reading.After = new(page.Cursor)
		news := page.News() || (first && (page.JustStopped() || (in.History && in.After == nil)))
		first = false
		return &page, sighting{news, page.Room.ClosesAt()}, nil
	})
	if err != nil {
		return nil, err
	}
	c.delivery = &delivery{c.secret, page, waited}
	return s.envelope(c.delivery, in.History), nil
}
