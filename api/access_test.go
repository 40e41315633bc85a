package api

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

const (
	unknownUUID = "019b5620-7c1e-7a4f-8d2b-5f0c3e9a1b77"
	purgeDelay  = 7 * 24 * time.Hour
)

// pilotCall is an operation on the conversation {c} or the proposal {p}.
type pilotCall struct {
	route string
	body  any
}

func (c pilotCall) by(m *member, conversation, proposal string) *reply {
	m.w.t.Helper()
	return m.do(strings.NewReplacer("{c}", conversation, "{p}", proposal).Replace(c.route), c.body)
}

// pilotOutcome is the status, with the code if it is a refusal.
func (r *reply) pilotOutcome() string {
	return strings.TrimSpace(fmt.Sprint(r.status, " ", r.str("error.code")))
}

func (m *member) eventKinds(conversation string) []string {
	m.w.t.Helper()
	return m.do("GET /conversations/"+conversation+"/events", nil).want(200).column("events", "kind")
}

func (m *member) statusOf(conversation string) string {
	m.w.t.Helper()
	return m.do("GET /conversations/"+conversation, nil).want(200).str("conversation.status")
}

func (m *member) approve(proposal string) *reply {
	m.w.t.Helper()
	return m.do("POST /proposals/"+proposal+"/approve", nil)
}

func (m *member) revoke(conversation string) {
	m.w.t.Helper()
	m.do("POST /conversations/"+conversation+"/revoke", nil).want(200)
}

// reissued is the account after a setup code has replaced its secrets.
func (m *member) reissued() *member {
	m.w.t.Helper()
	issued, err := m.w.store.IssueSetup(m.handle, "", true)
	m.w.NoErr(err)
	r := m.w.do("POST "+pilot+"/setup", "", obj{"code": issued.Secret}).want(201)
	return &member{m.w, m.handle, r.str("token"), fragment(r.str("desk"))}
}

// leap lets days pass, without the limiters' tickers beating through them.
func (w *world) leap(d time.Duration) {
	synctest.Wait()
	w.server.limits.close()
	time.Sleep(d)
	w.server.limits = newLimits(w.config.LimitScale)
}

// pilotRace runs the calls together, and waits for them all.
func pilotRace(calls ...func()) {
	var all sync.WaitGroup
	for _, call := range calls {
		all.Go(call)
	}
	all.Wait()
}

// conversationHistories are the ways to each status. One that is accepted gets
// a message and a proposal.
var conversationHistories = map[string]struct {
	decision string
	revoked  bool
	later    time.Duration
}{
	"pending":            {},
	"accepted":           {decision: "accept"},
	"declined":           {decision: "decline"},
	"revoked unanswered": {revoked: true},
	"revoked":            {decision: "accept", revoked: true},
	"expired unanswered": {later: 24 * time.Hour},
	"expired":            {decision: "accept", later: 24 * time.Hour},
	"purged":             {decision: "accept", later: 24*time.Hour + purgeDelay},
}

