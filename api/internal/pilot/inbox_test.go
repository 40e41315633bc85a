package pilot_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"parley/api/internal/apitest"
	"parley/api/internal/op"
	"parley/store"
)

func inbox(m *apitest.Account, query string) *apitest.Reply {
	m.World.T.Helper()
	return m.Do("GET /inbox?"+query, nil).Want(200)
}

// newsKinds reads the inbox, and lists the kinds of its news.
func newsKinds(m *apitest.Account) string {
	m.World.T.Helper()
	return strings.Join(inbox(m, "").Column("news", "kind"), " ")
}

// needsKinds lists the kinds of what waits, and leaves the news unread.
func needsKinds(m *apitest.Account) string {
	m.World.T.Helper()
	return strings.Join(inbox(m, "peek=true").Column("needs_you", "kind"), " ")
}

func newsTexts(r *apitest.Reply) []string { return op.Each(r.Column("news", "text"), r.Unwrap) }

func awaitInbox(m *apitest.Account, query string) *apitest.Pending {
	return m.World.Background(m.Route("GET /inbox?wait_seconds=270&"+query), m.Token, nil)
}

func TestOneSmallCallTellsAllOfFifteenConversations(t *testing.T) {
	apitest.RunAtDoors(t, apitest.Doors, func(w *apitest.World, d *apitest.Door) {
		ana, ben := w.Enrol("ana"), w.Enrol("ben")
		var ids []string
		for i := range 15 {
			ids = append(ids, ben.Converse(ana, fmt.Sprint(i)))
			ben.Say(ids[i], "Old news")
		}
		d.Call("readInbox", ana.Token, nil).Want(200)
		ben.Say(ids[2], "Thursday?")
		ana.Say(ids[2], "Her own words")
		p := ben.Propose(ids[7], "Friday at 19:00")
		ben.Approve(p).Want(200)
		ben.Revoke(ids[11])

		r := d.Call("readInbox", ana.Token, nil).Want(200)
		w.True(len(r.Body) < 4096)
		w.Equal(r.Column("news", "kind"), []string{"message", "proposal", "approval", "revoked"})
		w.Equal(r.Column("news", "conversation_id"), []string{ids[2], ids[7], ids[7], ids[11]})
		w.Equal(newsTexts(r), []string{"Thursday?", "Friday at 19:00", "Friday at 19:00", ""})
		w.Equal([]string{r.Str("news.0.from"), r.Str("news.0.as")}, []string{"ben", "agent"})
		w.Equal(r.Column("needs_you", "proposal_id"), []string{p})
		w.Equal(r.At("needs_you.0.approved_by_other"), true)
		w.Equal(r.Words("needs_you.0.purpose"), "Plan a dinner")

		again := d.Call("readInbox", ana.Token, nil).Want(200)
		w.Equal(again.At("news"), []any{})
		w.Equal(again.Int("needs_you_count"), 1) // reading decides nothing
		w.True(again.Str("boundary") != r.Str("boundary"))
	})
}

func TestTheInboxGivesEachMessageOnceAndInOrder(t *testing.T) {
	apitest.Run(t, func(w *apitest.World) {
		ana, ben, cy := w.Enrol("ana"), w.Enrol("ben"), w.Enrol("cy")
		others := []*apitest.Account{ben, ben, cy}
		ids := []string{ana.Converse(ben, "1"), ben.Converse(ana, "2"), cy.Converse(ana, "3")}
		inbox(ana, "")
		random, pages := rand.New(rand.NewPCG(1, 2)), 0
		var sent, got []string
		for _, burst := range []int{1, 2, 3, 7, 30, 200, 1} {
			for range burst {
				i, text := max(0, random.IntN(6)-3), fmt.Sprint(random.Int64())
				if random.IntN(3) == 0 {
					ana.Say(ids[i], text)
				} else {
					others[i].Say(ids[i], text)
					sent = append(sent, text)
				}
			}
			for more := true; more; pages++ {
				r := inbox(ana, "")
				got, more = append(got, newsTexts(r)...), r.At("more") == true
			}
			w.Equal(got, sent)
		}
		w.True(pages > 8)
		w.Equal(newsTexts(inbox(ana, "after=13")), sent[10:60]) // three came before the messages
		ana.Do("GET /inbox?after=9999", nil).Refused(400, "bad_request", fmt.Sprint("0 to ", len(sent)+3))
		ana.Do("GET /inbox?wait_seconds=271", nil).Refused(400, "bad_request", "270")
	}, apitest.NoRateLimits)
}

