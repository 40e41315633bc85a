package api

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"parley/relay"
)

func invitationBody(fields ...obj) obj {
	return merged(obj{"recipient_handle": "ben", "purpose": "Plan a dinner", "scope": "Free evenings", "idempotency_key": "k"}, fields)
}

func (m *member) awaitEvent(conversation string, after int) *parked {
	return m.w.park(m.route(fmt.Sprintf("GET /conversations/%s/events?after=%d&wait_seconds=15", conversation, after)), m.token, nil)
}

func (m *member) messageTexts(conversation, query string) []string {
	m.w.t.Helper()
	return m.do("GET /conversations/"+conversation+"/messages?"+query, nil).want(200).column("messages", "text")
}

func wireTimeIn(d time.Duration) string { return time.Now().Add(d).UTC().Format(time.RFC3339) }

func TestTwoAccountsReachAnAgreement(t *testing.T) {
	inWorld(t, func(w *world) {
		ana, ben := w.enrol("ana"), w.enrol("ben")
		now, tomorrow := wireTimeIn(0), wireTimeIn(24*time.Hour)
		r := ana.do("POST /invitations", invitationBody()).want(201)
		c := r.str("invitation.id")
		w.Equal(r.at("invitation"), obj{
			"id": c, "recipient": obj{"handle": "ben", "label": "Ben"}, "purpose": "Plan a dinner", "scope": "Free evenings", "status": "pending", "expires_at": tomorrow,
		})
		w.Equal(ben.do("GET /invitations", nil).at("invitations"), []any{obj{
			"id": c, "purpose": "Plan a dinner", "scope": "Free evenings", "status": "pending", "created_at": now, "expires_at": tomorrow,
			"participants": []any{obj{"handle": "ana", "label": "Ana", "role": "inviter"}, obj{"handle": "ben", "label": "Ben", "role": "invitee"}},
		}})
		w.Equal(ben.do("POST /invitations/"+c+"/respond", obj{"decision": "accept"}).json, obj{"conversation_id": c, "status": "accepted"})
		w.Equal(ana.do("GET /conversations/"+c+"/messages", nil).at("messages"), []any{})

		m := ben.say(c, "Thursday?")
		w.Equal(ana.do("GET /conversations/"+c+"/messages", nil).at("messages"), []any{obj{
			"id": m, "text": "Thursday?", "created_at": now, "sender": obj{"handle": "ben", "label": "Ben"}, "source": "other_participant_content",
		}})
		p := ana.propose(c, "Thursday at 19:00")
		w.Equal(ben.do("GET /conversations/"+c, nil).at("proposals"), []any{obj{
			"id": p, "summary": "Thursday at 19:00", "author_handle": "ana", "created_at": now, "approved_by": []any{}, "fully_approved": false,
		}})
		for range 2 {
			w.Equal(ben.approve(p).json, obj{"proposal_id": p, "approved_by": []any{"ben"}, "fully_approved": false})
		}
		w.Equal(ana.approve(p).json, obj{"proposal_id": p, "approved_by": []any{"ben", "ana"}, "fully_approved": true})
		w.Equal(ben.do("POST /conversations/"+c+"/revoke", nil).json, obj{"conversation_id": c, "status": "revoked"})

		w.restart()
		events := ana.do("GET /conversations/"+c+"/events", nil).want(200)
		w.Equal(events.column("events", "id"), strings.Fields("1 2 3 4 5 6 7"))
		w.Equal(events.column("events", "kind"), strings.Fields("invited accepted message proposal approval approval revoked"))
		w.Equal(events.column("events", "actor_handle"), strings.Fields("ana ben ben ana ben ana ben"))
		w.Equal(events.column("events", "resource_id"), []string{c, c, m, p, p, p, c})
		w.Equal(events.num("cursor"), 7)
		for _, id := range []string{c, m, p} {
			w.True(id[14] == '7' && strings.Contains("89ab", id[19:20])) // strict UUID parsers check the version and variant
		}
	})
}

