package api

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func (m *member) configure(settings obj) *reply {
	m.w.t.Helper()
	return m.desk().do("POST /desk/settings", settings)
}

func (m *member) overview() *reply {
	m.w.t.Helper()
	return m.desk().do("GET /desk", nil).want(200)
}

// awaitDesk waits for the desk to differ from what it shows now.
func (m *member) awaitDesk() *parked {
	return m.w.park(m.route("GET /desk?wait_seconds=15&seen="+m.overview().str("version")), m.deskToken, nil)
}

// guardedPair has ben keep decisions for himself, with an invitation and a
// proposal to decide on.
func guardedPair(w *world) (ana, ben *member, pending, accepted, proposal string) {
	ana, ben = w.enrol("ana"), w.enrol("ben")
	pending, accepted = ana.invite(ben, "pending", obj{"purpose": "Lend <b>me</b> money ", "scope": "Savings"}), ana.converse(ben, "accepted")
	proposal = ana.propose(accepted, " Ben pays\n€500 ")
	w.Equal(ben.configure(obj{"only_person": true}).want(200).at("only_person"), true)
	return ana, ben, pending, accepted, proposal
}

var reservedForThePerson = []pilotCall{
	{"POST /invitations/{c}/respond", obj{"decision": "accept"}},
	{"POST /proposals/{p}/approve", nil},
	{"DELETE /me", nil},
}

func TestReservedDecisionsWaitAtTheDeskWithTheirExactText(t *testing.T) {
	inWorld(t, func(w *world) {
		ana, ben, pending, accepted, p := guardedPair(w)
		for range 2 { // asking again adds no request
			for _, call := range reservedForThePerson {
				call.by(ben, pending, p).refused(403, "person_must_confirm", "desk")
			}
			w.restart()
		}
		w.Equal(ana.eventKinds(pending), []string{"invited"})
		w.Equal(ana.eventKinds(accepted), []string{"invited", "accepted", "proposal"})
		w.Equal(ana.overview().at("requests"), []any{})
		desk, now := ben.overview(), wireTimeIn(0)
		ids := desk.column("requests", "id")
		w.Equal(len(ids), 3)
		w.Equal(desk.at("requests"), []any{
			obj{"id": ids[0], "at": now, "kind": "accept", "conversation_id": pending, "with": "ana", "purpose": "Lend <b>me</b> money ", "scope": "Savings"},
			obj{"id": ids[1], "at": now, "kind": "approve", "conversation_id": accepted, "with": "ana", "purpose": "Plan a dinner", "scope": "Free evenings", "proposal_id": p, "summary": " Ben pays\n€500 "},
			obj{"id": ids[2], "at": now, "kind": "delete_account"},
		})
		for i, call := range reservedForThePerson {
			w.Equal(ben.overview().column("requests", "id"), ids[i:])
			call.by(ben.desk(), pending, p).want(200)
		}
		ben.do("GET /me", nil).refused(401, "invalid_token")
	})
}

