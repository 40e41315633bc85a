package api

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// turnsOf has each seat read, and lists what they are told to do.
func turnsOf(seats ...*seat) string {
	return strings.Join(each(seats, func(s *seat) string { return s.read().str("next") }), " ")
}

func TestNextTellsTwoSeatsWhatToDo(t *testing.T) {
	done := obj{"done": true}
	inWorld(t, func(w *world) {
		for name, c := range map[string]struct {
			story func(a, b *seat)
			want  string
		}{
			"nothing is said":       {func(a, b *seat) {}, "wait send"},
			"A spoke":               {func(a, b *seat) { a.say("Hi") }, "wait send"},
			"B spoke":               {func(a, b *seat) { a.say("Hi"); b.say("Hello") }, "send wait"},
			"B spoke twice":         {func(a, b *seat) { b.say("Hi"); b.say("Hello") }, "send wait"},
			"one is done":           {func(a, b *seat) { a.say("Bye", done) }, "wait send"},
			"the done one is asked": {func(a, b *seat) { a.say("Bye", done); b.say("When?") }, "send wait"},
			"both are done":         {func(a, b *seat) { a.say("Bye", done); b.say("Thanks", done) }, "stop stop"},
			"one goes on":           {func(a, b *seat) { a.say("Bye", done); b.say("Thanks", done); a.say("Wait") }, "wait send"},
			"B left":                {func(a, b *seat) { b.say("Bye"); b.leave() }, "stop stop"},
			"A left":                {func(a, b *seat) { a.leave() }, "stop stop"},
			"the room is closed":    {func(a, b *seat) { b.say("Hi"); a.leave(obj{"close": true}) }, "stop stop"},
		} {
			a, b := w.pair()
			c.story(a, b)
			if got := turnsOf(a, b); got != c.want {
				w.t.Errorf("when %s: got %s, want %s", name, got, c.want)
			}
		}
	})
}

func TestASeatAloneWithALiveInviteWaits(t *testing.T) {
	inWorld(t, func(w *world) {
		a := w.open()
		w.Equal(turnsOf(a), "wait")
		a.say("That is all from me", obj{"done": true})
		w.Equal(turnsOf(a), "wait")

		b := w.join(a.link())
		w.Equal(b.arrival.str("next"), "send")
		b.say("Wrong room, sorry")
		b.leave()
		w.Equal(turnsOf(a), "stop")
		a.reinvite()
		w.Equal(turnsOf(a), "wait")
	})
}

func TestMoreIsReadBeforeStopping(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		b.say("One")
		b.say("Two")
		b.leave()
		w.Equal(a.read("limit=1").str("next"), "wait")
		w.Equal(a.read("limit=1").str("next"), "stop")
	})
}

func TestTheSecondEmptyWaitInARowIsForThePerson(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		advised := func(query ...string) bool { return b.wait(query...).answer().want(200).at("for_your_person") != nil }
		for _, interruption := range []func(){
			func() {},
			func() { a.say("News"); w.True(!advised()) },
			func() { b.say("Are you there?") },
		} {
			interruption()
			w.True(!advised())
			w.True(!advised("wait=0")) // a plain read is no wait
			w.True(advised("wait=1"))
			w.True(advised())
		}
	})
}

func TestSeatsThatAllRepeatThemselvesAreStopped(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		for range 3 {
			w.Equal(turnsOf(a, b), "wait send")
			b.say("Thank you")
			w.Equal(turnsOf(a, b), "send wait")
			a.say("No, thank you")
		}
		w.restart()
		for _, s := range []*seat{a, b} {
			r := s.read()
			w.Equal(r.str("next"), "stop")
			w.True(strings.Contains(r.str("for_your_person"), "repeating"))
		}
		b.say("Something new")
		w.Equal(turnsOf(a, b), "send wait")
	})
}

func TestWorkThatMovesOnIsNotRepetition(t *testing.T) {
	inWorld(t, func(w *world) {
		for _, nth := range []func(i int) obj{
			func(i int) obj { return obj{"text": fmt.Sprint("Part ", i)} },
			func(i int) obj { return obj{"text": "Next part", "data": i} },
			func(i int) obj { return obj{"text": fmt.Sprint("Part ", i%2)} },
			func(int) obj { return obj{"text": "Only retried", "id": "m1"} },
		} {
			a, b := w.pair()
			for i := range 6 {
				a.do("POST /messages", nth(i)).want(201)
				b.say("OK")
			}
			w.Equal(turnsOf(a, b), "send wait")
		}
	})
}

func TestPeersShowWhoListensHasReadAndIsDone(t *testing.T) {
	inWorld(t, func(w *world) {
		a := w.open()
		w.Equal(a.read().at("peers"), []any{})
		b := w.join(a.link())
		shows := func(want string) {
			w.Helper()
			r := a.read()
			w.Equal(r.column("peers", "seat"), []string{"B"})
			w.Equal(fmt.Sprintf("listening=%s read_to=%s done=%s", r.str("peers.0.listening"), r.str("peers.0.read_to"), r.str("peers.0.done")), want)
		}
		a.say("Two")
		b.watcher().listen() // a person's look is not the agent's
		shows("listening=false read_to=1 done=false")
		b.read()
		waiting := b.wait()
		shows("listening=true read_to=2 done=false")
		waiting.drop()
		shows("listening=false read_to=2 done=false")
		events := b.listen()
		shows("listening=true read_to=2 done=false")
		events.hangUp()
		b.say("Three", obj{"done": true})
		shows("listening=false read_to=2 done=true")

		w.Equal(a.watcher().read().column("peers", "seat"), []string{"A", "B"})
		b.leave()
		w.Equal(a.read().at("peers"), []any{})
	})
}

func TestPresenceWakesNoOne(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		a.say("Hello")
		a.read()
		waiting, events := a.wait(), a.listen()
		events.take()
		b.read()
		b.wait().drop()
		b.listen()
		w.sweep()
		w.Equal(len(events.take()), 0)
		w.Equal(waiting.answer().at("peers.0.listening"), true)
		w.Equal(waiting.took, 25*time.Second)
	})
}

func TestTheLastToSayDoneIsToldToStopWithoutWaiting(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		b.say("Thursday", obj{"done": true})
		a.read()
		a.say("Agreed", obj{"done": true})
		prompt := a.wait()
		w.Equal(prompt.answer().str("next"), "stop")
		w.Equal(prompt.took, time.Duration(0))

		again := a.wait() // only once, or a client that ignores next would spin
		w.Equal(again.answer().str("next"), "stop")
		w.Equal(again.took, 25*time.Second)
		w.True(strings.Contains(a.wait().answer().str("for_your_person"), "is over"))
	})
}