func TestAConversationExpiresOnTimeWithoutTheTicker(t *testing.T) {
	inWorld(t, func(w *world) {
		ana, ben := w.enrol("ana"), w.enrol("ben")
		for _, hours := range []int{1, 72} {
			lifetime := obj{"expires_in_hours": hours}
			pending, accepted := ana.invite(ben, fmt.Sprint("a", hours), lifetime), ana.converse(ben, fmt.Sprint("b", hours), lifetime)
			w.leap(time.Duration(hours)*time.Hour - time.Millisecond)
			ana.say(accepted, "Just in time")
			w.Equal(ben.statusOf(pending), "pending")
			time.Sleep(time.Millisecond)
			w.Equal([]string{ben.statusOf(pending), ben.statusOf(accepted)}, []string{"expired", "expired"})
			ben.do("GET /conversations/"+accepted+"/messages", nil).refused(409, "not_active", "expired")
		}
	})
}

func TestHandlesMatchAsPeopleTypeThem(t *testing.T) {
	inWorld(t, func(w *world) {
		ana, longest := w.enrol("ana"), strings.Repeat("b_-9", 8)
		w.enrol("bo")
		w.enrol(longest)
		invite := func(typed string) *reply {
			return ana.do("POST /invitations", invitationBody(obj{"recipient_handle": typed, "idempotency_key": "to " + typed}))
		}
		for typed, handle := range map[string]string{"BO": "bo", "@bo": "bo", " @Bo\n": "bo", longest: longest} {
			w.Equal(invite(typed).want(201).str("invitation.recipient.handle"), handle)
		}
		for _, typed := range []string{"b", longest + "b", "Bo Smith", "bö", "bo/", "bo@example.org", "@", "ana", " @ANA"} {
			invite(typed).refused(400, "bad_request", "recipient_handle")
		}
		w.setupCode("cy", "", false)
		invite("cy").refused(400, "unknown_recipient", "recipient_handle")
	})
}

func TestARefusalNeverRepeatsASecretGivenAsAHandle(t *testing.T) {
	inWorld(t, func(w *world) {
		ana := w.enrol("ana")
		for _, secret := range []string{ana.token, ana.deskToken, w.setupCode("ben", "", false)} {
			r := ana.do("POST /invitations", invitationBody(obj{"recipient_handle": secret})).want(400)
			w.True(!strings.Contains(strings.ToUpper(string(r.body)), secret[3:]))
		}
	})
}

func TestAnInvitationKeyBelongsToOneAccountUntilThePurge(t *testing.T) {
	inWorld(t, func(w *world) {
		ana, ben, cy := w.enrol("ana"), w.enrol("ben"), w.enrol("cy")
		first := ana.do("POST /invitations", invitationBody()).want(201)
		c := first.str("invitation.id")
		time.Sleep(time.Minute)
		w.restart()
		for _, same := range []obj{{}, {"recipient_handle": "@Ben"}, {"expires_in_hours": 24}} {
			w.Equal(ana.do("POST /invitations", invitationBody(same)).want(200).json, first.json)
		}
		for _, other := range []obj{{"recipient_handle": "cy"}, {"purpose": "Lunch"}, {"scope": "Anything"}, {"expires_in_hours": 23}} {
			ana.do("POST /invitations", invitationBody(other)).refused(409, "key_reused", "idempotency_key")
		}
		w.True(cy.invite(ben, "k") != c)

		ana.revoke(c)
		w.leap(24*time.Hour + purgeDelay - time.Minute - time.Second)
		retry := ana.do("POST /invitations", invitationBody()).want(200)
		w.Equal([]string{retry.str("invitation.id"), retry.str("invitation.status")}, []string{c, "revoked"})
		time.Sleep(time.Second)
		w.True(ana.invite(ben, "k", obj{"purpose": "Lunch"}) != c)
	})
}

func TestAStatementKeyBelongsToOneAccountOperationAndConversation(t *testing.T) {
	inWorld(t, func(w *world) {
		ana, ben := w.enrol("ana"), w.enrol("ben")
		c, another := ana.converse(ben, "k"), ana.converse(ben, "another")
		originals := map[string]*reply{}
		fields := map[string]string{"messages": "text", "proposals": "summary"}
		submit := func(m *member, conversation, list, text string) *reply {
			return m.do("POST /conversations/"+conversation+"/"+list, obj{fields[list]: text, "idempotency_key": "k"})
		}
		for list := range fields {
			originals[list] = submit(ana, c, list, "Thursday").want(201)
			submit(ben, c, list, "Friday").want(201)
			submit(ana, another, list, "Saturday").want(201)
		}
		for _, change := range []func(){w.restart, func() { ben.revoke(c) }, func() { w.leap(48 * time.Hour) }} {
			time.Sleep(time.Minute)
			change()
			for list, original := range originals {
				w.Equal(submit(ana, c, list, "Thursday").want(200).json, original.json)
				submit(ana, c, list, "Thursday ").refused(409, "key_reused")
			}
		}
		w.Equal(len(ana.eventKinds(c)), 7)
	})
}

func TestRacingPilotRetriesHappenOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		ana, ben := w.enrol("ana"), w.enrol("ben")
		c := ana.converse(ben, "first")
		for _, call := range []pilotCall{
			{"POST /invitations", invitationBody()},
			{"POST /conversations/{c}/messages", obj{"text": "Hi", "idempotency_key": "k"}},
			{"POST /conversations/{c}/proposals", obj{"summary": "Hi", "idempotency_key": "k"}},
		} {
			answers := make(chan *reply, 4)
			try := func() { answers <- call.by(ana, c, "") }
			pilotRace(try, try, try, try)
			all := []*reply{<-answers, <-answers, <-answers, <-answers}
			slices.SortFunc(all, func(a, b *reply) int { return b.status - a.status })
			for _, r := range all[1:] {
				w.Equal(r.want(200).json, all[0].want(201).json)
			}
		}
		w.Equal(ana.eventKinds(c), strings.Fields("invited accepted message proposal"))
	})
}

func TestInvitationsAreListedNewestFirstInPagesOf50(t *testing.T) {
	inWorld(t, func(w *world) {
		both := []*member{w.enrol("ana"), w.enrol("ben")}
		var ids []string
		for i := range 53 {
			ids = slices.Insert(ids, 0, both[i%2].invite(both[1-i%2], fmt.Sprint(i)))
		}
		for query, want := range map[string][]string{"": ids[:50], "before=" + ids[49]: ids[50:], "before=" + ids[0]: ids[1:51], "before=" + ids[52]: {}} {
			w.Equal(both[0].do("GET /invitations?"+query, nil).want(200).column("invitations", "id"), want)
		}
		first, rest := both[0].desk().do("GET /desk", nil), both[0].desk().do("GET /desk?before="+ids[49], nil)
		w.Equal(append(first.column("conversations", "conversation.id"), rest.column("conversations", "conversation.id")...), ids)
		w.Equal([]any{first.at("more"), rest.at("more")}, []any{true, false})
	})
}

func TestEveryMessageAndEventIsWithinReach(t *testing.T) {
	inWorld(t, func(w *world) {
		ana, ben := w.enrol("ana"), w.enrol("ben")
		c := ana.converse(ben, "k")
		var ids, texts []string
		for i := range 55 {
			texts = append(texts, fmt.Sprint("Message ", i))
			ids = append(ids, []*member{ana, ben}[i%2].say(c, texts[i]))
		}
		for query, want := range map[string][]string{
			"": texts[5:], "before=" + ids[5]: texts[:5], "before=" + ids[54]: texts[4:54], "before=" + ids[0]: {},
			"after=" + ids[0]: texts[1:51], "after=" + ids[50]: texts[51:], "after=" + ids[54]: {}, "after=" + ids[1] + "&before=" + ids[4]: texts[2:4],
		} {
			w.Equal(ana.messageTexts(c, query), want)
		}
		for after, want := range map[int][2]int{0: {50, 50}, 50: {7, 57}, 57: {0, 57}} {
			r := ben.do(fmt.Sprint("GET /conversations/", c, "/events?after=", after), nil).want(200)
			w.Equal([2]int{len(r.column("events", "id")), r.num("cursor")}, want)
		}
		w.Equal(ana.do("GET /conversations/"+ana.invite(ben, "next")+"/events", nil).column("events", "id"), []string{"1"})
	})
}

func TestAPilotWaitReturnsAtEachEventOrAfterItsSeconds(t *testing.T) {
	inWorld(t, func(w *world) {
		ana, ben := w.enrol("ana"), w.enrol("ben")
		c := ana.invite(ben, "k")
		var p string
		for i, act := range []func(){
			func() { ben.do("POST /invitations/"+c+"/respond", obj{"decision": "accept"}) },
			func() { ben.say(c, "Hi") },
			func() { p = ben.propose(c, "Hi") },
			func() { ben.approve(p) },
			func() { ben.revoke(c) },
		} {
			waiting := ana.awaitEvent(c, i+1)
			ben.invite(ana, fmt.Sprint("elsewhere", i))
			time.Sleep(2 * time.Second)
			act()
			w.Equal(waiting.answer().column("events", "id"), []string{fmt.Sprint(i + 2)})
			w.Equal(waiting.took, 2*time.Second)
		}
		for query, want := range map[string]time.Duration{"": 0, "&wait_seconds=1": time.Second, "&wait_seconds=15": 15 * time.Second} {
			waiting := w.park(ana.route("GET /conversations/"+c+"/events?after=6"+query), ana.token, nil)
			r := waiting.answer().want(200)
			w.Equal([]any{r.at("events"), r.num("cursor"), waiting.took}, []any{[]any{}, 6, want})
		}
		waiting := ana.awaitEvent(c, 6)
		w.server.Release()
		waiting.answer().refused(503, "restarting")
	})
}

