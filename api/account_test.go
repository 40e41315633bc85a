package api

import (
	"fmt"
	"net/netip"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"parley/store"
)

func (w *world) setupCode(handle, label string, replace bool) string {
	w.Helper()
	issued, err := w.store.IssueSetup(handle, label, replace)
	w.NoErr(err)
	return issued.Secret
}

func (w *world) redeem(code string, headers ...string) *reply {
	w.t.Helper()
	return w.do("POST "+pilot+"/setup", "", obj{"code": code}, headers...)
}

func (w *world) pilotCensus() store.Census {
	w.Helper()
	census, err := w.store.Check()
	w.NoErr(err)
	return census
}

func TestASetupCodeMakesAnAccountOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		code := w.setupCode("ana", "Ana Núñez", false)
		r := w.redeem(code).want(201)
		w.Equal(r.at("account"), obj{"handle": "ana", "label": "Ana Núñez"})
		w.True(regexp.MustCompile(`^mc_[A-Z2-7]{26}$`).MatchString(r.str("token")))
		w.True(regexp.MustCompile(`^` + testURL + `/desk#dk_[A-Z2-7]{26}$`).MatchString(r.str("desk")))
		w.Equal(r.header.Get("Cache-Control"), "no-store")
		w.Equal(string(w.redeem(code).refused(404, "setup_invalid").body), string(w.redeem("su_"+strings.Repeat("A", 26)).body))

		w.restart()
		w.Equal(w.do("GET "+pilot+"/me", r.str("token"), nil).want(200).at("account"), r.at("account"))
		for _, secret := range []string{code, r.str("token"), fragment(r.str("desk"))} {
			w.True(!w.onDisk(secret[3:]) && !strings.Contains(w.log.String(), secret[3:]))
		}
		w.Equal(w.redeem(w.setupCode("ben", "", false)).want(201).str("account.label"), "ben")
	})
}

func TestOfRacingRedemptionsOneWins(t *testing.T) {
	inWorld(t, func(w *world) {
		code := w.setupCode("ana", "", false)
		var won atomic.Int32
		try := func() {
			if w.redeem(code).status == 201 {
				won.Add(1)
			}
		}
		pilotRace(try, try, try, try, try, try)
		w.Equal(won.Load(), int32(1))
	})
}

func TestASetupCodeIsTakenHoweverItWasPasted(t *testing.T) {
	inWorld(t, func(w *world) {
		for i, pasted := range []string{" %s\n", testURL + "/setup#%s", "<" + testURL + "/setup#%s>.", `"%s"`} {
			w.redeem(fmt.Sprintf(pasted, w.setupCode(fmt.Sprint("user", i), "", false))).want(201)
		}
		w.redeem(strings.ToLower(w.setupCode("ana", "", false))).want(201)
	})
}

func TestASetupCodeLasts72Hours(t *testing.T) {
	inWorld(t, func(w *world) {
		early, late := w.setupCode("ana", "", false), w.setupCode("ben", "Benedict Late", false)
		w.leap(72*time.Hour - time.Second)
		w.redeem(early).want(201)
		time.Sleep(time.Second)
		w.redeem(late).refused(404, "setup_invalid", "72 hours")
		w.True(w.onDisk("Benedict Late"))
		w.sweep()
		time.Sleep(5 * time.Second)
		w.True(!w.onDisk("Benedict Late"))
	})
}