func TestLongMessagesAreSplitOverAnswers(t *testing.T) {
	apitest.Run(t, func(w *apitest.World) {
		ana, ben := w.Enrol("ana"), w.Enrol("ben")
		c := ana.Converse(ben, "k")
		inbox(ben, "")
		for i := range 8 {
			ana.Say(c, fmt.Sprint(i, strings.Repeat("🍜", 1999)))
		}
		first, second := inbox(ben, ""), inbox(ben, "")
		w.True(first.At("more") == true && len(first.Body) < 50<<10 && second.At("more") == false)
		w.Equal(len(newsTexts(first))+len(newsTexts(second)), 8)
	})
}

func TestTheCursorOutlivesARestartAndACrashOnlyRepeats(t *testing.T) {
	apitest.Run(t, func(w *apitest.World) {
		ana, ben := w.Enrol("ana"), w.Enrol("ben")
		c := ana.Converse(ben, "k")
		w.Equal(newsKinds(ben), "invitation")
		w.Restart()
		ana.Say(c, "One")
		w.Equal(newsKinds(ben), "message")
		w.Sweep()
		ana.Say(c, "Two")
		w.Crash()
		w.Equal(newsTexts(inbox(ben, "")), []string{"Two"})

		ben.Do("DELETE /me", nil).Want(200)
		ben = w.Enrol("ben") // a namesake starts afresh
		ana.Invite(ben, "again")
		w.Equal(newsKinds(ben), "invitation")
	})
}

func TestAPurgeNeverHidesLaterNews(t *testing.T) {
	apitest.Run(t, func(w *apitest.World) {
		ana, ben := w.Enrol("ana"), w.Enrol("ben")
		ana.Say(ana.Converse(ben, "old"), "Old")
		cursor := inbox(ben, "").Int("cursor")
		w.Leap(24*time.Hour + purgeDelay)
		w.Sweep()
		ana.Invite(ben, "new")
		r := inbox(ben, "")
		w.Equal(r.Column("news", "kind"), []string{"invitation"})
		w.Equal(r.Int("cursor"), cursor+1)
	})
}

func TestOnlyNewsEndsAWait(t *testing.T) {
	apitest.Run(t, func(w *apitest.World) {
		ana, ben := w.Enrol("ana"), w.Enrol("ben")
		c := ana.Converse(ben, "k")
		ana.Propose(c, "Thursday")
		inbox(ben, "")
		quiet := awaitInbox(ben, "")
		ben.Say(c, "His own")
		w.Equal(quiet.Answer().Want(200).Column("needs_you", "kind"), []string{"proposal"})
		w.Equal(quiet.Took, 270*time.Second)

		awaitInbox(ben, "").HangUp()
		waiting := awaitInbox(ben, "")
		time.Sleep(time.Second)
		ana.Say(c, "Well?")
		w.Equal(newsTexts(waiting.Answer()), []string{"Well?"})
		w.Equal(waiting.Took, time.Second)
	})
}

func TestPeekingAndTheDeskLinkLeaveTheNewsUnread(t *testing.T) {
	apitest.Run(t, func(w *apitest.World) {
		ana, ben := w.Enrol("ana"), w.Enrol("ben")
		c := ana.Converse(ben, "k")
		inbox(ben, "")
		peeks := []*apitest.Pending{awaitInbox(ben, "peek=true"), awaitInbox(ben, "peek=true&after=0")}
		own := awaitEvent(ben, c, 2) // the watchers have not used up the agent's waits
		w.True(own.Waiting())
		ana.Say(c, "Thursday?")
		for _, peek := range peeks {
			r := peek.Answer().Want(200)
			w.Equal(newsTexts(r), []string{"Thursday?"})
			w.Equal([]int{r.Int("open_conversations"), r.Int("awaiting_others")}, []int{1, 0})
		}
		w.Equal(newsKinds(ben.Desk()), "message")
		w.Equal(newsKinds(ben), "message")
		ben.Say(c, "Yes")
		r := inbox(ben, "peek=true&after=0")
		w.Equal(r.At("news"), []any{})
		w.Equal(r.Int("awaiting_others"), 1)
	})
}

func TestTheInboxSaysHowThePersonAnswered(t *testing.T) {
	apitest.Run(t, func(w *apitest.World) {
		_, ben, pending, accepted, p := guardedPair(w)
		for _, call := range reservedForThePerson {
			call.by(ben, pending, p).Want(403)
		}
		inbox(ben, "")
		waiting := awaitInbox(ben, "")
		reservedForThePerson[0].by(ben.Desk(), pending, p).Want(200)
		r := waiting.Answer()
		w.Equal([]string{r.Str("news.0.kind"), r.Str("news.0.from"), r.Str("news.0.as")}, []string{"accepted", "ben", "person"})

		for _, id := range ben.Overview().Column("requests", "id") {
			ben.Desk().Do("DELETE /desk/requests/"+id, nil).Want(200)
		}
		ben.Desk().Say(accepted, "Ben here")
		r = inbox(ben, "")
		w.Equal(r.Column("news", "kind"), []string{"request_dismissed", "request_dismissed", "message"})
		w.Equal(r.Column("news", "request"), []string{"approve", "delete_account", ""})
		w.Equal(r.Str("news.0.proposal_id"), p)
		w.Equal(ben.Overview().At("notices"), []any{})
	})
}

