package pilot_test

import (
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"parley/api/internal/apitest"
	"parley/store"
)

func pilotCensus(w *apitest.World) store.Census {
	w.Helper()
	census, err := w.Store.Check()
	w.NoErr(err)
	return census
}

func TestASetupCodeMakesAnAccountOnce(t *testing.T) {
	apitest.Run(t, func(w *apitest.World) {
		code := w.SetupCode("ana", "Ana Núñez", false)
		r := w.Redeem(code).Want(201)
		w.Equal(r.At("account"), obj{"handle": "ana", "label": "Ana Núñez"})
		w.True(regexp.MustCompile(`^mc_[A-Z2-7]{26}$`).MatchString(r.Str("token")))
		w.True(regexp.MustCompile(`^` + apitest.URL + `/desk#dk_[A-Z2-7]{26}$`).MatchString(r.Str("desk")))
		w.Equal(r.Header.Get("Cache-Control"), "no-store")
		w.Redeem(code).Refused(404, "setup_invalid", "was used")
		w.Redeem("su_"+strings.Repeat("A", 26)).Refused(404, "setup_invalid", "typed correctly")

		w.Restart()
		w.Equal(w.Do("GET "+apitest.PilotPath+"/me", r.Str("token"), nil).Want(200).At("account"), r.At("account"))
		for _, secret := range []string{code, r.Str("token"), apitest.Fragment(r.Str("desk"))} {
			w.True(!w.OnDisk(secret[3:]) && !strings.Contains(w.Log.String(), secret[3:]))
		}
		w.Equal(w.Redeem(w.SetupCode("ben", "", false)).Want(201).Str("account.label"), "ben")
	})
}

func TestOfRacingRedemptionsOneWins(t *testing.T) {
	apitest.Run(t, func(w *apitest.World) {
		code := w.SetupCode("ana", "", false)
		var won atomic.Int32
		try := func() {
			if w.Redeem(code).Status == 201 {
				won.Add(1)
			}
		}
		pilotRace(try, try, try, try, try, try)
		w.Equal(won.Load(), int32(1))
	})
}

func TestASetupCodeIsTakenHoweverItWasPasted(t *testing.T) {
	apitest.Run(t, func(w *apitest.World) {
		for i, pasted := range []string{" %s\n", apitest.URL + "/setup#%s", "<" + apitest.URL + "/setup#%s>.", `"%s"`} {
			w.Redeem(fmt.Sprintf(pasted, w.SetupCode(fmt.Sprint("user", i), "", false))).Want(201)
		}
		w.Redeem(strings.ToLower(w.SetupCode("ana", "", false))).Want(201)
	})
}

func TestASetupCodeLasts72Hours(t *testing.T) {
	apitest.Run(t, func(w *apitest.World) {
		early, late := w.SetupCode("ana", "", false), w.SetupCode("ben", "Benedict Late", false)
		w.Leap(72*time.Hour - time.Second)
		w.Redeem(early).Want(201)
		time.Sleep(time.Second)
		w.Redeem(late).Refused(404, "setup_invalid", "expired on")
		w.True(w.OnDisk("Benedict Late"))
		w.Sweep()
		time.Sleep(5 * time.Second)
		w.True(!w.OnDisk("Benedict Late"))
	})
}

