package main

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

const pilotPath = "/api/muse-collusion/v1"

// A conversation is an accepted Pilot invitation between two accounts of its
// own. The inviter sends and the invitee listens.
type conversation struct {
	parley           *parley
	path             string
	inviter, invitee string
}

func (p *parley) newAccount() (handle, token string, err error) {
	handle = strings.ToLower(rand.Text()[:12])
	code, err := output(command(p.ctx, p.program, "-setup-code", handle, "-data", p.dataDir()))
	if err != nil {
		return "", "", err
	}
	var redeemed struct{ Token string }
	err = p.call("POST", pilotPath+"/setup", "", fmt.Sprintf(`{"code":%q}`, code), &redeemed)
	return handle, redeemed.Token, err
}

func (p *parley) openConversation() (room, error) {
	_, inviter, err := p.newAccount()
	if err != nil {
		return nil, err
	}
	handle, invitee, err := p.newAccount()
	if err != nil {
		return nil, err
	}
	var invited struct{ Invitation struct{ ID string } }
	invitation := fmt.Sprintf(`{"recipient_handle":%q,"purpose":"Find a day to meet","scope":"Free days","idempotency_key":"1"}`, handle)
	if err := p.call("POST", pilotPath+"/invitations", inviter, invitation, &invited); err != nil {
		return nil, err
	}
	id := invited.Invitation.ID
	err = p.call("POST", pilotPath+"/invitations/"+id+"/respond", invitee, `{"decision":"accept"}`, nil)
	return conversation{p, pilotPath + "/conversations/" + id, inviter, invitee}, err
}

func (c conversation) newSender() (sender, error) {
	body := `{"text":"` + prose + `","idempotency_key":"` + blank + `"}`
	return c.parley.newHTTPSender(c.path+"/messages", c.inviter, body, http.StatusCreated)
}

func (c conversation) newListener() (listener, error) {
	var past events
	if err := c.parley.call("GET", c.path+"/events", c.invitee, "", &past); err != nil {
		return nil, err
	}
	socket, err := c.parley.dial()
	if err != nil {
		return nil, err
	}
	l := &eventListener{conn: socket, conversation: c}
	return l, l.waitAfter(past.Cursor)
}

type events struct {
	Cursor int
	Events []struct {
		ResourceID string `json:"resource_id"`
	}
}

// An eventListener waits for an event and then reads its message, since
// Pilot's events carry no text.
type eventListener struct {
	*conn
	conversation
	unread string // the query that leaves out the messages already read
}

func (l *eventListener) get(path string) error {
	return l.write(l.parley.request("GET", l.path+path, l.invitee, ""))
}

func (l *eventListener) waitAfter(cursor int) error {
	return l.get(fmt.Sprintf("/events?wait_seconds=15&after=%d", cursor))
}

func (l *eventListener) awaitDelivery(text []byte) error {
	answer, err := l.expect(http.StatusOK)
	if err != nil {
		return err
	}
	var news events
	if err := json.Unmarshal(answer, &news); err != nil || len(news.Events) != 1 {
		return fmt.Errorf("wanted one event, got: %s", answer)
	}
	if err := l.get("/messages" + l.unread); err != nil {
		return err
	}
	if answer, err = l.expect(http.StatusOK); err != nil {
		return err
	}
	if err := carriesOnly(answer, []byte(parleyTextKey), text); err != nil {
		return err
	}
	l.unread = "?after=" + news.Events[0].ResourceID
	return l.waitAfter(news.Cursor)
}
