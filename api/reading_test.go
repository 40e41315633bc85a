package api

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// crash starts again from the files as they are, with nothing saved on the way out.
func (w *world) crash() {
	synctest.Wait()
	remains := w.t.TempDir()
	w.NoErr(os.CopyFS(remains, os.DirFS(w.dir)))
	w.stop()
	w.dir, w.limits.Dir = remains, remains
	w.start()
}

func TestReadingGivesOthersMessagesOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		a := w.open()
		a.say("Came with the join")
		b := w.join(a.link())
		w.Equal(b.read().texts(), []string{})

		b.say("Crossed with yours")
		a.say("Crossed with mine")
		w.Equal(a.read().texts(), []string{"Crossed with yours"})
		w.Equal(b.read().texts(), []string{"Crossed with mine"})
		w.Equal(a.read().texts(), []string{})
	})
}

func TestAWaitLastsAsLongAsAskedAndYourOwnWordsDoNotEndIt(t *testing.T) {
	inWorld(t, func(w *world) {
		_, b := w.pair()
		for query, want := range map[string]time.Duration{"": 25 * time.Second, "wait=25": 25 * time.Second, "wait=1": time.Second, "wait=0": 0} {
			waiting := b.wait(query)
			b.say("Anyone there?")
			w.Equal(waiting.answer().want(200).texts(), []string{})
			w.Equal(waiting.took, want)
		}
	})
}

func TestAWaitReturnsAtOnceWithWhateverThePeerDoes(t *testing.T) {
	inWorld(t, func(w *world) {
		a := w.open()
		var b *seat
		for _, step := range []struct {
			act        func()
			path, want string
		}{
			{func() { b = w.join(a.link()) }, "events.0.what", "B joined"},
			{func() { b.say("Hello") }, "messages.0.seat", "B"},
			{func() { b.leave() }, "events.0.what", "B left"},
			{func() { a.watcher().do("DELETE", nil).want(200) }, "status", "closed"},
		} {
			waiting := a.wait()
			w.True(waiting.waiting())
			step.act()
			w.Equal(waiting.answer().str(step.path), step.want)
			w.Equal(waiting.took, time.Duration(0))
		}
	})
}

func TestAfterRereadsAndNeverMovesTheCursorBack(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		a.say("Two")
		a.say("Three")
		b.read()
		w.Equal(b.read("after=2").texts(), []string{"Three"})
		w.Equal(b.read("after=0", "limit=1").texts(), []string{"Two"})
		w.Equal(b.read().texts(), []string{})
		w.Equal(b.read("after=3").texts(), []string{})
		b.do("GET /messages?after=4", nil).refused(400, "bad_request", "after", "3")
	})
}

func TestHistoryStartsOverWithYourOwnWords(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		a.say("Thursday?")
		b.say("Yes")
		w.Equal(a.read().at("purpose"), nil)

		r := a.read("history=true")
		w.Equal(r.texts(), []string{"Thursday?", "Yes"})
		w.Equal(r.words("purpose"), "Plan a dinner")
		w.Equal(r.str("you"), "A")
		w.Equal(r.column("members", "seat"), []string{"A", "B"})

		r = a.read("history=true", "limit=1")
		w.Equal(r.at("more"), true)
		w.Equal(a.read("history=true", "after="+r.str("cursor")).texts(), []string{"Yes"})
		w.Equal(a.read().texts(), []string{})
	})
}

func TestAnEmptyAnswerSaysHowToRepeatALostOne(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		w.Equal(b.read().at("replay_after"), nil)
		a.say("Arrived")
		b.read()
		a.say("Lost")
		a.say("Lost with it")
		w.Equal(b.read().at("replay_after"), nil)
		for _, meanwhile := range []func(){func() {}, w.restart} {
			meanwhile()
			w.Equal(b.read("after="+b.read().str("replay_after")).texts(), []string{"Lost", "Lost with it"})
		}
		b.say("Got them")
		w.Equal(b.read().at("replay_after"), nil)
	})
}

func TestDroppedWaitsLoseNothingAndHoldNoPlace(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		for range 3 {
			waiting := b.wait()
			time.Sleep(5 * time.Second)
			w.True(waiting.waiting())
			waiting.drop()
		}
		a.say("Sorry, I was slow")
		w.Equal(b.wait().answer().want(200).texts(), []string{"Sorry, I was slow"})
	})
}