func TestAgentsAreNotOfferedSetupOrTheDesk(t *testing.T) {
	apitest.Run(t, func(w *apitest.World) {
		tools := w.Do("POST /mcp/pilot", w.Enrol("ana").Token, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`,
			"Content-Type", "application/json", "Accept", "application/json, text/event-stream")
		for _, r := range []*apitest.Reply{tools, w.Do("GET /openapi.json", "", nil), w.Do("GET /openapi/pilot.json", "", nil)} {
			offer := string(r.Want(200).Body)
			w.True(strings.Contains(offer, "approveExactProposal"))
			w.Equal(regexp.MustCompile(`v1/setup|v1/desk|redeemSetupCode|readDesk|configureDesk|dismissRequest`).FindString(offer), "")
		}
	})
}

func TestReplacingSecretsKeepsTheConversations(t *testing.T) {
	apitest.Run(t, func(w *apitest.World) {
		old, ben := w.Enrol("ana"), w.Enrol("ben")
		c := old.Converse(ben, "k")
		old.Say(c, "Thursday?")
		_, err := w.Store.IssueSetup("ana", "", false)
		w.True(err != nil && strings.Contains(err.Error(), "-replace"))

		superseded, code := w.SetupCode("ana", "", true), w.SetupCode("ana", "Ana B.", true)
		w.Redeem(superseded).Refused(404, "setup_invalid")
		waiting := awaitEvent(old, c, 3)
		w.True(waiting.Waiting()) // the old token works until the code is redeemed
		r := w.Redeem(code).Want(201)
		waiting.Answer().Refused(401, "invalid_token")
		w.Equal(waiting.Took, time.Duration(0))
		old.Desk().Do("GET /desk", nil).Refused(401, "invalid_token")

		ana := &apitest.Account{World: w, Handle: "ana", Token: r.Str("token"), DeskToken: apitest.Fragment(r.Str("desk"))}
		w.Equal(ana.Do("GET /conversations/"+c+"/messages", nil).Want(200).At("messages.0.sender"), obj{"handle": "ana", "label": "Ana B."})
		w.Equal(ana.Reissued().Do("GET /me", nil).Str("account.label"), "Ana B.")
	})
}

func TestRevokingATokenEndsItsDeskCodeAndWaits(t *testing.T) {
	apitest.Run(t, func(w *apitest.World) {
		ana, ben := w.Enrol("ana"), w.Enrol("ben")
		c, code := ana.Converse(ben, "k"), w.SetupCode("ana", "", true)
		waits, bens := []*apitest.Pending{awaitEvent(ana, c, 2), awaitEvent(ana.Desk(), c, 2), awaitDesk(ana)}, awaitEvent(ben, c, 2)
		w.NoErr(w.Store.RevokeToken("ana"))
		for _, wait := range waits {
			wait.Answer().Refused(401, "invalid_token")
			w.Equal(wait.Took, time.Duration(0))
		}
		w.True(bens.Waiting())
		w.Redeem(code).Refused(404, "setup_invalid")
		ben.Say(c, "Still there?")
		bens.Answer().Want(200)
		w.Equal(ana.Reissued().MessageTexts(c, ""), []string{"Still there?"})
	})
}

// fillConversation puts the mark in every kind of text, and returns the
// conversation and those texts.
func fillConversation(inviter, invitee *apitest.Account, mark string, fields ...obj) (c string, texts []string) {
	texts = []string{mark + " purpose", mark + " scope", mark + " question", mark + " answer", mark + " summary"}
	c = inviter.Converse(invitee, mark, apitest.Merge(obj{"purpose": texts[0], "scope": texts[1]}, fields))
	inviter.Say(c, texts[2])
	invitee.Say(c, texts[3]+strings.Repeat(" 🍜", 900)) // longer than a page
	invitee.Approve(inviter.Propose(c, texts[4])).Want(200)
	return c, texts
}

func textsOnDisk(w *apitest.World, texts []string) (found int) {
	for _, text := range texts {
		if w.OnDisk(text) {
			found++
		}
	}
	return found
}

func TestDeletingAnAccountErasesAllItsConversations(t *testing.T) {
	for by, remove := range map[string]func(*apitest.Account){
		"its agent":    func(m *apitest.Account) { m.World.Equal(m.Do("DELETE /me", nil).Want(200).JSON, obj{"deleted": true}) },
		"its person":   func(m *apitest.Account) { m.Desk().Do("DELETE /me", nil).Want(200) },
		"the operator": func(m *apitest.Account) { m.World.NoErr(m.World.Store.DeleteAccount(m.Handle)) },
	} {
		t.Run(by, func(t *testing.T) {
			t.Parallel()
			apitest.Run(t, func(w *apitest.World) {
				// One handle begins with the other, as their keys do.
				ana, ben, neighbour := w.Enrol("anastasia"), w.Enrol("ben"), w.Enrol("anastasia-2")
				sent, sentTexts := fillConversation(ana, ben, "Sent")
				received, receivedTexts := fillConversation(ben, ana, "Received")
				kept, keptTexts := fillConversation(neighbour, ben, "Kept")
				ben.Revoke(received)
				code := w.SetupCode("anastasia", "A new label", true)
				gone := append(append(sentTexts, receivedTexts...), "A new label", `"Anastasia"`, `"anastasia"`)
				w.Equal(textsOnDisk(w, gone), len(gone))

				bens, own := awaitEvent(ben, sent, 6), awaitEvent(ana, sent, 6)
				remove(ana)
				bens.Answer().Refused(404, "not_found")
				own.Answer().Refused(401, "invalid_token")
				w.Equal(bens.Took+own.Took, time.Duration(0))
				time.Sleep(5 * time.Second)
				w.Equal(textsOnDisk(w, gone), 0)
				w.Equal(textsOnDisk(w, keptTexts), len(keptTexts))
				w.Equal(pilotCensus(w), store.Census{Accounts: 2, Conversations: 1, Statements: 3})
				w.Equal(ben.Do("GET /invitations", nil).Column("invitations", "id"), []string{kept})
				w.Redeem(code).Refused(404, "setup_invalid")
				ben.Do("POST /invitations", invitationBody(obj{"recipient_handle": "anastasia"})).Refused(400, "unknown_recipient")

				namesake := w.Enrol("anastasia")
				namesake.Do("GET /conversations/"+sent, nil).Refused(404, "not_found")
				namesake.Invite(ben, "Sent") // the keys went too
				w.True(!regexp.MustCompile("Sent|Received").MatchString(w.Log.String()))
			})
		})
	}
}

func TestThePurgeErasesAConversationSevenDaysAfterItsExpiry(t *testing.T) {
	apitest.Run(t, func(w *apitest.World) {
		ana, ben := w.Enrol("ana"), w.Enrol("ben")
		hour := obj{"expires_in_hours": 1}
		expired, gone := fillConversation(ana, ben, "Expired", hour)
		revoked, revokedTexts := fillConversation(ana, ben, "Revoked", hour)
		_, keptTexts := fillConversation(ana, ben, "Kept", obj{"expires_in_hours": 2})
		ana.Revoke(revoked)
		ana.Invite(ben, "pending", hour, obj{"purpose": "Never answered"})
		declined := ana.Invite(ben, "declined", hour, obj{"purpose": "Turned down"})
		ben.Do("POST /invitations/"+declined+"/respond", obj{"decision": "decline"}).Want(200)
		gone = append(append(gone, revokedTexts...), "Never answered", "Turned down")

		w.Leap(time.Hour + purgeDelay - time.Second)
		w.Sweep()
		w.Equal(ben.Do("GET /invitations", nil).Column("invitations", "status"), []string{"declined", "expired", "expired", "revoked", "expired"})
		w.Equal(textsOnDisk(w, gone), len(gone))
		waiting := awaitEvent(ben, expired, 6)
		time.Sleep(time.Second)
		w.Sweep()
		waiting.Answer().Refused(404, "not_found")
		w.Equal(waiting.Took, time.Second)
		time.Sleep(5 * time.Second)
		w.Equal(textsOnDisk(w, gone), 0)
		w.Equal(textsOnDisk(w, keptTexts), len(keptTexts))
		w.Equal(pilotCensus(w), store.Census{Accounts: 2, Conversations: 1, Statements: 3})

		w.Stop() // the other purge comes due while the server is down
		time.Sleep(time.Hour)
		w.Start()
		time.Sleep(5 * time.Second)
		w.Equal(textsOnDisk(w, keptTexts), 0)
	})
}
