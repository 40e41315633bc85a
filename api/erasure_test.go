package api

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// markedRoom has a mark in everything that a seat can put in a room, with
// messages both filed in its bucket and still in the journal.
func (w *world) markedRoom(mark string, idleMinutes int) (a *seat, marks []string) {
	next := func(what string) string {
		marks = append(marks, mark+"-"+what)
		return marks[len(marks)-1]
	}
	a = w.open(obj{"purpose": next("purpose"), "name": next("opener"), "idle_minutes": idleMinutes, "seats": 3})
	b := w.join(a.link(), obj{"name": next("guest")})
	c := w.seated(w.do("POST /v1/join", "", obj{"invite": a.link()}, "User-Agent", next("client")).want(200))
	a.say(next("filed"), obj{"data": obj{next("key"): next("value")}})
	b.say(strings.Repeat(next("large")+" ", 600))
	c.leave(obj{"summary": next("summary")})
	b.say(next("journaled"), obj{"data": next("late-data")})
	return a, marks
}

// awaitErasure lets the promised five seconds pass, less one for the ticker.
func (w *world) awaitErasure() { time.Sleep(4 * time.Second) }

// marksOnDisk lists those of the marks that the data folder holds.
func (w *world) marksOnDisk(marks []string) (found []string) {
	for _, mark := range marks {
		if w.onDisk(mark) {
			found = append(found, mark)
		}
	}
	return found
}

func TestAnEndedRoomIsErasedAndItsNeighboursStayWhole(t *testing.T) {
	for name, c := range map[string]struct {
		idleMinutes int
		busy        bool // for 20 hours, which outlasts the older neighbour
		end         func(w *world, a *seat)
	}{
		"closed":               {30, false, func(w *world, a *seat) { a.do("DELETE", nil).want(200) }},
		"stopped by a person":  {30, false, func(w *world, a *seat) { a.watcher().do("DELETE", nil).want(200) }},
		"closed after a crash": {30, false, func(w *world, a *seat) { w.crash(); a.do("DELETE", nil).want(200) }},
		"idle":                 {30, false, func(w *world, a *seat) { time.Sleep(30 * time.Minute); w.sweep() }},
		"idle while stopped":   {30, false, func(w *world, a *seat) { w.stop(); time.Sleep(time.Hour); w.start() }},
		"24 hours old":         {360, true, func(w *world, a *seat) { time.Sleep(4 * time.Hour); w.sweep() }},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				older, _ := w.markedRoom("older", 360)
				a, marks := w.markedRoom("doomed", c.idleMinutes)
				neighbours := map[string]*seat{"older": older}
				if c.busy {
					a.stayBusy()
					clear(neighbours)
				}
				neighbours["newer"], _ = w.markedRoom("newer", 360)
				w.Equal(w.marksOnDisk(marks), marks)

				c.end(w, a)
				w.awaitErasure()
				w.Equal(w.marksOnDisk(marks), nil)

				w.restart()
				for mark, neighbour := range neighbours {
					r := neighbour.read("history=true")
					w.Equal(r.words("purpose"), mark+"-purpose")
					w.Equal(r.texts(), []string{mark + "-filed", strings.Repeat(mark+"-large ", 600), mark + "-journaled"})
				}
			})
		})
	}
}

func TestTheOutcomeIsErasedAfterItsTenMinutes(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		a.leave(obj{"close": true, "summary": "Thursday at 19:00"})
		time.Sleep(10*time.Minute - time.Millisecond)
		w.sweep()
		w.Equal(b.read().words("outcome"), "Thursday at 19:00")
		w.True(w.onDisk("Thursday at 19:00"))
		time.Sleep(time.Millisecond)
		w.sweep()
		w.awaitErasure()
		w.True(!w.onDisk("Thursday at 19:00"))
		w.True(!w.onDisk(a.room))
	})
}

func TestOneSweepErasesEveryRoomThatIsDue(t *testing.T) {
	inWorld(t, func(w *world) {
		stampede(150, func(i int) *reply { return w.open().say(fmt.Sprint("doomed ", i)) })
		w.True(w.onDisk("doomed"))
		time.Sleep(30 * time.Minute)
		w.sweep()
		w.awaitErasure()
		w.True(!w.onDisk("doomed"))
	}, roomy)
}

func TestSendsThatRaceACloseLeaveNothingBehind(t *testing.T) {
	inWorld(t, func(w *world) {
		for range 5 {
			a, b := w.pair()
			b.say("doomed")
			replies := stampede(16, func(i int) *reply {
				if i == 8 {
					return a.do("DELETE", nil).want(200)
				}
				return b.do("POST /messages", obj{"text": "doomed"})
			})
			counts := outcomes(replies)
			w.Equal(counts[""]+counts["room_ended"], 16)
			w.awaitErasure()
			w.True(!w.onDisk("doomed"))
		}
	})
}

func TestARoomsSecretsAreStoredOnlyAsHashes(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair(obj{"code": true})
		secrets := []string{a.arrival.str("code"), strings.ReplaceAll(a.arrival.str("code"), "-", ""), strings.ReplaceAll(a.arrival.str("code_digits"), " ", "")}
		for _, secret := range []string{a.token, b.token, a.link(), a.watcher().token, b.watcher().token} {
			secrets = append(secrets, secret[len(secret)-26:])
		}
		w.Equal(w.marksOnDisk(append(secrets, a.room)), []string{a.room})
	})
}

func TestLogsHoldNoTextAndNoSecretOfARoom(t *testing.T) {
	inWorld(t, func(w *world) {
		a, _ := w.markedRoom("zebra", 30)
		a.do("POST /messages", obj{"text": "zebra " + a.token}).want(422)
		a.do("POST /messages", `{"text": zebra}`).want(400)
		w.do("GET /zebra/"+a.token+"?seat="+a.token, a.token, nil, "X-Forwarded-For", "zebra").want(404)
		w.tryJoin("zebra-maple-river-42").want(404)
		fresh := a.reinvite()
		receipt := a.leave(obj{"summary": "zebra", "report": obj{"details": "zebra"}}).str("receipt")
		w.restart()

		log := w.log.String()
		w.True(strings.Contains(log, receipt))
		for _, private := range []string{"zebra", a.token, a.watcher().token, fragment(a.link()), fresh.str("code"), fresh.str("code_digits")} {
			w.True(!strings.Contains(log, private))
		}
	})
}
