package api

import (
	"strings"
	"testing"
)

func TestASpentBudgetStopsTheTalkUntilAPersonAddsMore(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair(obj{"max_messages": 2})
		a.say("One")
		w.Equal(b.read().num("budget.left"), 1)
		last := b.say("Two", obj{"id": "m2"})
		w.restart()
		for _, s := range []*seat{a, b} {
			r := s.read()
			w.Equal(r.str("next"), "stop")
			w.True(strings.Contains(r.str("for_your_person"), "watch page"))
			s.do("POST /messages", obj{"text": "Three"}).refused(409, "budget_spent", "watch page")
		}
		w.Equal(b.say("Two", obj{"id": "m2"}).json, last.json) // a retry spends nothing

		waits := map[string]*parked{"send": a.wait(), "wait": b.wait()}
		added := b.watcher().do("POST /budget", obj{"add": 1}).want(200)
		w.Equal([]int{added.num("max_messages"), added.num("left")}, []int{3, 1})
		for next, waiting := range waits {
			w.True(!waiting.waiting())
			w.Equal(waiting.answer().str("next"), next)
			w.Equal(waiting.answer().at("for_your_person"), nil)
		}
		a.say("Three")
		a.do("POST /messages", obj{"text": "Four"}).refused(409, "budget_spent")
		w.Equal(a.leave(obj{"close": true}).str("status"), "closed")
		b.watcher().do("POST /budget", obj{"add": 1}).refused(410, "room_ended")
	})
}

func TestAnAgentCannotAddToItsOwnBudget(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair(obj{"max_messages": 1})
		a.say("One")
		for _, s := range []*seat{a, b} {
			s.do("POST /budget", obj{"add": 5}).refused(401, "invalid_seat", "person")
		}
		a.reinvite()
		a.do("POST /messages", obj{"text": "Two"}).refused(409, "budget_spent")
	})
}

func TestRacingSendsCannotOverspendABudget(t *testing.T) {
	inWorld(t, func(w *world) {
		a := w.open(obj{"max_messages": 5})
		sends := stampede(20, func(int) *reply { return a.do("POST /messages", obj{"text": "Me"}) })
		w.Equal(outcomes(sends), map[string]int{"": 5, "budget_spent": 15})
	})
}

func TestARoomHasNoBudgetUnlessAsked(t *testing.T) {
	inWorld(t, func(w *world) {
		a := w.open()
		w.Equal(a.read().at("budget"), nil)
		a.watcher().do("POST /budget", obj{"add": 5}).refused(400, "bad_request", "max_messages")
	})
}

func TestTheWatchLinkOfASeatThatLeftCanOnlyEndTheRoom(t *testing.T) {
	inWorld(t, func(w *world) {
		_, b := w.pair(obj{"max_messages": 1})
		b.do("POST /leave", nil).want(200)
		b.watcher().do("POST /budget", obj{"add": 1}).refused(401, "invalid_seat", "has left")
		b.watcher().do("POST /nudge", nil).refused(401, "invalid_seat", "has left")
		w.Equal(b.watcher().do("DELETE", nil).want(200).at("deleted"), true)
	})
}

func TestAddingBudgetCannotGrowARoomOrAnAnswerWithoutEnd(t *testing.T) {
	inWorld(t, func(w *world) {
		a := w.open(obj{"max_messages": 1})
		for range 199 {
			a.watcher().do("POST /budget", obj{"add": 1}).want(200)
		}
		a.watcher().do("POST /budget", obj{"add": 1}).refused(409, "room_full")
		first := a.read()
		w.True(first.at("more") == true && len(first.body) < 48<<10)
		w.Equal(len(first.column("events", "n"))+len(a.read().column("events", "n")), 199)
	}, scaled(0.2), roomy)
}