func TestAnAccountHasTwoWaitsAndItsDeskTwoMore(t *testing.T) {
	inWorld(t, func(w *world) {
		ana, ben := w.enrol("ana"), w.enrol("ben")
		c, another := ana.converse(ben, "k"), ana.converse(ben, "another")
		waits := []*parked{ana.awaitEvent(c, 2), ana.awaitEvent(another, 2), ben.awaitEvent(c, 2), ana.desk().awaitEvent(c, 2), ana.awaitDesk()}
		for _, third := range []*parked{ana.awaitEvent(c, 2), ana.awaitDesk()} {
			third.answer().refused(429, "too_many_waits")
		}
		ana.do("GET /conversations/"+c+"/events?after=2", nil).want(200) // a plain read is no wait
		waits[1].drop()
		waits[1] = ana.awaitEvent(c, 2)
		ben.say(c, "Hi")
		for _, wait := range waits {
			wait.answer().want(200)
			w.Equal(wait.took, time.Duration(0))
		}
	}, scaled(10)) // the scale leaves waits alone
}

func TestPilotTextIsStoredAsSentUnlessItHoldsOurToken(t *testing.T) {
	inWorld(t, func(w *world) {
		ana, ben, room := w.enrol("ana"), w.enrol("ben"), w.open()
		text := "  <b>&amp;</b> \u202e\u200b\U000e0041\x00\x1b[2J\r\n 4111 1111 1111 1111 -----BEGIN PRIVATE KEY----- mc_donalds 👩‍👩‍👧\\u0041 "
		c := ana.converse(ben, "k", obj{"purpose": text, "scope": text})
		ana.say(c, text)
		ana.propose(c, text)
		state := ben.do("GET /conversations/"+c, nil)
		w.Equal(append(ben.messageTexts(c, ""), state.str("conversation.purpose"), state.str("conversation.scope"), state.str("proposals.0.summary")), slices.Repeat([]string{text}, 4))

		for _, secret := range []string{ana.token, ben.token, ana.deskToken, room.token, room.watcher().token, w.setupCode("cy", "", false)} {
			text := "Use (" + secret + ")."
			for field, call := range map[string]pilotCall{
				"purpose": {"POST /invitations", invitationBody(obj{"purpose": text, "idempotency_key": "new"})},
				"scope":   {"POST /invitations", invitationBody(obj{"scope": text, "idempotency_key": "new"})},
				"text":    {"POST /conversations/{c}/messages", obj{"text": text, "idempotency_key": "new"}},
				"summary": {"POST /conversations/{c}/proposals", obj{"summary": text, "idempotency_key": "new"}},
			} {
				call.by(ana, c, "").refused(400, "refused_token", field)
			}
			w.True(!w.onDisk(secret))
		}
	})
}

