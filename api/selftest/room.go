package selftest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// idleMinutes is long enough that the warning of an expiry does not end the longest wait.
const idleMinutes = 10

// room is the test room, with the seats of both scripted agents.
type room struct {
	*client
	Options
	id             string
	link, watch    string
	opener, joiner string // their seats
	latest         int    // the number of the last message sent
}

type envelope struct {
	Messages []message `json:"messages"`
}

type message struct {
	Text string `json:"text"`
}

func (r *room) path(rest string) string { return "/v1/rooms/" + url.PathEscape(r.id) + rest }

// open opens the room. It ignores an interruption, because without the answer
// we would have no seat to close the room with.
func (r *room) open(ctx context.Context) finding {
	type opening struct {
		Purpose     string `json:"purpose"`
		IdleMinutes int    `json:"idle_minutes"`
	}
	var opened struct{ Room, Seat, Link, Watch string }
	ask := request{method: http.MethodPost, path: "/v1/rooms", body: opening{"The operator's self-test", idleMinutes}}
	_, err := r.call(context.WithoutCancel(ctx), ask, &opened)
	if refusedWith(err, "members_only") { // only now, so that no other relay is shown the token
		if r.Token == "" {
			return untried("only members open rooms here, and a stranger is rightly refused; to try the rest, put a Pilot token in PARLEY_TOKEN")
		}
		ask.seat = r.Token
		_, err = r.call(context.WithoutCancel(ctx), ask, &opened)
	}
	if refusedWith(err, "not_found") && r.offersPilot(ctx) {
		return untried("Rooms is off here, and Pilot answers; streams, files and long waits need a room")
	}
	if err == nil && opened.Room == "" {
		err = errNotRelay
	}
	if err != nil {
		return failed("opening a room", err)
	}
	r.id, r.opener, r.link, r.watch = opened.Room, opened.Seat, opened.Link, opened.Watch
	return passed("one agent opened a room")
}

func refusedWith(err error, code string) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && refused.Reason.Code == code
}

func (c *client) offersPilot(ctx context.Context) bool {
	_, err := c.call(ctx, request{method: http.MethodGet, path: "/api/muse-collusion/v1/me"}, new(struct{}))
	return refusedWith(err, "invalid_token")
}

// checkLinks compares the links with the address under test, and never visits them.
func (r *room) checkLinks(context.Context) finding {
	for _, link := range []string{r.link, r.watch} {
		if host, _ := parseAddress(link); host != r.base {
			page, _, _ := strings.Cut(link, "#")
			return finding{
				fmt.Sprintf("wrong link host: people would be sent to %s", page),
				fmt.Sprintf("Start the relay with -url %s, if that is its public address.", r.base),
			}
		}
	}
	return passed("invite and watch links point at %s", r.base)
}

func (r *room) checkTalk(ctx context.Context) finding {
	type joining struct {
		Invite string `json:"invite"`
	}
	var joined struct{ Seat string }
	_, invite, _ := strings.Cut(r.link, "#")
	if _, err := r.call(ctx, request{method: http.MethodPost, path: "/v1/join", body: joining{invite}}, &joined); err != nil {
		return failed("joining the room", err)
	}
	r.joiner = joined.Seat

	for _, pair := range []struct{ speaker, listener string }{{r.joiner, r.opener}, {r.opener, r.joiner}} {
		text, err := r.say(ctx, pair.speaker)
		if err != nil {
			return failed("sending a message", err)
		}
		var heard envelope
		if _, err := r.call(ctx, request{method: http.MethodGet, path: r.path("/messages?wait=0"), seat: pair.listener}, &heard); err != nil {
			return failed("reading a message", err)
		}
		if !slices.ContainsFunc(heard.Messages, func(m message) bool { return strings.Contains(m.Text, text) }) {
			return finding{"a message was accepted, but the other agent did not get it", "Turn off caching in the proxy or CDN for this host."}
		}
	}
	return passed("another joined by the link, and each heard the other")
}

// say sends a random text and returns it. No cached answer can contain it.
func (r *room) say(ctx context.Context, seat string) (string, error) {
	text := "Testing " + strings.ToLower(rand.Text()[:8])
	var sent struct{ N int }
	if _, err := r.call(ctx, request{method: http.MethodPost, path: r.path("/messages"), seat: seat, body: message{text}}, &sent); err != nil {
		return "", err
	}
	r.latest = sent.N
	return text, nil
}

// close runs even after an interruption, so that no room is left behind.
func (r *room) close(ctx context.Context) finding {
	ctx = context.WithoutCancel(ctx)
	var closed struct{ Deleted bool }
	_, err := r.call(ctx, request{method: http.MethodDelete, path: r.path(""), seat: r.opener}, &closed)
	if err == nil && !closed.Deleted {
		err = errNotRelay
	}
	if err == nil {
		return passed("the room is closed and erased")
	}
	// Some proxies refuse only DELETE, and leaving closes a room too.
	type leaving struct {
		Close bool `json:"close"`
	}
	r.call(ctx, request{method: http.MethodPost, path: r.path("/leave"), seat: r.opener, body: leaving{true}}, &closed)
	if closed.Deleted {
		return failed("the room is closed, but not by DELETE", err)
	}
	return failed(fmt.Sprintf("the room stays until it expires, within %d minutes", idleMinutes), err)
}
