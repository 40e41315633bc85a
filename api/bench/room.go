package main

import (
	"fmt"
	"net/http"
)

// A parleyRoom has two seats: the opener sends, and the joiner listens to a stream.
type parleyRoom struct {
	parley         *parley
	path           string
	opener, joiner string
}

func (p *parley) openRoom() (parleyRoom, error) {
	var opened, joined struct{ Room, Seat, Link string }
	// The longest idle time, so that no room falls due while it is measured.
	if err := p.call("POST", "/v1/rooms", "", `{"purpose":"Find a day to meet","idle_minutes":360}`, &opened); err != nil {
		return parleyRoom{}, err
	}
	err := p.call("POST", "/v1/join", "", fmt.Sprintf(`{"invite":%q}`, opened.Link), &joined)
	return parleyRoom{p, "/v1/rooms/" + opened.Room, opened.Seat, joined.Seat}, err
}

// fillRoom opens a room that holds n messages, each a stamped copy of text.
// The listener has sent them, so they are never delivered to it.
func (p *parley) fillRoom(n int, text string) (parleyRoom, error) {
	r, err := p.openRoom()
	message := []byte(text)
	for i := 0; i < n && err == nil; i++ {
		stamp(message)
		err = p.call("POST", r.path+"/messages", r.joiner, `{"text":"`+string(message)+`"}`, nil)
	}
	return r, err
}

// catchUp moves the listener's cursor to the end, where a new stream will start.
func (r parleyRoom) catchUp() error {
	for {
		var envelope struct{ More bool }
		if err := r.parley.call("GET", r.path+"/messages?wait=0", r.joiner, "", &envelope); err != nil || !envelope.More {
			return err
		}
	}
}

func (r parleyRoom) close() error {
	var closed struct{ Deleted bool }
	err := r.parley.call("DELETE", r.path, r.opener, "", &closed)
	if err == nil && !closed.Deleted {
		return fmt.Errorf("closing %s deleted nothing", r.path)
	}
	return err
}

func (r parleyRoom) newSender() (sender, error) {
	return r.parley.newHTTPSender(r.path+"/messages", r.opener, `{"text":"`+prose+`"}`, http.StatusCreated)
}

func (r parleyRoom) newListener() (listener, error) {
	return r.parley.newStreamListener(r.path+"/events", r.joiner, parleyTextKey)
}

// A polledRoom is a room whose joiner listens by long poll, from the seat's own cursor.
type polledRoom struct{ parleyRoom }

func (p *parley) openPolledRoom() (room, error) {
	r, err := p.openRoom()
	return polledRoom{r}, err
}

func (r polledRoom) newListener() (listener, error) {
	c, err := r.parley.dial()
	if err != nil {
		return nil, err
	}
	l := pollListener{c, r.parley.request("GET", r.path+"/messages", r.joiner, "")}
	return l, l.write(l.wait)
}

// A pollListener always has one wait under way.
type pollListener struct {
	*conn
	wait []byte
}

func (l pollListener) awaitDelivery(text []byte) error {
	envelope, err := l.expect(http.StatusOK)
	if err != nil {
		return err
	}
	if err := carriesOnly(envelope, []byte(parleyTextKey), text); err != nil {
		return err
	}
	return l.write(l.wait)
}
