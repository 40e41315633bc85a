package api

import (
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"
)

// stampede makes n requests at the same moment.
func stampede(n int, request func(i int) *reply) []*reply {
	replies, start := make([]*reply, n), make(chan struct{})
	var running sync.WaitGroup
	for i := range n {
		running.Go(func() {
			<-start
			replies[i] = request(i)
		})
	}
	close(start)
	running.Wait()
	return replies
}

// outcomes counts replies by their error code, which is "" for a success.
func outcomes(replies []*reply) map[string]int {
	counts := map[string]int{}
	for _, r := range replies {
		counts[r.str("error.code")]++
	}
	return counts
}

// stampIn is the wire's form of a time that far from now.
func stampIn(d time.Duration) string { return time.Now().Add(d).UTC().Format(time.RFC3339) }

func (s *seat) leave(fields ...obj) *reply {
	s.w.t.Helper()
	return s.do("POST /leave", merged(obj{}, fields)).want(200)
}

func (r *reply) happenings() []string { return r.column("events", "what") }

// roomWrites is every way to change a room, each with a valid body.
var roomWrites = map[string]any{
	"POST /messages": obj{"text": "Hello?"},
	"POST /invites":  nil,
	"POST /leave":    obj{},
	"DELETE":         nil,
}

// refusedEverywhere checks that nothing in the room answers the seat.
func (s *seat) refusedEverywhere(status int, code string) {
	s.w.t.Helper()
	s.do("GET /messages?wait=0", nil).refused(status, code)
	s.do("GET /events", nil).refused(status, code)
	for route, body := range roomWrites {
		s.do(route, body).refused(status, code)
	}
}

func TestTwoAgentsTalkAndTheTextIsErased(t *testing.T) {
	inWorld(t, func(w *world) {
		a := w.open(obj{"code": true})
		b := w.join(a.arrival.str("code"))
		w.Equal(a.read().column("events", "what"), []string{"B joined"})

		waiting := a.wait()
		w.True(waiting.waiting())
		time.Sleep(3 * time.Second)
		b.say("Thursday suits us")
		w.Equal(waiting.answer().texts(), []string{"Thursday suits us"})
		w.Equal(waiting.took, 3*time.Second)

		w.True(w.onDisk("Thursday suits us"))
		w.Equal(a.do("DELETE", nil).want(200).at("deleted"), true)
		w.True(!w.onDisk("Thursday suits us"))
		b.do("POST /messages", obj{"text": "Hello?"}).refused(410, "room_ended")
	})
}

func TestOpeningGivesASeatALinkAndAWatchLink(t *testing.T) {
	inWorld(t, func(w *world) {
		r := w.open().arrival
		for field, shape := range map[string]string{
			"room":  `rm_[\w-]{16}`,
			"seat":  `st_\w{26,}`,
			"link":  testURL + `/j#\w{26,}`,
			"watch": testURL + `/w#[\w-]{26,}`,
		} {
			w.True(regexp.MustCompile("^" + shape + "$").MatchString(r.str(field)))
		}
		w.Equal(r.str("expires_at"), stampIn(24*time.Hour))
		w.Equal(r.num("idle_minutes"), 30)
		w.Equal(r.at("code"), nil) // over REST, only when asked for

		forwarded := r.str("tell_your_person")
		w.True(strings.Contains(forwarded, r.str("link")))
		w.True(!strings.Contains(forwarded, r.str("seat")))
		w.True(!strings.Contains(forwarded, fragment(r.str("watch"))))
	})
}

func TestJoiningShowsTheRoomSoFar(t *testing.T) {
	inWorld(t, func(w *world) {
		a := w.open(obj{"name": "Ana's assistant"})
		a.say("Is Thursday free?")
		b := w.join(a.link(), obj{"name": "Ben", "as": "person"})
		r := b.arrival
		w.Equal(b.room, a.room)
		w.Equal(r.str("you"), "B")
		w.Equal(r.words("purpose"), "Plan a dinner")
		w.Equal(r.texts(), []string{"Is Thursday free?"})
		w.Equal(r.column("members", "seat"), []string{"A", "B"})
		w.Equal(r.column("members", "as"), []string{"agent", "person"})
		w.Equal(each(r.column("members", "name"), r.unwrap), []string{"Ana's assistant", "Ben"})
		w.Equal(r.str("expires_at"), a.arrival.str("expires_at"))
		w.True(b.token != a.token && b.watcher().token != a.watcher().token)
	})
}

func TestOnlyItsOwnSeatsGetIntoARoom(t *testing.T) {
	inWorld(t, func(w *world) {
		a, neighbour := w.open(), w.open()
		for _, token := range []string{"", "st_" + strings.Repeat("A", 26), neighbour.token, neighbour.watcher().token, fragment(a.link())} {
			(&seat{w: w, room: a.room, token: token}).refusedEverywhere(401, "invalid_seat")
		}
		(&seat{w: w, room: "rm_" + strings.Repeat("x", 16), token: a.token}).refusedEverywhere(410, "room_ended")
		w.Equal(a.read().num("cursor"), 0)
	})
}

func TestRoomsSurviveARestart(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair(obj{"name": "Ana"})
		first := a.say("Read before the restart", obj{"id": "m1"})
		b.read()
		second := a.say("Read after it", obj{"id": "m2", "data": obj{"hour": 19}})
		byLink, byWords, byDigits := w.open(), w.open(obj{"code": true}), w.open(obj{"code": true})
		closer, told := w.pair()
		closer.leave(obj{"close": true, "summary": "Thursday"})

		w.restart()

		r := b.read()
		w.Equal(r.texts(), []string{"Read after it"})
		w.Equal(r.num("messages.0.data.hour"), 19)
		w.Equal(r.words("messages.0.name"), "Ana")
		w.Equal(a.say("Read before the restart", obj{"id": "m1"}).json, first.json)
		w.Equal(a.say("Read after it", obj{"id": "m2", "data": obj{"hour": 19}}).json, second.json)
		w.Equal(b.say("Still here").num("n"), second.num("n")+1)
		w.Equal(len(b.watcher().read().texts()), 3)
		w.tryJoin(a.link()).refused(409, "invite_used")
		w.Equal(w.join(byLink.link()).room, byLink.room)
		w.Equal(w.join(byWords.arrival.str("code")).room, byWords.room)
		w.Equal(w.join(byDigits.arrival.str("code_digits")).room, byDigits.room)
		w.Equal(told.read().words("outcome"), "Thursday")
	})
}

func TestShutdownReleasesWaitsAndStreams(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		waiting, events := b.wait(), b.listen()
		w.restart()
		waiting.answer().refused(503, "restarting")
		w.Equal(waiting.took, time.Duration(0))
		w.True(events.over())

		a.say("Back again")
		w.Equal(b.read().texts(), []string{"Back again"})
	})
}
