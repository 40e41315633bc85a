package api

import (
	"regexp"
	"strings"
	"testing"
	"time"
)

// inviteForms are the fields that each hold the one invite.
var inviteForms = []string{"link", "code", "code_digits"}

func (w *world) tryJoin(invite string, fields ...obj) *reply {
	w.t.Helper()
	return w.do("POST /v1/join", "", merged(obj{"invite": invite}, fields))
}

func (w *world) peek(invite string, headers ...string) *reply {
	w.t.Helper()
	return w.do("POST /v1/invites/peek", "", obj{"invite": invite}, headers...)
}

func (w *world) inviteState(invite string) string {
	w.t.Helper()
	return w.peek(invite).want(200).str("state")
}

func (s *seat) reinvite() *reply {
	s.w.t.Helper()
	return s.do("POST /invites", nil).want(201)
}

func TestAnInviteComesWithWordsDigitsAndBothDeadlines(t *testing.T) {
	inWorld(t, func(w *world) {
		for _, r := range []*reply{w.open(obj{"code": true}).arrival, w.open().reinvite()} {
			w.True(regexp.MustCompile(`^([a-z]+-){3}\d\d$`).MatchString(r.str("code")))
			w.True(regexp.MustCompile(`^\d{4} \d{4} \d{4}$`).MatchString(r.str("code_digits")))
			w.Equal(r.str("code_expires_at"), stampIn(15*time.Minute))
			for _, phrase := range []string{r.str("code"), r.str("link"), "15 minutes", "30 quiet minutes", "24 hours"} {
				w.True(strings.Contains(r.str("tell_your_person"), phrase))
			}
		}
	})
}

func TestLinkWordsAndDigitsAreOneInviteUsedOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		for _, used := range inviteForms {
			a := w.open(obj{"code": true})
			for _, form := range inviteForms {
				w.Equal(w.inviteState(a.arrival.str(form)), "live") // and the look claims nothing
			}
			b := w.join(a.arrival.str(used))
			w.Equal(b.room, a.room)
			b.leave() // which frees no seat
			for _, form := range inviteForms {
				w.Equal(w.inviteState(a.arrival.str(form)), "used")
				w.tryJoin(a.arrival.str(form)).refused(409, "invite_used", "new invite")
			}
		}
	}, roomy)
}

func TestOfRacingJoinsExactlyOneWins(t *testing.T) {
	inWorld(t, func(w *world) {
		for range 5 {
			a := w.open(obj{"code": true})
			joins := stampede(18, func(i int) *reply { return w.tryJoin(a.arrival.str(inviteForms[i%3])) })
			w.Equal(outcomes(joins), map[string]int{"": 1, "invite_used": 17})
			w.Equal(a.read().happenings(), []string{"B joined"})
		}
	})
}

func TestACodeMatchesHoweverItIsTyped(t *testing.T) {
	inWorld(t, func(w *world) {
		r := w.open(obj{"code": true}).arrival
		words, digits := r.str("code"), r.str("code_digits")
		for _, typed := range []string{
			strings.ToUpper(words),
			strings.ReplaceAll(words, "-", " "),
			strings.ReplaceAll(words, "-", ""),
			strings.ReplaceAll(words, "-", " – "),
			strings.ReplaceAll(words, "-", ",\u00a0"),
			" “" + words + "”.\n",
			strings.ReplaceAll(digits, " ", ""),
			strings.ReplaceAll(digits, " ", "-"),
			strings.Join(strings.Split(digits, ""), " "),
		} {
			if state := w.inviteState(typed); state != "live" {
				w.t.Errorf("%q is %s", typed, state)
			}
		}
		for _, wrong := range []string{words[:len(words)-1], words + "1", digits[1:], "---"} {
			w.Equal(w.inviteState(wrong), "invalid")
			w.tryJoin(wrong).refused(404, "invite_invalid")
		}
	}, roomy)
}

func TestALinksSecretMatchesExactlyOnceTrimmed(t *testing.T) {
	inWorld(t, func(w *world) {
		a := w.open()
		link, secret := a.link(), fragment(a.link())
		for pasted, want := range map[string]string{
			link: "live", secret: "live", "#" + secret: "live", " " + link + "\n": "live",
			"<" + link + ">": "live", `"` + link + `".`: "live", "[join](" + link + ")": "live",

			strings.ToLower(link): "invalid", link[:len(link)-1]: "invalid", link + "A": "invalid",
			secret[:10] + "-" + secret[10:]: "invalid", testURL + "/j": "invalid",
			a.token: "invalid", a.arrival.str("watch"): "invalid", a.room: "invalid",
		} {
			if state := w.inviteState(pasted); state != want {
				w.t.Errorf("%q is %s, want %s", pasted, state, want)
			}
		}
	}, roomy)
}

func TestACodeLastsFifteenMinutesAndTheLinkAsLongAsTheRoom(t *testing.T) {
	for _, form := range []string{"code", "code_digits"} {
		inWorld(t, func(w *world) {
			prompt, late := w.open(obj{"code": true}), w.open(obj{"code": true})
			w.Equal(w.peek(late.arrival.str(form)).num("minutes_left"), 15)
			w.Equal(w.peek(late.link()).num("minutes_left"), 30)

			time.Sleep(15*time.Minute - time.Millisecond)
			w.Equal(w.peek(late.arrival.str(form)).num("minutes_left"), 1)
			w.join(prompt.arrival.str(form))

			time.Sleep(time.Millisecond)
			w.Equal(w.inviteState(late.arrival.str(form)), "invalid")
			w.tryJoin(late.arrival.str(form)).refused(404, "invite_invalid", "15 minutes")

			time.Sleep(15*time.Minute - time.Millisecond)
			w.join(late.link())
		})
	}
}