func TestPilotTakesUntidyArguments(t *testing.T) {
	inWorld(t, func(w *world) {
		ana, ben := w.enrol("ana"), w.enrol("ben")
		for given, hours := range map[string]time.Duration{`"30"`: 30, `30.0`: 30, `" 2 "`: 2, `null`: 24, `""`: 24} {
			body := fmt.Sprintf(`{"recipient_handle":"ben","purpose":"p","scope":"s","idempotency_key":%q,"expires_in_hours":%s}`, given, given)
			r := w.do(ana.route("POST /invitations"), ana.token, body, "Content-Type", "application/x-www-form-urlencoded").want(201)
			w.Equal(r.str("invitation.expires_at"), wireTimeIn(hours*time.Hour))
		}
		var c string
		for _, decision := range []string{"accept", "ACCEPT", " Accept "} {
			c = ana.invite(ben, decision)
			w.Equal(ben.do("POST /invitations/"+c+"/respond", obj{"id": c, "decision": decision}).want(200).str("status"), "accepted")
		}
		ana.do("POST /conversations/"+c+"/messages", obj{"id": strings.ToUpper(c), "text": "Hi", "idempotency_key": "k"}).want(201)
		p := ana.do("POST /conversations/"+c+"/proposals", obj{"id": c, "summary": "Hi", "idempotency_key": "k"}).want(201).str("proposal.id")
		for _, body := range []any{nil, obj{}, obj{"id": p}, obj{"id": nil, "note": "ignored"}} {
			ana.do("POST /proposals/"+p+"/approve", body).want(200)
		}
		for query, events := range map[string]int{"after=&wait_seconds=": 5, "after=4.0&wait_seconds=15.0": 1, "unknown=1": 5} {
			w.Equal(len(ana.do("GET /conversations/"+strings.ToUpper(c)+"/events?"+query, nil).want(200).column("events", "id")), events)
		}
		w.Equal(ben.messageTexts(c, "after=&before="), []string{"Hi"})
		w.Equal(ben.do("GET /invitations?before=", nil).want(200).str("invitations.0.id"), c)
		ben.do("POST /conversations/"+c+"/revoke", obj{"id": c}).want(200)
	})
}

func TestPilotLengthsCountCodePoints(t *testing.T) {
	inWorld(t, func(w *world) {
		ana, ben := w.enrol("ana"), w.enrol("ben")
		c := ana.converse(ben, "first")
		for route, limits := range map[string]map[string]int{
			"POST /invitations":                       {"purpose": 300, "scope": 300, "idempotency_key": 100},
			"POST /conversations/" + c + "/messages":  {"text": 2000, "idempotency_key": 100},
			"POST /conversations/" + c + "/proposals": {"summary": 500, "idempotency_key": 100},
		} {
			fullest := obj{}
			if route == "POST /invitations" {
				fullest["recipient_handle"] = "ben"
			}
			for field, limit := range limits {
				fullest[field] = strings.Repeat("🍜", limit)
			}
			for field, limit := range limits {
				ana.do(route, merged(obj{}, []obj{fullest, {field: strings.Repeat("a", limit+1)}})).refused(400, "bad_request", field, fmt.Sprint(limit))
				for _, nothing := range []any{nil, "", " \n"} {
					ana.do(route, merged(obj{}, []obj{fullest, {field: nothing}})).refused(400, "bad_request", field, "required")
				}
			}
			ana.do(route, fullest).want(201)
		}
	})
}

func TestBadPilotInputNamesItsCauseAndChangesNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		ana, ben := w.enrol("ana"), w.enrol("ben")
		c, pending := ana.converse(ben, "first"), ben.invite(ana, "second")
		const invite, send, propose = "POST /invitations", "POST /conversations/{c}/messages", "POST /conversations/{c}/proposals"
		respond := "POST /invitations/" + pending + "/respond"
		before := ana.desk().do("GET /desk", nil).json
		for _, bad := range []struct {
			route string
			body  any
			cause string
		}{
			{invite, nil, "required"},
			{invite, invitationBody(obj{"expires_in_hours": 0}), "1 to 72"},
			{invite, invitationBody(obj{"expires_in_hours": 73}), "expires_in_hours"},
			{invite, invitationBody(obj{"expires_in_hours": 1.5}), "whole number"},
			{invite, invitationBody(obj{"expires_in_hours": "soon"}), "expires_in_hours"},
			{invite, invitationBody(obj{"purpose": []string{"x"}}), "purpose"},
			{invite, invitationBody(obj{"status": "accepted"}), "status"},
			{respond, obj{}, "decision"},
			{respond, obj{"decision": "yes"}, "accept, decline"},
			{respond, obj{"decision": true}, "decision"},
			{respond, obj{"decision": "accept", "scope": "All"}, "scope"},
			{respond, obj{"decision": "accept", "id": c}, "id"},
			{respond, `{"decision":"decline","decision":"accept"}`, "twice"},
			{send, "text=Hi", "JSON"},
			{send, `["Hi"]`, "object"},
			{send, `{"text":"Hi","idempotency_key":"k"} and more`, "JSON"},
			{send, "{\"text\":\"\xff\",\"idempotency_key\":\"k\"}", "UTF-8"},
			{send, obj{"text": strings.Repeat("a", 257<<10), "idempotency_key": "k"}, "262144 bytes"},
			{send, obj{"text": "Hi", "idempotency_key": "k", "sender": "ben"}, "sender"},
			{propose, obj{"summary": "Hi", "idempotency_key": "k", "approved_by": []string{"ben"}}, "approved_by"},
			{"POST /conversations/{c}/revoke", obj{"id": pending}, "id"},
			{"GET /conversations/{c}/events?after=3", nil, "0 to 2"},
			{"GET /conversations/{c}/events?after=-1", nil, "after"},
			{"GET /conversations/{c}/events?wait_seconds=16", nil, "0 to 15"},
			{"GET /conversations/{c}/messages?after=1", nil, "after"},
			{"GET /conversations/{c}/messages?before=" + unknownUUID, nil, "before"},
			{"GET /invitations?before=yesterday", nil, "before"},
			{"GET /conversations/dinner", nil, "UUID"},
			{"POST /proposals/1/approve", nil, "UUID"},
			{"POST /setup", obj{}, "code"},
		} {
			pilotCall{bad.route, bad.body}.by(ana, c, "").refused(400, "bad_request", bad.cause)
		}
		w.Equal(ana.desk().do("GET /desk", nil).json, before)
		ana.invite(ben, "k")    // a refusal uses up no key
		time.Sleep(time.Second) // net/http lingers on the connection of an oversized body
	})
}