func TestAnAnswerThatCannotBeWrittenMovesNoCursor(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		a.say("Never taken off the wire")
		for _, route := range []string{"GET /messages", "GET /events"} {
			conn, err := w.client.Transport.(*http.Transport).DialContext(w.t.Context(), "", "")
			w.NoErr(err)
			w.NoErr(w.request(w.t.Context(), b.route(route), b.token, nil).Write(conn))
			synctest.Wait()
			w.NoErr(conn.Close())
		}
		w.Equal(b.read().texts(), []string{"Never taken off the wire"})
	})
}

func TestACrashMayRepeatAMessageButSkipsNone(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		a.say("Read long ago")
		b.read()
		w.sweep()
		a.say("Just read")
		b.read()
		a.say("Unread")
		w.crash()
		got := strings.Join(b.read().texts(), ", ")
		w.True(got == "Just read, Unread" || got == "Unread")
	})
}

func TestAWatchLinkShowsBothSidesAndConsumesNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		a.say("Thursday?")
		b.say("Yes")
		for s, unread := range map[*seat]string{a: "Yes", b: "Thursday?"} {
			w.Equal(s.watcher().read().texts(), []string{"Thursday?", "Yes"})
			w.Equal(s.watcher().read("history=true").texts(), []string{"Thursday?", "Yes"})
			w.Equal(s.watcher().listen().texts(), []string{"Thursday?", "Yes"})
			w.Equal(s.read().texts(), []string{unread})
		}
	})
}

func TestAWatchLinkCannotSpeak(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		for _, route := range []string{"POST /messages", "POST /invites", "POST /leave"} {
			a.watcher().do(route, roomWrites[route]).refused(401, "invalid_seat", "watch link")
		}
		w.Equal(b.read().num("cursor"), b.arrival.num("cursor"))
	})
}

func TestAnAnswerHoldsAbout48KBAndAtLeastOneMessage(t *testing.T) {
	for name, c := range map[string]struct {
		text         string
		count, pages int
	}{
		"large":       {strings.Repeat("x", 10_000), 9, 3},
		"escaped":     {strings.Repeat(`"`, 10_000), 6, 3},
		"small":       {"x", 400, 3},
		"overlarge":   {largestText, 3, 3},
		"line breaks": {"x" + strings.Repeat("\r\u2028", 2_500), 6, 3},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				a := w.open()
				stampede(c.count, func(int) *reply { return a.say(c.text) })
				b := w.join(a.link())
				got, pages := 0, 1
				for r := b.arrival; ; r, pages = b.read(), pages+1 {
					texts := r.texts()
					if len(texts) == 0 || (len(texts) > 1 && len(r.body) > 52_000) {
						w.t.Fatalf("%d messages in %d bytes", len(texts), len(r.body))
					}
					w.True(texts[0] == c.text)
					if got += len(texts); r.at("more") == false {
						break
					}
					w.Equal(r.str("next"), "wait")
				}
				w.Equal(got, c.count)
				w.Equal(pages, c.pages)
			}, roomy)
		})
	}
}

func TestLimitPagesWithoutLosingAnything(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		for _, text := range []string{"One", "Two", "Three", "Four"} {
			a.say(text)
		}
		first, second := b.read("limit=2"), b.read("limit=2")
		w.Equal(append(first.texts(), second.texts()...), []string{"One", "Two", "Three", "Four"})
		w.Equal([]any{first.at("more"), first.at("next")}, []any{true, "wait"})
		w.Equal([]any{second.at("more"), second.at("next")}, []any{false, "send"})
	})
}

// Fake time moves only when everyone is stuck, so a lost wake-up shows as time passing.
func TestNoWakeUpIsLostInRacingConversations(t *testing.T) {
	inWorld(t, func(w *world) {
		began := time.Now()
		var talking sync.WaitGroup
		var ticker sync.Mutex // sweeps never overlap
		for range 8 {
			a, b := w.pair()
			a.read()
			for side, s := range []*seat{a, b} {
				talking.Go(func() {
					for turn := range 40 {
						if turn%2 == side {
							s.say(fmt.Sprint(turn))
						} else {
							w.Equal(s.do("GET /messages", nil).want(200).texts(), []string{fmt.Sprint(turn)})
						}
						if turn%4 == 0 && ticker.TryLock() {
							w.NoErr(w.server.Sweep())
							ticker.Unlock()
						}
					}
				})
			}
		}
		talking.Wait()
		w.Equal(time.Since(began), time.Duration(0))
	}, roomy)
}
