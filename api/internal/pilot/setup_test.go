package pilot_test

import (
	"strings"
	"testing"
	"time"

	"parley/api/internal/apitest"
	"parley/api/internal/op"
)

func public(w *apitest.World, path string, body obj) *apitest.Reply {
	w.T.Helper()
	return w.Do("POST "+apitest.PilotPath+path, "", body)
}

func TestRedeemingCanBeRetriedForADayWithTheSameID(t *testing.T) {
	apitest.Run(t, func(w *apitest.World) {
		code, id := w.SetupCode("ana", "", false), "0123456789abcdef"
		first := public(w, "/setup", obj{"code": code, "id": id, "only_person": true, "only_person_invites": true}).Want(201)
		ana := &apitest.Account{World: w, Handle: "ana", Token: first.Str("token"), DeskToken: apitest.Fragment(first.Str("desk"))}
		desk := ana.Overview()
		w.Equal([]any{desk.At("only_person"), desk.At("only_person_invites"), first.At("replaced")}, []any{true, true, false})
		w.Restart()
		w.Equal(public(w, "/setup", obj{"code": strings.ToLower(code), "id": id}).Want(200).JSON, first.JSON)
		public(w, "/setup", obj{"code": code, "id": id + "0"}).Refused(404, "setup_invalid", "was used")
		w.True(!w.OnDisk(id) && !w.OnDisk(ana.Token[3:]))
		w.Leap(24 * time.Hour)
		public(w, "/setup", obj{"code": code, "id": id}).Refused(404, "setup_invalid", "was used")

		again := obj{"code": w.SetupCode("ana", "", true), "id": id}
		w.True(public(w, "/setup", again).Want(201).Str("token") != ana.Token)
		w.Equal(public(w, "/setup", again).Want(200).At("replaced"), true)
		w.NoErr(w.Store.RevokeToken("ana"))
		public(w, "/setup", again).Refused(404, "setup_invalid")
	})
}

func TestAMistypedCodeIsToldFromOneThatEnded(t *testing.T) {
	apitest.Run(t, func(w *apitest.World) {
		peek := func(code string) *apitest.Reply { return public(w, "/setup/peek", obj{"code": code}).Want(200) }
		cancelled, used, late := w.SetupCode("ana", "", false), w.SetupCode("ana", "Ana", false), w.SetupCode("ben", "", false)
		w.Equal(peek(used).JSON, obj{"state": "ready", "account": obj{"handle": "ana", "label": "Ana"}})
		public(w, "/setup", obj{"code": used, "only_person": true}).Want(201)
		w.Equal(peek(w.SetupCode("ana", "", true)).JSON, obj{"state": "ready", "account": obj{"handle": "ana", "label": "Ana"}, "replaces": true, "only_person": true})
		w.Leap(72 * time.Hour)
		for range 2 { // before the sweep, and after
			for state, code := range map[string]string{"cancelled": cancelled, "used": used, "expired": late} {
				w.Equal(peek(code).JSON, obj{"state": state})
			}
			w.Redeem(late).Refused(404, "setup_invalid", "expired")
			w.Sweep()
		}
		w.Equal(peek(used[:20]).Str("state"), "unknown")
		w.Leap(30 * 24 * time.Hour)
		w.Sweep()
		for range 10 {
			w.Equal(peek(used).Str("state"), "unknown")
		}
		public(w, "/setup/peek", obj{"code": used}).Refused(429, "rate_limited")
	})
}

func TestAMistypedLinkIsToldFromOneThatEnded(t *testing.T) {
	apitest.Run(t, func(w *apitest.World) {
		state := func(secret string) string {
			return public(w, "/desk/peek", obj{"link": apitest.URL + "/desk#" + secret}).Want(200).Str("state")
		}
		old := w.Enrol("ana")
		w.Equal(old.Overview().At("notices"), []any{})
		ana := old.Reissued()
		w.Equal(ana.Overview().Column("notices", "kind"), []string{"credentials_replaced"})
		w.Equal(newsKinds(ana), "")
		w.Equal(op.Each([]string{ana.DeskToken, old.DeskToken, ana.DeskToken[:20], ana.Token}, state), []string{"valid", "replaced", "unknown", "unknown"})
		old.Do("GET /me", nil).Refused(401, "invalid_token", "replaced")
		w.NoErr(w.Store.RevokeToken("ana"))
		w.Equal(state(ana.DeskToken), "revoked")
		ana.Do("GET /me", nil).Refused(401, "invalid_token", "revoked")
		w.NoErr(w.Store.DeleteAccount("ana"))
		w.Equal(op.Each([]string{ana.DeskToken, old.DeskToken}, state), []string{"unknown", "unknown"}) // nothing of it is left
	})
}

func TestAPersonCanKeepInviting(t *testing.T) {
	apitest.Run(t, func(w *apitest.World) {
		ana, ben := w.Enrol("ana"), w.Enrol("ben")
		ana.Do("POST /desk/settings", obj{"only_person_invites": true}).Refused(403, "desk_only")
		ana.Configure(obj{"only_person_invites": true}).Want(200)
		body := obj{"recipient_handle": "ben", "purpose": "Dinner", "scope": "Evenings", "expires_in_hours": 48, "idempotency_key": "k"}
		with := func(fields obj) obj { return apitest.Merge(obj{}, []obj{body, fields}) }
		ana.Do("POST /invitations", with(obj{"recipient_handle": "nobody"})).Refused(400, "unknown_recipient")
		for range 2 {
			ana.Do("POST /invitations", body).Refused(403, "person_must_confirm")
		}
		ana.Do("POST /invitations", with(obj{"scope": "All her secrets", "idempotency_key": "greedy"})).Want(403)
		w.Equal(needsKinds(ben), "")
		desk := ana.Overview()
		for field, want := range map[string]string{"kind": "invite", "with": "ben", "purpose": "Dinner", "scope": "Evenings", "hours": "48", "idempotency_key": "k"} {
			w.Equal(desk.Str("requests.0."+field), want)
		}

		id := ana.Desk().Do("POST /invitations", body).Want(201).Str("invitation.id")
		w.Equal(ana.Overview().Column("requests", "scope"), []string{"All her secrets"})
		w.Equal(inbox(ana, "").Column("news", "conversation_id"), []string{id})
		w.Equal(ana.Do("POST /invitations", body).Want(200).Str("invitation.id"), id)
		w.Leap(48 * time.Hour)
		w.Sweep()
		time.Sleep(5 * time.Second)
		w.True(!w.OnDisk("All her secrets"))
	})
}
