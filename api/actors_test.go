package api

import (
	"maps"
	"strings"
)

// seat is one side of a room, as its agent holds it.
type seat struct {
	w       *world
	room    string
	token   string
	arrival *reply // the open or join answer
}

func merged(base obj, more []obj) obj {
	for _, fields := range more {
		maps.Copy(base, fields)
	}
	return base
}

func fragment(link string) string {
	_, secret, _ := strings.Cut(link, "#")
	return secret
}

func (w *world) seated(r *reply) *seat { return &seat{w, r.str("room"), r.str("seat"), r} }

func (w *world) open(fields ...obj) *seat {
	w.t.Helper()
	return w.seated(w.do("POST /v1/rooms", "", merged(obj{"purpose": "Plan a dinner"}, fields)).want(201))
}

func (w *world) join(invite string, fields ...obj) *seat {
	w.t.Helper()
	return w.seated(w.do("POST /v1/join", "", merged(obj{"invite": invite}, fields)).want(200))
}

// pair opens a room, and joins it by its link.
func (w *world) pair(fields ...obj) (a, b *seat) {
	w.t.Helper()
	a = w.open(fields...)
	return a, w.join(a.link())
}

func (s *seat) link() string { return s.arrival.str("link") }

// watcher is the seat's watch link.
func (s *seat) watcher() *seat {
	return &seat{s.w, s.room, fragment(s.arrival.str("watch")), s.arrival}
}

// route turns "GET /messages" into a route in the seat's room.
func (s *seat) route(inRoom string) string {
	method, path, _ := strings.Cut(inRoom, " ")
	return method + " /v1/rooms/" + s.room + path
}

func (s *seat) do(inRoom string, body any, headers ...string) *reply {
	s.w.t.Helper()
	return s.w.do(s.route(inRoom), s.token, body, headers...)
}

func (s *seat) say(text string, fields ...obj) *reply {
	s.w.t.Helper()
	return s.do("POST /messages", merged(obj{"text": text}, fields)).want(201)
}

// read reads without waiting; query holds further "name=value" pairs.
func (s *seat) read(query ...string) *reply {
	s.w.t.Helper()
	return s.do("GET /messages?"+strings.Join(append(query, "wait=0"), "&"), nil).want(200)
}

func (s *seat) wait(query ...string) *parked {
	return s.w.park(s.route("GET /messages?"+strings.Join(query, "&")), s.token, nil)
}

// member is a Pilot account, as its agent holds it.
type member struct {
	w         *world
	handle    string
	token     string
	deskToken string
}

func (w *world) enrol(handle string) *member {
	w.t.Helper()
	issued, err := w.store.IssueSetup(handle, strings.ToUpper(handle[:1])+handle[1:], false)
	w.NoErr(err)
	r := w.do("POST "+pilot+"/setup", "", obj{"code": issued.Secret}).want(201)
	return &member{w, handle, r.str("token"), fragment(r.str("desk"))}
}

// desk is the same account, as its person holds it.
func (m *member) desk() *member { return &member{m.w, m.handle, m.deskToken, m.deskToken} }

// route turns "GET /me" into a Pilot route.
func (m *member) route(inPilot string) string { return strings.Replace(inPilot, " ", " "+pilot, 1) }

func (m *member) do(inPilot string, body any) *reply {
	m.w.t.Helper()
	return m.w.do(m.route(inPilot), m.token, body)
}

// invite returns the id of a pending conversation.
func (m *member) invite(other *member, key string, fields ...obj) string {
	m.w.t.Helper()
	body := obj{"recipient_handle": other.handle, "purpose": "Plan a dinner", "scope": "Free evenings", "idempotency_key": key}
	return m.do("POST /invitations", merged(body, fields)).want(201).str("invitation.id")
}

// converse returns the id of an accepted conversation.
func (m *member) converse(other *member, key string, fields ...obj) string {
	m.w.t.Helper()
	id := m.invite(other, key, fields...)
	other.do("POST /invitations/"+id+"/respond", obj{"decision": "accept"}).want(200)
	return id
}

// say returns the message's id. The text is its own idempotency key.
func (m *member) say(conversation, text string) string {
	m.w.t.Helper()
	return m.do("POST /conversations/"+conversation+"/messages", obj{"text": text, "idempotency_key": truncate(text, 100)}).want(201).str("message.id")
}

// propose returns the proposal's id. The summary is its own idempotency key.
func (m *member) propose(conversation, summary string) string {
	m.w.t.Helper()
	return m.do("POST /conversations/"+conversation+"/proposals", obj{"summary": summary, "idempotency_key": truncate(summary, 100)}).want(201).str("proposal.id")
}