func TestTheInviteOfAnEndedRoomSaysWhatToDoInstead(t *testing.T) {
	inWorld(t, func(w *world) {
		closed, expired := w.open(obj{"code": true}), w.open(obj{"code": true, "idle_minutes": 5})
		time.Sleep(5 * time.Minute)
		closed.leave()
		for _, a := range []*seat{closed, expired} {
			for _, form := range inviteForms {
				w.Equal(w.inviteState(a.arrival.str(form)), "ended")
				w.tryJoin(a.arrival.str(form)).refused(410, "room_ended", "new room")
			}
		}
	})
}

func TestANewInviteReplacesTheOldInEveryForm(t *testing.T) {
	inWorld(t, func(w *world) {
		a := w.open(obj{"code": true})
		time.Sleep(10 * time.Minute)
		fresh := a.reinvite()
		w.Equal(fresh.at("removed_seat"), nil)
		w.Equal(fresh.str("code_expires_at"), stampIn(15*time.Minute))
		for _, form := range inviteForms {
			w.Equal(w.inviteState(a.arrival.str(form)), "invalid")
			w.tryJoin(a.arrival.str(form)).refused(404, "invite_invalid", "replaced")
			w.Equal(w.inviteState(fresh.str(form)), "live")
		}
	})
}

func TestANewInviteRemovesTheSeatAtOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		b.watcher().read()
		waits := []*parked{b.wait(), b.watcher().wait("after=1")}
		streams := []*roomFeed{b.listen(), b.watcher().listen()}

		fresh := a.reinvite()
		w.Equal(fresh.str("removed_seat"), "B")
		for _, waiting := range waits {
			w.True(!waiting.waiting())
			waiting.answer().refused(401, "invalid_seat")
		}
		for _, events := range streams {
			w.True(events.over())
		}
		b.refusedEverywhere(401, "invalid_seat")
		b.watcher().refusedEverywhere(401, "invalid_seat")
		w.Equal(a.read().str("next"), "wait")

		c := w.join(fresh.str("code"))
		w.Equal(c.arrival.str("you"), "C")
		w.Equal(c.arrival.column("members", "state"), []string{"present", "removed", "present"})
	})
}

func TestOnlyTheOpenerInvitesAndOnlyFiveTimes(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		b.do("POST /invites", nil).refused(403, "not_opener")
		for range 4 {
			a.reinvite()
		}
		c := w.join(a.reinvite().str("link"))
		a.do("POST /invites", nil).refused(409, "no_more_codes", "5")
		c.say("The refusal removed no one")
	})
}

func TestARetriedJoinGetsItsSeatWhileThatIsUnused(t *testing.T) {
	mine, other := obj{"id": "my-own-random-id"}, obj{"id": "someone-elses-random-id"}
	inWorld(t, func(w *world) {
		for _, form := range inviteForms {
			a := w.open(obj{"code": true})
			a.say("Said before the join")
			invite := a.arrival.str(form)
			lost := w.join(invite, mine)
			w.tryJoin(invite).refused(409, "invite_used")
			w.tryJoin(invite, other).refused(409, "invite_used")
			w.restart()

			b := w.join(invite, mine)
			w.Equal(b.token, lost.token)
			w.Equal(b.arrival.str("watch"), lost.arrival.str("watch"))
			w.Equal(b.arrival.texts(), []string{"Said before the join"})
			w.Equal(a.read().happenings(), []string{"B joined"})
			w.True(!w.onDisk("my-own-random-id"))
		}
	})
}

func TestAnyUseOfASeatEndsTheRetryOfItsJoin(t *testing.T) {
	mine := obj{"id": "my-own-random-id"}
	inWorld(t, func(w *world) {
		for _, use := range []func(b *seat){
			func(b *seat) { b.read() },
			func(b *seat) { b.say("Hello") },
			func(b *seat) { b.listen().hangUp() },
			func(b *seat) { b.leave() },
			func(b *seat) { b.watcher().read() },
		} {
			a := w.open()
			use(w.join(a.link(), mine))
			w.restart()
			w.tryJoin(a.link(), mine).refused(409, "invite_used")
		}
	})
}

func TestAJoinsIDOpensNothingElse(t *testing.T) {
	mine := obj{"id": "my-own-random-id"}
	inWorld(t, func(w *world) {
		a := w.open()
		w.tryJoin(a.link(), obj{"id": "only-15-letters"}).refused(400, "bad_request", "id", "16")
		b := w.join(a.link(), mine)
		w.True(w.join(w.open().link(), mine).token != b.token)

		fresh := a.reinvite()
		w.tryJoin(a.link(), mine).refused(404, "invite_invalid")
		w.Equal(w.join(fresh.str("link"), mine).arrival.str("you"), "C")
		b.refusedEverywhere(401, "invalid_seat")
	})
}

func TestRacingRetriesOfAJoinShareOneSeat(t *testing.T) {
	inWorld(t, func(w *world) {
		a := w.open(obj{"seats": 3})
		joins := stampede(12, func(int) *reply { return w.tryJoin(a.link(), obj{"id": "my-own-random-id"}) })
		for _, r := range joins {
			w.Equal(r.want(200).str("seat"), joins[0].str("seat"))
		}
		w.Equal(a.read().happenings(), []string{"B joined"})
	})
}