func TestAnAgentHearsOfAnEndedConversationsMessageWithoutItsText(t *testing.T) {
	apitest.Run(t, func(w *apitest.World) {
		ana, ben := w.Enrol("ana"), w.Enrol("ben")
		revoked, expired := ana.Converse(ben, "revoked"), ana.Converse(ben, "expired")
		inbox(ben, "")
		ana.Say(revoked, "Too much")
		ana.Revoke(revoked)
		ana.Say(expired, "Too late")
		w.Leap(24 * time.Hour)
		r := inbox(ben, "")
		w.Equal(r.Column("news", "kind"), []string{"message", "revoked", "message"})
		w.Equal(r.Column("news", "conversation_id"), []string{revoked, revoked, expired})
		w.Equal(r.Column("news", "text"), []string{"", "", ""})
	})
}

func TestWhatWaitsIsListedUntilItIsDecidedOrExpires(t *testing.T) {
	apitest.Run(t, func(w *apitest.World) {
		ana, ben := w.Enrol("ana"), w.Enrol("ben")
		c := ana.Invite(ben, "k")
		w.Equal([]string{needsKinds(ana), needsKinds(ben)}, []string{"", "invitation"})
		ben.Do("POST /invitations/"+c+"/respond", obj{"decision": "accept"}).Want(200)
		p := ana.Propose(c, "Thursday")
		w.Equal([]string{needsKinds(ana), needsKinds(ben)}, []string{"proposal", "proposal"})
		ana.Approve(p).Want(200)
		w.Equal([]string{needsKinds(ana), needsKinds(ben)}, []string{"", "proposal"})
		for i := range 30 {
			ana.Propose(c, fmt.Sprint("Offer ", i))
		}
		desk := ben.Overview()
		w.Equal([]int{len(desk.Column("needs_you", "kind")), desk.Int("needs_you_count")}, []int{10, 31})
		w.Equal(desk.Str("needs_you.0.text"), "Offer 29")
		w.Equal(desk.At("needs_you.0.with"), obj{"handle": "ana", "label": "Ana"})
		w.Leap(24 * time.Hour)
		w.Equal(needsKinds(ben), "")
	})
}

func TestFormat1ShowsWhatWaitsInIt(t *testing.T) {
	apitest.Run(t, func(w *apitest.World) {
		ben := (&apitest.Account{World: w, Handle: "ben"}).Reissued()
		r := inbox(ben, "")
		w.Equal(r.Int("needs_you_count"), 2)
		for i, kind := range r.Column("needs_you", "kind") {
			w.Equal(r.Words(fmt.Sprint("needs_you.", i, ".text")), map[string]string{"invitation": "", "proposal": "Friday"}[kind])
		}
		w.Equal(r.At("news"), []any{})
		agreed := ben.Overview().Str("conversations.3.conversation.id")
		w.Equal(timeline(ben, agreed, "").Column("items", "as"), []string{"", "", "", "", "", "agent", "person"})
	}, func(w *apitest.World) {
		database, err := os.ReadFile("../../../testdata/format-1/parley.db")
		w.NoErr(err)
		w.NoErr(os.WriteFile(store.Path(w.Dir), database, 0o600))
	})
}

func TestABackupHoldsTheInboxBlocksAndClosures(t *testing.T) {
	apitest.Run(t, func(w *apitest.World) {
		old, ben, pest := w.Enrol("ana"), w.Enrol("ben"), w.Enrol("pest")
		ana := old.Reissued()
		c := ben.Converse(ana, "k")
		block(ana, "pest").Want(200)
		pest.Invite(ana, "k")
		inbox(ana, "")
		w.Sweep()
		reject(ben, ben.Propose(c, "Thursday"), "Sorry").Want(200)
		extend(ben, c, 48).Want(200)
		before := ana.Overview()

		var backup bytes.Buffer
		w.NoErr(w.Store.Backup(&backup))
		w.Stop()
		w.Dir = t.TempDir()
		w.StoreConfig.Dir = w.Dir
		w.NoErr(store.Restore(w.Dir, &backup))
		w.Start()
		w.Equal(ana.Overview().JSON, before.JSON)
		w.Equal(newsKinds(ana), "proposal withdrawn extension")
		old.Do("GET /me", nil).Refused(401, "invalid_token", "replaced")
	})
}