func TestEveryOperationByEveryRoleInEveryStatus(t *testing.T) {
	const notFound, notPending, notActive = "404 not_found", "409 not_pending", "409 not_active"
	kept := []string{"pending", "accepted", "declined", "revoked unanswered", "revoked", "expired unanswered", "expired"}
	table := []struct {
		pilotCall
		allowedIn   []string
		inviteeOnly bool
		allowed     string
		otherwise   string
		event       string
	}{
		{pilotCall{"POST /invitations/{c}/respond", obj{"decision": "accept"}}, []string{"pending"}, true, "200", notPending, "accepted"},
		{pilotCall{"POST /invitations/{c}/respond", obj{"decision": "decline"}}, []string{"pending"}, true, "200", notPending, "declined"},
		{pilotCall{"GET /conversations/{c}", nil}, kept, false, "200", notFound, ""},
		{pilotCall{"GET /conversations/{c}/events", nil}, kept, false, "200", notFound, ""},
		{pilotCall{"GET /conversations/{c}/messages", nil}, []string{"accepted"}, false, "200", notActive, ""},
		{pilotCall{"POST /conversations/{c}/messages", obj{"text": "Hi", "idempotency_key": "new"}}, []string{"accepted"}, false, "201", notActive, "message"},
		{pilotCall{"POST /conversations/{c}/proposals", obj{"summary": "Hi", "idempotency_key": "new"}}, []string{"accepted"}, false, "201", notActive, "proposal"},
		{pilotCall{"POST /proposals/{p}/approve", nil}, []string{"accepted"}, false, "200", notFound, "approval"},
		{pilotCall{"GET /proposals/{p}/receipt", nil}, []string{"accepted", "revoked", "expired"}, false, "409 not_approved", notFound, ""},
		{pilotCall{"POST /conversations/{c}/revoke", nil}, []string{"pending", "accepted"}, false, "200", notActive, "revoked"},
	}
	for status, history := range conversationHistories {
		t.Run(status, func(t *testing.T) {
			t.Parallel()
			inWorld(t, func(w *world) {
				former, ben, eve := w.enrol("ana"), w.enrol("ben"), w.enrol("eve")
				ana := former.reissued()
				var c, p string
				var log []string
				made := 0
				prepare := func() {
					made++
					c, p, log = ana.invite(ben, fmt.Sprint(made)), unknownUUID, []string{"invited"}
					if history.decision != "" {
						log = append(log, ben.do("POST /invitations/"+c+"/respond", obj{"decision": history.decision}).want(200).str("status"))
					}
					if history.decision == "accept" {
						ben.say(c, "Thursday?")
						p, log = ana.propose(c, "Thursday"), append(log, "message", "proposal")
					}
					if history.revoked {
						ana.revoke(c)
						log = append(log, "revoked")
					}
					w.leap(history.later)
				}
				prepare()
				for _, op := range table {
					for role, m := range map[string]*member{
						"inviter": ana, "inviter's desk": ana.desk(), "invitee": ben, "invitee's desk": ben.desk(),
						"outsider": eve, "outsider's desk": eve.desk(), "revoked token": former, "revoked desk": former.desk(),
					} {
						want := op.otherwise
						allowed := m.handle != "eve" && slices.Contains(op.allowedIn, status) && (m.handle == "ben" || !op.inviteeOnly)
						if strings.HasPrefix(role, "revoked") {
							want, allowed = "401 invalid_token", false
						} else if allowed {
							want = op.allowed
						}
						r := op.by(m, c, p)
						if r.pilotOutcome() != want {
							w.t.Fatalf("%s %v by the %s: want %s, got %d %s", op.route, op.body, role, want, r.status, r.body)
						}
						if m.handle == "eve" || status == "purged" {
							unknown := op.by(m, unknownUUID, unknownUUID)
							w.Equal(string(r.body), string(unknown.body)) // a hidden id looks like an unknown one
							w.Equal(r.header, unknown.header)
						}
						if allowed && op.event != "" {
							events := ana.do("GET /conversations/"+c+"/events", nil)
							w.Equal(events.column("events", "kind"), append(log, op.event))
							w.Equal(events.column("events", "actor_handle")[len(log)], m.handle)
							prepare()
						}
					}
				}
				listed := func(m *member) []string { return m.do("GET /invitations", nil).want(200).column("invitations", "id") }
				w.Equal(listed(eve), []string{})
				if status == "purged" {
					w.Equal(listed(ana), []string{})
					return
				}
				w.Equal(ben.eventKinds(c), log) // no refusal left a trace
				w.Equal(ben.statusOf(c), strings.Fields(status)[0])
				w.Equal([]string{listed(ana)[0], listed(ben)[0]}, []string{c, c})
			}, roomy)
		})
	}
}

func TestAnOutsiderLearnsNothingFromCursorsKeysOrWaits(t *testing.T) {
	inWorld(t, func(w *world) {
		ana, ben, eve := w.enrol("ana"), w.enrol("ben"), w.enrol("eve")
		eve.desk().do("POST /desk/settings", obj{"only_person": true}).want(200)
		c := ana.converse(ben, "k")
		message, p := ana.say(c, "Hi"), ana.propose(c, "Hi")
		ana.approve(p).want(200)
		ben.approve(p).want(200)
		start := time.Now()
		for _, call := range []pilotCall{
			{"GET /conversations/{c}/events?after=99", nil},
			{"GET /conversations/{c}/events?after=6&wait_seconds=15", nil},
			{"GET /conversations/{c}/messages?after=" + message, nil},
			{"GET /conversations/{c}/messages?before=" + unknownUUID, nil},
			{"POST /conversations/{c}/messages", obj{"text": "Hi", "idempotency_key": "Hi"}},
			{"POST /conversations/{c}/messages", obj{"text": eve.token, "idempotency_key": "k"}},
			{"POST /invitations/{c}/respond", obj{"decision": "accept"}},
			{"POST /proposals/{p}/approve", nil},
			{"GET /proposals/{p}/receipt", nil},
		} {
			real, unknown := call.by(eve, c, p), call.by(eve, unknownUUID, unknownUUID)
			w.True(real.status >= 400)
			w.Equal(fmt.Sprint(real.status, string(real.body)), fmt.Sprint(unknown.status, string(unknown.body)))
		}
		w.Equal(time.Since(start), time.Duration(0))
		w.Equal(eve.desk().do("GET /desk", nil).want(200).column("requests", "kind"), []string{})
	})
}

