package api

import (
	"fmt"
	"strings"
	"testing"
)

func (w *world) trio() (a, b, c *seat) {
	w.t.Helper()
	a, b = w.pair(obj{"seats": 3})
	return a, b, w.join(a.link())
}

func TestTheLinkAdmitsUntilTheRoomIsFull(t *testing.T) {
	inWorld(t, func(w *world) {
		a := w.open(obj{"seats": 8})
		for _, letter := range "BCDEFGH" {
			w.Equal(w.inviteState(a.link()), "live")
			w.Equal(w.join(a.link()).arrival.str("you"), string(letter))
		}
		w.Equal(w.inviteState(a.link()), "used")
		w.tryJoin(a.link()).refused(409, "room_full", "8")
		for _, seats := range []int{1, 9} {
			w.do("POST /v1/rooms", "", obj{"purpose": "Plan", "seats": seats}).refused(400, "bad_request", "seats", "2", "8")
		}
	})
}

func TestRacingJoinsFillTheSeatsAndNoMore(t *testing.T) {
	inWorld(t, func(w *world) {
		a := w.open(obj{"seats": 4})
		w.Equal(outcomes(stampede(16, func(int) *reply { return w.tryJoin(a.link()) })), map[string]int{"": 3, "room_full": 13})
		w.Equal(a.read().happenings(), []string{"B joined", "C joined", "D joined"})
	})
}

func TestACodeWorksOnceHoweverManySeatsAreFree(t *testing.T) {
	inWorld(t, func(w *world) {
		a, _ := w.pair(obj{"seats": 5, "code": true})
		w.join(a.arrival.str("code"))
		for _, form := range []string{"code", "code_digits"} {
			w.Equal(w.inviteState(a.arrival.str(form)), "used")
			w.tryJoin(a.arrival.str(form)).refused(409, "invite_used", "link")
		}
		w.join(a.link())
	})
}

func TestANewInviteRemovesEveryGuestAndFreesTheirSeats(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b, c := w.trio()
		fresh := a.reinvite()
		w.Equal(fresh.at("removed_seats"), []any{"B", "C"})
		b.refusedEverywhere(401, "invalid_seat")
		c.refusedEverywhere(401, "invalid_seat")
		d, e := w.join(fresh.str("link")), w.join(fresh.str("link"))
		w.Equal(turnsOf(a, d, e), "wait wait send")
		w.tryJoin(fresh.str("link")).refused(409, "room_full")
	})
}

func TestAMessageReachesEveryOtherSeat(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b, c := w.trio()
		turnsOf(a, b)
		waits := []*parked{a.wait(), b.wait()}
		c.say("Hello both")
		for _, waiting := range waits {
			w.True(!waiting.waiting())
			w.Equal(waiting.answer().texts(), []string{"Hello both"})
		}
		w.Equal(b.read().column("peers", "seat"), []string{"A", "C"})
	})
}

func TestThreeSeatsTakeTurnsOneAtATime(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b, c := w.trio()
		seats := []*seat{a, b, c}
		for round := range 3 {
			for i, want := range []string{"wait wait send", "wait send wait", "send wait wait"} {
				w.Equal(turnsOf(a, b, c), want)
				seats[2-i].say(fmt.Sprint("Round ", round))
			}
		}
		a.say("Out of turn")
		b.say("Me too")
		w.Equal(turnsOf(a, b, c), "wait wait send")
	})
}

func TestThreeSeatsStopOnlyWhenAllAreDoneOrGone(t *testing.T) {
	done := obj{"done": true}
	inWorld(t, func(w *world) {
		a, b, c := w.trio()
		c.say("Count me in", done)
		b.say("Thursday?")
		a.say("Friday?")
		w.Equal(turnsOf(a, b, c), "wait send wait") // the two who are not done go on
		b.say("Fine", done)
		w.Equal(turnsOf(a, b, c), "send wait wait")
		a.say("Friday, then", done)
		w.Equal(turnsOf(a, b, c), "stop stop stop")

		a, b, c = w.trio()
		a.say("Thursday?")
		c.leave() // when it had the turn
		w.Equal(turnsOf(a, b, c), "wait send stop")
		b.do("DELETE", nil).refused(403, "not_opener")
		b.say("Bye")
		b.leave()
		w.Equal(turnsOf(a), "stop")
	})
}

func TestASeatLeftAloneWaitsWhileTheLinkStillAdmits(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair(obj{"seats": 3})
		w.Equal(turnsOf(a, b), "wait send")
		b.say("Bye")
		b.leave()
		w.Equal(turnsOf(a), "wait")
		w.Equal(strings.Count(turnsOf(a, w.join(a.link())), "send"), 1)
	})
}

func TestThreeSeatsAreStoppedOnlyWhenAllRepeatThemselves(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b, c := w.trio()
		for range 3 {
			a.say("Thanks")
			b.say("Thanks")
		}
		w.Equal(turnsOf(a, b, c), "wait wait send")
		for range 3 {
			c.say("Thanks")
		}
		w.Equal(turnsOf(a, b, c), "stop stop stop")
	})
}
