package api

import (
	"strings"
	"testing"
	"time"
)

var abuseReport = obj{"report": obj{"reason": "threats_or_harassment"}}

// roomEndings end a room in which A has spoken, and that has been idle so long.
var roomEndings = map[string]func(a, b *seat, idle time.Duration){
	"closed":  func(a, _ *seat, _ time.Duration) { a.do("DELETE", nil).want(200) },
	"frozen":  func(_, b *seat, _ time.Duration) { b.leave(abuseReport) },
	"expired": func(_, _ *seat, idle time.Duration) { time.Sleep(30*time.Minute - idle) },
}

func (s *seat) roomStatus() string {
	s.w.t.Helper()
	return s.read().str("status")
}

// endsIn checks that the room expires at that very moment.
func (s *seat) endsIn(d time.Duration) {
	s.w.Helper()
	s.w.Equal(s.read().num("closes_in_s"), int(d.Seconds()))
	time.Sleep(d - time.Millisecond)
	s.w.Equal(s.roomStatus(), "open")
	time.Sleep(time.Millisecond)
	s.w.Equal(s.roomStatus(), "expired")
}

func TestTheLastSeatToLeaveClosesTheRoomWithItsSummary(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		a.say("A last word")
		w.Equal(a.leave(obj{"summary": "Probably Thursday"}).json, obj{"left": true, "status": "open", "deleted": false})
		w.Equal(a.leave().str("status"), "open") // a retry is not the last seat leaving

		r := b.read()
		w.Equal(r.texts(), []string{"A last word"})
		w.Equal(r.happenings(), []string{"A left"})
		w.Equal(r.words("events.0.summary"), "Probably Thursday")

		w.Equal(b.leave(obj{"summary": "Thursday at 19:00"}).json, obj{"left": true, "status": "closed", "deleted": true})
		for _, s := range []*seat{a, b, a.watcher(), b.watcher()} {
			w.Equal(s.read().words("outcome"), "Thursday at 19:00")
		}
	})
}

func TestTheOpenerTheLastSeatAndThePeopleMayClose(t *testing.T) {
	inWorld(t, func(w *world) {
		for _, closer := range []func(a, b *seat) *seat{
			func(a, b *seat) *seat { return a },
			func(a, b *seat) *seat { a.leave(); return a },
			func(a, b *seat) *seat { a.leave(); return b },
			func(a, b *seat) *seat { return a.watcher() },
			func(a, b *seat) *seat { return b.watcher() },
		} {
			for route, body := range map[string]any{"DELETE": nil, "POST /leave": obj{"close": true}} {
				a, b := w.pair()
				a.say("Never read")
				w.Equal(closer(a, b).do(route, body).want(200).json, obj{"left": true, "status": "closed", "deleted": true})
				w.Equal(b.roomStatus(), "closed")
				w.Equal(b.read("history=true").texts(), []string{})
			}
		}
	})
}

func TestAnyOtherCloseIsRefusedAndChangesNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		a.read()
		b.do("DELETE", nil).refused(403, "not_opener")
		b.do("POST /leave", obj{"close": true, "summary": "Mine"}).refused(403, "not_opener", "Leave")
		w.Equal(a.read().happenings(), []string{})
		b.say("Still seated")

		b.leave()
		b.do("DELETE", nil).refused(403, "not_opener") // one seat remains, but not this one
		w.Equal(a.roomStatus(), "open")
	})
}

func TestASeatThatLeftSeesNothingNewButHowItEnded(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair(obj{"seats": 3})
		a.say("Before")
		b.leave()
		events := b.listen()
		w.join(a.link(), obj{"name": "Later guest"}).say("Later words")
		for _, r := range []*reply{b.read(), b.read("after=0"), b.read("history=true"), b.watcher().read("history=true")} {
			w.True(!strings.Contains(string(r.body), "Later"))
			w.Equal(r.str("next"), "stop")
		}
		w.Equal(events.texts(), []string{})
		b.do("POST /messages", obj{"text": "One more thing"}).refused(401, "invalid_seat", "left")

		a.leave(obj{"close": true, "summary": "Thursday"})
		w.Equal(b.read().words("outcome"), "Thursday")
		w.True(events.over())
	})
}

func TestMessagesJoinsAndInvitesResetTheIdleClock(t *testing.T) {
	inWorld(t, func(w *world) {
		for _, activity := range []func(a *seat){
			func(a *seat) { a.say("Hello"); w.restart() },
			func(a *seat) { w.join(a.link()) },
			func(a *seat) { a.reinvite() },
		} {
			a := w.open(obj{"idle_minutes": 5})
			time.Sleep(5*time.Minute - time.Millisecond)
			activity(a)
			time.Sleep(time.Minute)
			w.sweep() // past the first deadline
			a.endsIn(4 * time.Minute)
		}
	})
}

func TestNothingElseResetsTheIdleClock(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		a.say("Hello", obj{"id": "m1"})
		time.Sleep(10 * time.Minute)
		b.read()
		b.listen()
		a.watcher().read("history=true")
		w.peek(a.link())
		w.tryJoin(a.link()).want(409)
		a.say("Hello", obj{"id": "m1"})
		b.leave()
		w.restart()
		a.endsIn(20 * time.Minute)
	})
}