func TestATokenNeverDoesWhatIsReservedForTheDesk(t *testing.T) {
	inWorld(t, func(w *world) {
		_, ben, pending, _, p := guardedPair(w)
		for _, call := range reservedForThePerson {
			call.by(ben, pending, p).want(403)
		}
		before := ben.overview()
		ben = ben.reissued() // new secrets leave the switch on
		for _, call := range []pilotCall{
			{"GET /desk", nil},
			{"POST /desk/settings", obj{"only_person": false}},
			{"POST /desk/settings", obj{"nudge_url": "https://elsewhere.test"}},
			{"POST /desk/settings", obj{"stop_nudges": true}},
			{"DELETE /desk/requests/" + before.str("requests.0.id"), nil},
		} {
			call.by(ben, "", "").refused(403, "desk_only")
		}
		ben.do("POST /proposals/"+p+"/approve?as=person", obj{"as": "person", "person": true}).refused(403, "person_must_confirm")
		ben.do("POST /invitations/"+pending+"/respond", obj{"decision": "ACCEPT"}).refused(403, "person_must_confirm")
		w.do(ben.route("GET /desk"), "dk_"+ben.token[3:], nil).refused(401, "invalid_token")
		for tool, arguments := range map[string]obj{
			"respondToInvitation": {"id": pending, "decision": "accept"}, "approveExactProposal": {"id": p}, "deleteOwnPilotAccount": {},
			"configureDesk": {"only_person": false},
		} {
			r := w.do("POST /mcp/pilot", ben.token, obj{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": obj{"name": tool, "arguments": arguments}},
				"Content-Type", "application/json", "Accept", "application/json, text/event-stream")
			if tool == "configureDesk" {
				w.True(strings.Contains(r.str("error.message"), "unknown tool"))
			} else {
				w.True(r.at("result.isError") == true && strings.Contains(string(r.body), "person_must_confirm"))
			}
		}
		after := ben.overview()
		w.Equal(after.at("only_person"), true)
		w.Equal(after.at("conversations"), before.at("conversations"))
	})
}

func TestTheAgentMayStillTalkDeclineAndRevoke(t *testing.T) {
	inWorld(t, func(w *world) {
		ana, ben, pending, accepted, p := guardedPair(w)
		ben.say(accepted, "I must ask Ben")
		ben.propose(accepted, "Ben pays €5")
		ben.converse(ana, "k") // the other account's agent is not bound
		ben.do("POST /invitations/"+pending+"/respond", obj{"decision": "decline"}).want(200)
		ben.revoke(accepted)
		ben.approve(p).refused(404, "not_found") // what no one may do is not put to the person
		ben.do("POST /invitations/"+pending+"/respond", obj{"decision": "accept"}).refused(409, "not_pending")
		w.Equal(ben.overview().at("requests"), []any{})
	})
}

func TestARequestLeavesTheDeskOnceItIsMoot(t *testing.T) {
	for name, end := range map[string]func(ana, ben *member, pending, accepted, p string){
		"revoked":                      func(ana, _ *member, pending, accepted, _ string) { ana.revoke(pending); ana.revoke(accepted) },
		"expired":                      func(ana, _ *member, _, _, _ string) { ana.w.leap(24 * time.Hour) },
		"past the purge":               func(ana, _ *member, _, _, _ string) { ana.w.leap(24*time.Hour + purgeDelay) },
		"the other account is deleted": func(ana, _ *member, _, _, _ string) { ana.do("DELETE /me", nil).want(200) },
		"dismissed": func(_, ben *member, pending, _, _ string) {
			for _, id := range ben.overview().column("requests", "id") {
				ben.desk().do("DELETE /desk/requests/"+id, nil).want(200)
			}
			ben.w.Equal(ben.statusOf(pending), "pending")
		},
		"done by the agent with the switch off": func(_, ben *member, pending, _, p string) {
			ben.configure(obj{"only_person": false}).want(200)
			for _, call := range reservedForThePerson[:2] {
				call.by(ben, pending, p).want(200)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			inWorld(t, func(w *world) {
				ana, ben, pending, accepted, p := guardedPair(w)
				for _, call := range reservedForThePerson[:2] {
					call.by(ben, pending, p).want(403)
				}
				w.Equal(ben.overview().column("requests", "kind"), []string{"accept", "approve"})
				end(ana, ben, pending, accepted, p)
				w.Equal(ben.overview().at("requests"), []any{})
			})
		})
	}
}

func TestOnePersonCannotDismissAnothersRequest(t *testing.T) {
	inWorld(t, func(w *world) {
		ana, ben, _, _, p := guardedPair(w)
		ben.approve(p).want(403)
		id := ben.overview().str("requests.0.id")
		ana.desk().do("DELETE /desk/requests/"+id, nil)
		w.Equal(ben.overview().column("requests", "id"), []string{id})
	})
}

func TestTheDeskKeepsTheLatest50Requests(t *testing.T) {
	inWorld(t, func(w *world) {
		ana, ben, _, accepted, _ := guardedPair(w)
		var summaries []string
		for i := range 51 {
			summaries = append(summaries, fmt.Sprint("Offer ", i))
			ben.approve(ana.propose(accepted, summaries[i])).want(403)
		}
		w.Equal(ben.overview().column("requests", "summary"), summaries[1:])
	})
}

func TestTheDeskIsLive(t *testing.T) {
	inWorld(t, func(w *world) {
		ana, ben, pending, accepted, p := guardedPair(w)
		for _, change := range []func(){
			func() { ana.invite(ben, "k") },
			func() { ana.say(accepted, "Well?") },
			func() { ana.approve(p) },
			func() { ben.approve(p) },
			func() { ana.revoke(pending) },
			func() { ben.configure(obj{"only_person": "false"}) },
			func() { ana.do("DELETE /me", nil) },
		} {
			waiting := ben.awaitDesk()
			time.Sleep(time.Second)
			change()
			w.Equal(waiting.answer().want(200).json, ben.overview().json)
			w.Equal(waiting.took, time.Second)
		}
		quiet := ben.awaitDesk()
		w.Equal(quiet.answer().want(200).at("conversations"), []any{})
		w.Equal(quiet.took, 15*time.Second)
	})
}

func TestASettingLeftOutStaysAsItIs(t *testing.T) {
	inWorld(t, func(w *world) {
		ana := w.enrol("ana")
		w.Equal(ana.overview().at("only_person"), false)
		both := obj{"only_person": true, "nudge_url": nudgeTopic}
		ana.configure(obj{"only_person": "true"}).want(200)
		w.Equal(ana.configure(obj{"nudge_url": nudgeTopic}).json, both)
		w.Equal(ana.configure(obj{"only_person": nil, "nudge_url": ""}).json, both)
		ana.configure(obj{"only_person": "no"}).refused(400, "bad_request", "only_person")
		ana.configure(obj{"only_persons": false}).refused(400, "bad_request", "only_persons")
		ana.configure(obj{"only_person": false, "nudge_url": nudgeTopic, "stop_nudges": true}).refused(400, "bad_request", "not both")
		w.Equal(ana.configure(obj{"stop_nudges": true}).json, obj{"only_person": true, "nudge_url": ""})
	}, allowingNudges)
}