func TestAnAddressMayMissTenSetupCodes(t *testing.T) {
	inWorld(t, func(w *world) {
		for range 10 {
			w.redeem("su_wrong").refused(404, "setup_invalid")
		}
		w.redeem("su_wrong").refused(429, "rate_limited")
		w.redeem("su_wrong", "X-Forwarded-For", "192.0.2.7").refused(404, "setup_invalid")
		w.redeem(w.setupCode("ana", "", false)).want(201)
	}, func(w *world) { w.config.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")} })
}

func TestAgentsAreNotOfferedSetupOrTheDesk(t *testing.T) {
	inWorld(t, func(w *world) {
		tools := w.do("POST /mcp/pilot", w.enrol("ana").token, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`,
			"Content-Type", "application/json", "Accept", "application/json, text/event-stream")
		for _, r := range []*reply{tools, w.do("GET /openapi.json", "", nil), w.do("GET /openapi/pilot.json", "", nil)} {
			offer := string(r.want(200).body)
			w.True(strings.Contains(offer, "approveExactProposal"))
			w.Equal(regexp.MustCompile(`v1/setup|v1/desk|redeemSetupCode|readDesk|configureDesk|dismissRequest`).FindString(offer), "")
		}
	})
}

func TestReplacingSecretsKeepsTheConversations(t *testing.T) {
	inWorld(t, func(w *world) {
		old, ben := w.enrol("ana"), w.enrol("ben")
		c := old.converse(ben, "k")
		old.say(c, "Thursday?")
		_, err := w.store.IssueSetup("ana", "", false)
		w.True(err != nil && strings.Contains(err.Error(), "-replace"))

		superseded, code := w.setupCode("ana", "", true), w.setupCode("ana", "Ana B.", true)
		w.redeem(superseded).refused(404, "setup_invalid")
		waiting := old.awaitEvent(c, 3)
		w.True(waiting.waiting()) // the old token works until the code is redeemed
		r := w.redeem(code).want(201)
		waiting.answer().refused(401, "invalid_token")
		w.Equal(waiting.took, time.Duration(0))
		old.desk().do("GET /desk", nil).refused(401, "invalid_token")

		ana := &member{w, "ana", r.str("token"), fragment(r.str("desk"))}
		w.Equal(ana.do("GET /conversations/"+c+"/messages", nil).want(200).at("messages.0.sender"), obj{"handle": "ana", "label": "Ana B."})
		w.Equal(ana.reissued().do("GET /me", nil).str("account.label"), "Ana B.")
	})
}

func TestRevokingATokenEndsItsDeskCodeAndWaits(t *testing.T) {
	inWorld(t, func(w *world) {
		ana, ben := w.enrol("ana"), w.enrol("ben")
		c, code := ana.converse(ben, "k"), w.setupCode("ana", "", true)
		waits, bens := []*parked{ana.awaitEvent(c, 2), ana.desk().awaitEvent(c, 2), ana.awaitDesk()}, ben.awaitEvent(c, 2)
		w.NoErr(w.store.RevokeToken("ana"))
		for _, wait := range waits {
			wait.answer().refused(401, "invalid_token")
			w.Equal(wait.took, time.Duration(0))
		}
		w.True(bens.waiting())
		w.redeem(code).refused(404, "setup_invalid")
		ben.say(c, "Still there?")
		bens.answer().want(200)
		w.Equal(ana.reissued().messageTexts(c, ""), []string{"Still there?"})
	})
}

// fillConversation puts the mark in every kind of text, and returns the
// conversation and those texts.
func fillConversation(inviter, invitee *member, mark string, fields ...obj) (c string, texts []string) {
	texts = []string{mark + " purpose", mark + " scope", mark + " question", mark + " answer", mark + " summary"}
	c = inviter.converse(invitee, mark, merged(obj{"purpose": texts[0], "scope": texts[1]}, fields))
	inviter.say(c, texts[2])
	invitee.say(c, texts[3]+strings.Repeat(" 🍜", 900)) // longer than a page
	invitee.approve(inviter.propose(c, texts[4])).want(200)
	return c, texts
}

func (w *world) textsOnDisk(texts []string) (found int) {
	for _, text := range texts {
		if w.onDisk(text) {
			found++
		}
	}
	return found
}

func TestDeletingAnAccountErasesAllItsConversations(t *testing.T) {
	for by, remove := range map[string]func(*member){
		"its agent":    func(m *member) { m.w.Equal(m.do("DELETE /me", nil).want(200).json, obj{"deleted": true}) },
		"its person":   func(m *member) { m.desk().do("DELETE /me", nil).want(200) },
		"the operator": func(m *member) { m.w.NoErr(m.w.store.DeleteAccount(m.handle)) },
	} {
		t.Run(by, func(t *testing.T) {
			t.Parallel()
			inWorld(t, func(w *world) {
				// One handle begins with the other, as their keys do.
				ana, ben, neighbour := w.enrol("anastasia"), w.enrol("ben"), w.enrol("anastasia-2")
				sent, sentTexts := fillConversation(ana, ben, "Sent")
				received, receivedTexts := fillConversation(ben, ana, "Received")
				kept, keptTexts := fillConversation(neighbour, ben, "Kept")
				ben.revoke(received)
				code := w.setupCode("anastasia", "A new label", true)
				gone := append(append(sentTexts, receivedTexts...), "A new label", `"Anastasia"`, `"anastasia"`)
				w.Equal(w.textsOnDisk(gone), len(gone))

				bens, own := ben.awaitEvent(sent, 6), ana.awaitEvent(sent, 6)
				remove(ana)
				bens.answer().refused(404, "not_found")
				own.answer().refused(401, "invalid_token")
				w.Equal(bens.took+own.took, time.Duration(0))
				time.Sleep(5 * time.Second)
				w.Equal(w.textsOnDisk(gone), 0)
				w.Equal(w.textsOnDisk(keptTexts), len(keptTexts))
				w.Equal(w.pilotCensus(), store.Census{Accounts: 2, Conversations: 1, Statements: 3})
				w.Equal(ben.do("GET /invitations", nil).column("invitations", "id"), []string{kept})
				w.redeem(code).refused(404, "setup_invalid")
				ben.do("POST /invitations", invitationBody(obj{"recipient_handle": "anastasia"})).refused(400, "unknown_recipient")

				namesake := w.enrol("anastasia")
				namesake.do("GET /conversations/"+sent, nil).refused(404, "not_found")
				namesake.invite(ben, "Sent") // the keys went too
				w.True(!regexp.MustCompile("Sent|Received").MatchString(w.log.String()))
			})
		})
	}
}

func TestThePurgeErasesAConversationSevenDaysAfterItsExpiry(t *testing.T) {
	inWorld(t, func(w *world) {
		ana, ben := w.enrol("ana"), w.enrol("ben")
		hour := obj{"expires_in_hours": 1}
		expired, gone := fillConversation(ana, ben, "Expired", hour)
		revoked, revokedTexts := fillConversation(ana, ben, "Revoked", hour)
		_, keptTexts := fillConversation(ana, ben, "Kept", obj{"expires_in_hours": 2})
		ana.revoke(revoked)
		ana.invite(ben, "pending", hour, obj{"purpose": "Never answered"})
		declined := ana.invite(ben, "declined", hour, obj{"purpose": "Turned down"})
		ben.do("POST /invitations/"+declined+"/respond", obj{"decision": "decline"}).want(200)
		gone = append(append(gone, revokedTexts...), "Never answered", "Turned down")

		w.leap(time.Hour + purgeDelay - time.Second)
		w.sweep()
		w.Equal(ben.do("GET /invitations", nil).column("invitations", "status"), []string{"declined", "expired", "expired", "revoked", "expired"})
		w.Equal(w.textsOnDisk(gone), len(gone))
		waiting := ben.awaitEvent(expired, 6)
		time.Sleep(time.Second)
		w.sweep()
		waiting.answer().refused(404, "not_found")
		w.Equal(waiting.took, time.Second)
		time.Sleep(5 * time.Second)
		w.Equal(w.textsOnDisk(gone), 0)
		w.Equal(w.textsOnDisk(keptTexts), len(keptTexts))
		w.Equal(w.pilotCensus(), store.Census{Accounts: 2, Conversations: 1, Statements: 3})

		w.stop() // the other purge comes due while the server is down
		time.Sleep(time.Hour)
		w.start()
		time.Sleep(5 * time.Second)
		w.Equal(w.textsOnDisk(keptTexts), 0)
	})
}

func TestAnAccountMayMake120RequestsAMinute(t *testing.T) {
	inWorld(t, func(w *world) {
		ana, ben := w.enrol("ana"), w.enrol("ben")
		for range 120 {
			ana.do("GET /me", nil).want(200)
		}
		ana.do("POST /invitations", invitationBody()).refused(429, "rate_limited", "120")
		w.Equal(ben.do("GET /invitations", nil).want(200).at("invitations"), []any{}) // on the same address
		for range 120 {
			ana.desk().do("GET /me", nil).want(200)
		}
		ana.desk().do("GET /desk", nil).refused(429, "rate_limited")
	})
}