// stayBusy keeps a room of 360 idle minutes alive for 20 hours.
func (s *seat) stayBusy() {
	for range 4 {
		time.Sleep(5 * time.Hour)
		s.say("Still here")
	}
}

func TestABusyRoomEndsAfter24Hours(t *testing.T) {
	inWorld(t, func(w *world) {
		a := w.open(obj{"idle_minutes": 360})
		a.stayBusy()
		a.endsIn(4 * time.Hour)
	})
}

func TestAWaitReturnsTheMomentItsRoomExpires(t *testing.T) {
	inWorld(t, func(w *world) {
		a := w.open()
		time.Sleep(30*time.Minute - 7*time.Second)
		waiting := a.wait()
		w.Equal(waiting.answer().str("status"), "expired")
		w.Equal(waiting.took, 7*time.Second)
	})
}

func TestAnEndedRoomCanBeReadForTenMinutes(t *testing.T) {
	for _, status := range []string{"closed", "expired"} {
		for _, swept := range []bool{false, true} {
			inWorld(t, func(w *world) {
				a, b := w.pair()
				a.say("Hello", obj{"id": "m1"})
				roomEndings[status](a, b, 0)
				pass := func(d time.Duration) {
					if time.Sleep(d); swept {
						w.sweep()
					}
				}

				pass(10*time.Minute - time.Millisecond)
				for _, s := range []*seat{a, b, b.watcher()} {
					waiting := s.wait()
					w.True(!waiting.waiting())
					r := waiting.answer().want(200)
					w.Equal([]string{r.str("status"), r.str("next")}, []string{status, "stop"})
					w.Equal(r.texts(), []string{})
					for route, body := range roomWrites {
						s.do(route, body).refused(410, "room_ended", "new room")
					}
				}
				a.do("POST /messages", obj{"text": "Hello", "id": "m1"}).refused(410, "room_ended")
				a.do("POST /leave", abuseReport).refused(410, "room_ended")

				pass(time.Millisecond)
				for _, s := range []*seat{a, b, b.watcher()} {
					s.refusedEverywhere(410, "room_ended")
				}
			})
		}
	}
}

func TestAReportFreezesTheRoomAndHidesItsContent(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair(obj{"purpose": "zebra purpose", "name": "zebra name"})
		a.say("zebra threat")
		a.read()
		waiting := a.wait()
		r := b.leave(abuseReport)
		w.Equal([]any{r.at("status"), r.at("deleted")}, []any{"frozen", false})
		w.True(r.str("receipt") != "")
		w.True(!waiting.waiting())

		for _, s := range []*seat{a, b, a.watcher(), b.watcher()} {
			r := s.read("history=true")
			w.Equal([]string{r.str("status"), r.str("next")}, []string{"frozen", "stop"})
			w.True(!strings.Contains(string(r.body), "zebra"))
			s.do("POST /leave", abuseReport).refused(409, "already_reported")
		}
		a.do("POST /messages", obj{"text": "Sorry"}).refused(410, "room_ended", "frozen")
		a.do("POST /invites", nil).refused(410, "room_ended", "frozen")
		w.tryJoin(a.link()).refused(410, "room_ended")
	})
}

func TestAFrozenRoomIgnoresClosingAndItsDeadlinesForSevenDays(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		a.say("The evidence")
		b.leave(obj{"report": obj{"details": "The complaint"}})
		for _, r := range []*reply{a.do("DELETE", nil), a.watcher().do("DELETE", nil), a.leave(obj{"close": true}), a.leave(), b.leave()} {
			w.Equal([]any{r.at("status"), r.at("deleted"), r.at("receipt")}, []any{"frozen", false, nil})
		}

		time.Sleep(7*24*time.Hour - time.Millisecond)
		w.restart()
		w.Equal(a.roomStatus(), "frozen")
		w.True(w.onDisk("The evidence") && w.onDisk("The complaint"))

		time.Sleep(time.Millisecond)
		a.refusedEverywhere(410, "room_ended")
		w.sweep()
		w.awaitErasure()
		w.True(!w.onDisk("The evidence") && !w.onDisk("The complaint"))
	})
}

func TestAReportBeatsCloseAndDetailsAloneMeanOther(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		b.say("The evidence")
		r := a.leave(obj{"close": true, "report": obj{"details": "The complaint"}})
		w.Equal(r.str("status"), "frozen")
		w.True(w.onDisk("The evidence"))
		w.True(strings.Contains(w.log.String(), r.str("receipt")+" reason=other"))
	})
}

func TestAReportNeedsAnotherSeatsMessage(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		a.say("Only my own words")
		a.do("POST /leave", abuseReport).refused(409, "nothing_to_report")
		a.do("POST /leave", merged(obj{"close": true}, []obj{abuseReport})).refused(409, "nothing_to_report")
		a.say("The refusal changed nothing")

		a.leave() // the accused cannot slip away
		w.Equal(b.watcher().leave(abuseReport).str("status"), "frozen")
	})
}

func TestCloseHeedsASummaryAndAReport(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		a.do("DELETE", obj{"summary": "Thursday"}).want(200)
		ended := b.read()
		w.Equal(ended.words("outcome"), "Thursday")
		w.Equal(ended.num("cursor"), b.arrival.num("cursor"))

		a, b = w.pair()
		b.say("a threat")
		w.Equal(a.do("DELETE", obj{"report": obj{"reason": "illegal"}}).want(200).str("status"), "frozen")
	})
}
