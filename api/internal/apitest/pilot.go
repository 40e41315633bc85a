package apitest

import (
	"strings"
)

// Account is a Pilot account, as its agent holds it.
type Account struct {
	World     *World
	Handle    string
	Token     string
	DeskToken string
}

// Enrol makes a Pilot account with a setup code.
func (w *World) Enrol(handle string) *Account {
	w.T.Helper()
	return w.enrol(handle, strings.ToUpper(handle[:1])+handle[1:], false)
}

func (w *World) enrol(handle, label string, replace bool) *Account {
	w.T.Helper()
	r := w.Redeem(w.SetupCode(handle, label, replace)).Want(201)
	return &Account{w, handle, r.Str("token"), Fragment(r.Str("desk"))}
}

// Desk is the same account, as its person holds it.
func (m *Account) Desk() *Account { return &Account{m.World, m.Handle, m.DeskToken, m.DeskToken} }

// Route turns "GET /me" into a Pilot route.
func (m *Account) Route(inPilot string) string {
	return strings.Replace(inPilot, " ", " "+PilotPath, 1)
}

// Do makes a request, such as "GET /me", to Pilot.
func (m *Account) Do(inPilot string, body any) *Reply {
	m.World.T.Helper()
	return m.World.Do(m.Route(inPilot), m.Token, body)
}

// Invite returns the id of a pending conversation.
func (m *Account) Invite(other *Account, key string, fields ...obj) string {
	m.World.T.Helper()
	body := obj{"recipient_handle": other.Handle, "purpose": "Plan a dinner", "scope": "Free evenings", "idempotency_key": key}
	return m.Do("POST /invitations", Merge(body, fields)).Want(201).Str("invitation.id")
}

// Converse returns the id of an accepted conversation.
func (m *Account) Converse(other *Account, key string, fields ...obj) string {
	m.World.T.Helper()
	id := m.Invite(other, key, fields...)
	other.Do("POST /invitations/"+id+"/respond", obj{"decision": "accept"}).Want(200)
	return id
}

// Say returns the message's id. The text is its own idempotency key.
func (m *Account) Say(conversation, text string) string {
	m.World.T.Helper()
	return m.Do("POST /conversations/"+conversation+"/messages", obj{"text": text, "idempotency_key": truncate(text, 100)}).Want(201).Str("message.id")
}

// Propose returns the proposal's id. The summary is its own idempotency key.
func (m *Account) Propose(conversation, summary string) string {
	m.World.T.Helper()
	return m.Do("POST /conversations/"+conversation+"/proposals", obj{"summary": summary, "idempotency_key": truncate(summary, 100)}).Want(201).Str("proposal.id")
}

// EventKinds lists the kinds of a conversation's events.
func (m *Account) EventKinds(conversation string) []string {
	m.World.T.Helper()
	return m.Do("GET /conversations/"+conversation+"/events", nil).Want(200).Column("events", "kind")
}

// StatusOf returns a conversation's status.
func (m *Account) StatusOf(conversation string) string {
	m.World.T.Helper()
	return m.Do("GET /conversations/"+conversation, nil).Want(200).Str("conversation.status")
}

// Approve tries to approve a proposal.
func (m *Account) Approve(proposal string) *Reply {
	m.World.T.Helper()
	return m.Do("POST /proposals/"+proposal+"/approve", nil)
}

// Revoke ends a conversation, which must succeed.
func (m *Account) Revoke(conversation string) {
	m.World.T.Helper()
	m.Do("POST /conversations/"+conversation+"/revoke", nil).Want(200)
}

// Reissued is the account after a setup code has replaced its secrets.
func (m *Account) Reissued() *Account {
	m.World.T.Helper()
	return m.World.enrol(m.Handle, "", true)
}

// SetupCode issues a setup code, as the admin does.
func (w *World) SetupCode(handle, label string, replace bool) string {
	w.Helper()
	issued, err := w.Store.IssueSetup(handle, label, replace)
	w.NoErr(err)
	return issued.Secret
}

// Redeem tries to exchange a setup code for an account's secrets.
func (w *World) Redeem(code string, headers ...string) *Reply {
	w.T.Helper()
	return w.Do("POST "+PilotPath+"/setup", "", obj{"code": code}, headers...)
}

// MessageTexts lists the texts of a conversation's messages.
func (m *Account) MessageTexts(conversation, query string) []string {
	m.World.T.Helper()
	return m.Do("GET /conversations/"+conversation+"/messages?"+query, nil).Want(200).Column("messages", "text")
}

// Configure changes settings at the account's desk.
func (m *Account) Configure(settings obj) *Reply {
	m.World.T.Helper()
	return m.Desk().Do("POST /desk/settings", settings)
}

// Overview reads the account's desk.
func (m *Account) Overview() *Reply {
	m.World.T.Helper()
	return m.Desk().Do("GET /desk", nil).Want(200)
}