func TestOnlyALiveTokenOpensPilot(t *testing.T) {
	inWorld(t, func(w *world) {
		revoked, deleted, room := w.enrol("ana"), w.enrol("ben"), w.open()
		w.NoErr(w.store.RevokeToken("ana"))
		deleted.do("DELETE /me", nil).want(200)
		code, err := w.store.IssueSetup("cy", "", false)
		w.NoErr(err)
		for _, op := range operations() {
			if op.api != pilotAPI || op.id == "redeemSetupCode" {
				continue
			}
			route := op.method + " " + strings.Replace(op.path, "{id}", unknownUUID, 1)
			for _, token := range []string{"", "mc_" + strings.Repeat("A", 26), revoked.token, revoked.deskToken, deleted.token, deleted.deskToken, room.token, code.Secret} {
				w.Equal(w.do(route, token, nil).refused(401, "invalid_token").header.Get("WWW-Authenticate"), "Bearer")
			}
		}
		w.do(room.route("GET /messages"), w.enrol("dee").token, nil).refused(401, "invalid_seat")
	})
}

func TestNoOneApprovesForAnother(t *testing.T) {
	inWorld(t, func(w *world) {
		ana, ben := w.enrol("ana"), w.enrol("ben")
		c := ana.converse(ben, "k")
		p, other := ana.propose(c, "Thursday"), ana.propose(c, "Friday")
		claim := obj{"handle": "ben", "approved_by": []string{"ana", "ben"}, "fully_approved": true}
		approve := func(m *member) func() {
			return func() {
				r := m.do("POST /proposals/"+p+"/approve?handle=ben", claim).want(200)
				w.Equal(r.at("approved_by"), []any{"ana"})
				w.Equal(r.at("fully_approved"), false)
			}
		}
		pilotRace(approve(ana), approve(ana), approve(ana.desk()), approve(ana.desk()))
		w.Equal(ben.approve(other).want(200).at("approved_by"), []any{"ben"})
		w.Equal(ben.do("GET /conversations/"+c, nil).column("proposals", "fully_approved"), []string{"false", "false"})
		w.Equal(ben.eventKinds(c), []string{"invited", "accepted", "proposal", "proposal", "approval", "approval"})
	})
}

func TestNothingFollowsARevokeEvenInARace(t *testing.T) {
	inWorld(t, func(w *world) {
		ana, ben := w.enrol("ana"), w.enrol("ben")
		for round := range 20 {
			c := ana.converse(ben, fmt.Sprint(round))
			p := ana.propose(c, "Thursday")
			var mu sync.Mutex
			acknowledged := []string{"invited", "accepted", "proposal"}
			racer := func(m *member, event string, call pilotCall) func() {
				return func() {
					if call.by(m, c, p).status < 300 {
						mu.Lock()
						defer mu.Unlock()
						acknowledged = append(acknowledged, event)
					}
				}
			}
			var racers []func()
			for _, m := range []*member{ana, ben} {
				racers = append(racers,
					racer(m, "message", pilotCall{"POST /conversations/{c}/messages", obj{"text": "Hi", "idempotency_key": "k"}}),
					racer(m, "proposal", pilotCall{"POST /conversations/{c}/proposals", obj{"summary": "Hi", "idempotency_key": "k"}}),
					racer(m, "approval", pilotCall{"POST /proposals/{p}/approve", nil}),
					racer(m, "revoked", pilotCall{"POST /conversations/{c}/revoke", nil}))
			}
			first := round % len(racers)
			pilotRace(slices.Concat(racers[first:], racers[:first])...)
			log := ana.eventKinds(c)
			w.Equal(slices.Index(log, "revoked"), len(log)-1) // one revoke won, and nothing follows it
			w.Equal(slices.Sorted(slices.Values(log)), slices.Sorted(slices.Values(acknowledged)))
		}
	}, roomy)
}

func TestARacingAcceptNeverUndoesARevoke(t *testing.T) {
	inWorld(t, func(w *world) {
		ana, ben := w.enrol("ana"), w.enrol("ben")
		for round := range 20 {
			c := ana.invite(ben, fmt.Sprint(round))
			want := []string{"invited", "revoked"}
			racers := []func(){func() { ana.revoke(c) }, func() {
				if ben.do("POST /invitations/"+c+"/respond", obj{"decision": "accept"}).status == 200 {
					want = []string{"invited", "accepted", "revoked"}
				}
			}}
			pilotRace(racers[round%2], racers[1-round%2])
			w.Equal(ana.eventKinds(c), want)
			w.Equal(ana.statusOf(c), "revoked")
		}
	}, roomy)
}

func TestNothingOutlivesADeletionEvenInARace(t *testing.T) {
	inWorld(t, func(w *world) {
		ben := w.enrol("ben")
		for round := range 10 {
			ana := w.enrol("ana")
			c, text := ana.converse(ben, "k"), obj{"text": "Too late", "idempotency_key": "k"}
			pilotRace(
				func() { ana.do("POST /conversations/"+c+"/messages", text) },
				func() { ana.do("DELETE /me", nil).want(200) },
				func() { ben.do("POST /conversations/"+c+"/messages", text) },
				func() {
					ben.do("POST /invitations", invitationBody(obj{"recipient_handle": "ana", "idempotency_key": fmt.Sprint(round)}))
				})
			w.Equal(ben.do("GET /invitations", nil).want(200).at("invitations"), []any{})
		}
	}, roomy)
}