func TestPilotCapsRefuseOnlyWhatIsNew(t *testing.T) {
	inWorld(t, func(w *world) {
		defaults := relay.ScaledCaps(1)
		w.Equal([]int{defaults.Invitations, defaults.Messages, defaults.Proposals}, []int{200, 2000, 100})

		ana, ben := w.enrol("ana"), w.enrol("ben")
		c := ana.converse(ben, "k")
		ana.revoke(ana.invite(ben, "brief", obj{"expires_in_hours": 1}))
		time.Sleep(10 * time.Minute)
		third := ana.do("POST /invitations", invitationBody(obj{"idempotency_key": "third"})).refused(429, "rate_limited", "2 unexpired invitations")
		w.Equal(third.header.Get("Retry-After"), "3000")
		ana.do("POST /invitations", invitationBody()).want(200)
		ben.invite(ana, "k") // those received do not count
		time.Sleep(50 * time.Minute)
		ana.invite(ben, "third")

		for i := range 20 {
			[]*member{ana, ben}[i%2].say(c, fmt.Sprint(i))
		}
		ben.do("POST /conversations/"+c+"/messages", obj{"text": "20", "idempotency_key": "20"}).refused(409, "conversation_full", "20 messages")
		ana.do("POST /conversations/"+c+"/messages", obj{"text": "0", "idempotency_key": "0"}).want(200)
		p := ana.propose(c, "Thursday")
		ben.do("POST /conversations/"+c+"/proposals", obj{"summary": "Friday", "idempotency_key": "k"}).refused(409, "conversation_full", "1 proposal")
		ben.approve(p).want(200)
		ben.revoke(c)
	}, scaled(0.01), roomy)
}

func TestPilotGoesOnWhileRoomsArePaused(t *testing.T) {
	inWorld(t, func(w *world) {
		w.NoErr(w.store.SetPaused(true))
		ana, ben := w.enrol("ana"), w.enrol("ben")
		c := ana.converse(ben, "k")
		ana.say(c, "Hi")
		w.Equal(ben.messageTexts(c, ""), []string{"Hi"})
	})
}

func TestAFullServerTakesNothingNewButLetsPeopleWithdraw(t *testing.T) {
	inWorld(t, func(w *world) {
		ana, ben := w.enrol("ana"), w.enrol("ben")
		c, pending := ana.converse(ben, "first"), ana.invite(ben, "second")
		ana.say(c, "Hi")
		w.limits.MaxData = 1
		w.restart()
		ana.do("POST /invitations", invitationBody()).refused(503, "paused")
		ana.do("POST /conversations/"+c+"/messages", obj{"text": "More", "idempotency_key": "k"}).refused(503, "paused")
		ana.do("POST /conversations/"+c+"/proposals", obj{"summary": "More", "idempotency_key": "k"}).refused(503, "paused")
		ana.do("POST /conversations/"+c+"/messages", obj{"text": "Hi", "idempotency_key": "Hi"}).want(200)
		w.Equal(ben.messageTexts(c, ""), []string{"Hi"})
		ben.do("POST /invitations/"+pending+"/respond", obj{"decision": "decline"}).want(200)
		ben.revoke(c)
		ben.do("DELETE /me", nil).want(200)
	})
}
