package api

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"
)

const wrongCode = "no-such-code-00"

// largestText is 64,000 bytes.
var largestText = strings.Repeat("😀", 16_000)

func (w *world) openFrom(address string) *reply {
	w.t.Helper()
	return w.do("POST /v1/rooms", "", obj{"purpose": "Plan a dinner"}, forwardedFor, address)
}

func (w *world) joinFrom(address, invite string) *reply {
	w.t.Helper()
	return w.do("POST /v1/join", "", obj{"invite": invite}, forwardedFor, address)
}

func nthAddress(n int) string { return fmt.Sprintf("198.18.%d.%d", n/256, n%256) }

func TestAnAddressOpensThirtyRoomsAnHour(t *testing.T) {
	inWorld(t, func(w *world) {
		w.do("POST /v1/rooms", "", obj{"purpose": "4111 1111 1111 1111"}, forwardedFor, "192.0.2.1").want(422) // a refusal costs nothing
		w.Equal(outcomes(stampede(31, func(int) *reply { return w.openFrom("192.0.2.1") })), map[string]int{"": 30, "rate_limited": 1})
		w.Equal(w.openFrom("192.0.2.1").refused(429, "rate_limited", "30").header.Get("Retry-After"), "3600")
		w.joinFrom("192.0.2.1", w.openFrom("192.0.2.2").want(201).str("link")).want(200)
	}, behindProxies)
}

func TestAnAddressOpensNoRoomWhileItsRoomsHoldTheirShare(t *testing.T) {
	inWorld(t, func(w *world) { // at a tenth of 20 MB, and of 2 MB a room
		fill := func(messages int) (a, b *seat) {
			a = w.seated(w.openFrom("192.0.2.1").want(201))
			b = w.join(a.link())
			for range messages {
				b.say(largestText)
			}
			return a, b
		}
		for range 10 {
			a, _ := fill(3)
			a.leave(abuseReport) // frozen rooms count
		}
		fill(1) // 1.98 MB
		last, _ := fill(2)
		for _, meanwhile := range []func(){func() {}, w.restart} {
			meanwhile()
			w.openFrom("192.0.2.1").refused(429, "rate_limited", "Close")
		}
		w.openFrom("192.0.2.2").want(201)
		last.do("DELETE", nil).want(200)

		fill(2)
		w.openFrom("192.0.2.1").want(429)
		time.Sleep(30 * time.Minute)
		w.sweep()
		w.openFrom("192.0.2.1").want(201)
	}, scaled(0.1), roomy, behindProxies)
}

func TestAnAddressGetsTenMissesAndPeeksButALinkAlwaysWorks(t *testing.T) {
	inWorld(t, func(w *world) {
		const guesser = "192.0.2.1"
		a := w.open(obj{"code": true})
		code := a.arrival.str("code")
		w.joinFrom(guesser, w.open(obj{"code": true}).arrival.str("code")).want(200) // a right code costs nothing
		for range 2 {
			w.joinFrom(guesser, wrongCode).want(404)
			w.joinFrom(guesser, "0000 0000 0000").want(404)
			w.joinFrom(guesser, "iv_"+strings.Repeat("A", 26)).want(404)
			w.peek(wrongCode, forwardedFor, guesser).want(200)
			w.peek(code, forwardedFor, guesser).want(200)
		}
		wrong := w.joinFrom(guesser, wrongCode).refused(429, "rate_limited", "link always works")
		w.Equal(wrong.header.Get("Retry-After"), "600")
		w.Equal(w.joinFrom(guesser, code).json, wrong.json) // the refusal gives nothing away
		w.Equal(w.peek(code, forwardedFor, guesser).json, wrong.json)

		w.Equal(w.peek(code, forwardedFor, "192.0.2.2").str("state"), "live")
		w.Equal(w.peek(a.link(), forwardedFor, guesser).str("state"), "live")
		w.joinFrom(guesser, a.link()).want(200)
	}, behindProxies)
}

func TestRacingGuessesGetNoExtraTries(t *testing.T) {
	inWorld(t, func(w *world) {
		w.Equal(outcomes(stampede(30, func(int) *reply { return w.tryJoin(wrongCode) })), map[string]int{"invite_invalid": 10, "rate_limited": 20})
	})
}

func TestPastAThousandMissesEachAddressGetsOne(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.open(obj{"code": true}), w.open()
		for i := range 1000 {
			w.joinFrom(nthAddress(i/8), wrongCode).want(404)
		}
		w.joinFrom(nthAddress(0), wrongCode).refused(429, "rate_limited", "link always works")
		w.joinFrom("192.0.2.1", wrongCode).want(404)
		w.joinFrom("192.0.2.1", a.arrival.str("code")).refused(429, "rate_limited", "link always works")
		w.joinFrom("192.0.2.1", b.link()).want(200)
		w.joinFrom("192.0.2.2", a.arrival.str("code")).want(200)
	}, behindProxies)
}

func TestPastAHundredThousandMissesOnlyLinksWork(t *testing.T) {
	inWorld(t, func(w *world) {
		a := w.open(obj{"code": true})
		for i := range 100 {
			w.joinFrom(nthAddress(i), wrongCode).want(404)
		}
		refusal := w.joinFrom("192.0.2.1", a.arrival.str("code")).refused(429, "rate_limited", "link always works")
		w.Equal(refusal.header.Get("Retry-After"), "3600")
		w.joinFrom("192.0.2.1", a.link()).want(200)
	}, scaled(0.001), behindProxies)
}

func TestASeatSendsThirtyAMinuteWhateverItsNeighbourDoes(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		first := a.say("First", obj{"id": "m1"})
		a.say("First", obj{"id": "m1"}) // a retry costs nothing
		w.Equal(outcomes(stampede(30, func(int) *reply { return a.do("POST /messages", obj{"text": "More"}) })), map[string]int{"": 29, "too_fast": 1})
		w.Equal(a.do("POST /messages", obj{"text": "More"}).refused(429, "too_fast", "30").header.Get("Retry-After"), "60")
		w.Equal(a.say("First", obj{"id": "m1"}).json, first.json)

		w.Equal(len(b.read().texts()), 30)
		b.say("From the same address")
		w.Equal(a.read().texts(), []string{"From the same address"})
	})
}

func TestASeatMakes240CallsAMinuteWhateverItsNeighbourDoes(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		for range 240 {
			a.read()
		}
		a.refusedEverywhere(429, "rate_limited")
		b.say("From the same address")
		w.Equal(a.watcher().do("DELETE", nil).want(200).str("status"), "closed") // its person is not locked out
	})
}

func TestLimitScaleMultipliesTheRates(t *testing.T) {
	inWorld(t, func(w *world) {
		a := w.open()
		w.Equal(outcomes(stampede(4, func(int) *reply { return a.do("POST /messages", obj{"text": "Hi"}) })), map[string]int{"": 3, "too_fast": 1})
		w.Equal(outcomes(stampede(21, func(int) *reply { return a.do("GET /messages?wait=0", nil) })), map[string]int{"": 20, "rate_limited": 1})
		w.Equal(outcomes(stampede(3, func(int) *reply { return w.openFrom("") })), map[string]int{"": 2, "rate_limited": 1})
		w.Equal(outcomes(stampede(2, func(int) *reply { return w.peek(wrongCode) })), map[string]int{"": 1, "rate_limited": 1})
	}, scaled(0.1))
}

func TestARoomHoldsAThousandMessages(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		for range 10 {
			stampede(100, func(int) *reply { return a.say("More") })
		}
		b.do("POST /messages", obj{"text": "One more"}).refused(409, "room_full", "1000")
		w.Equal(b.read("after=1000").texts(), []string{"More"})
		b.leave(obj{"summary": "There is still room to say goodbye"})
	}, roomy)
}

func TestARoomHoldsTwoMegabytesOfTextAndData(t *testing.T) {
	inWorld(t, func(w *world) {
		a := w.open()
		large := obj{"text": largestText, "data": strings.Repeat("x", 31_000)}
		sends := outcomes(stampede(24, func(int) *reply { return a.do("POST /messages", large) }))
		w.Equal(sends, map[string]int{"": 22, "room_full": 2})
		a.say("A small one still fits")
	})
}

func TestASeatOrWatchLinkHoldsTwoWaitsAndTwoStreams(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		for _, s := range []*seat{a, b, a.watcher()} {
			waits := []*parked{s.wait("after=1"), s.wait("after=1")}
			streams := []*roomFeed{s.listen(), s.listen()}
			w.True(waits[0].waiting() && waits[1].waiting())
			s.do("GET /messages?after=1", nil).refused(429, "too_many_waits")
			s.do("GET /events", nil).refused(429, "too_many_streams")
			s.read()

			waits[0].drop()
			streams[0].hangUp()
			w.True(s.wait("after=1").waiting())
			s.listen()
			s.do("GET /messages?after=1", nil).refused(429, "too_many_waits")
			s.do("GET /events", nil).refused(429, "too_many_streams")
		}
		time.Sleep(25 * time.Second)
	})
}

func TestPauseStopsOnlyOpeningAndJoining(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		invite := w.open().link()
		w.NoErr(w.store.SetPaused(true))
		w.restart()
		w.openFrom("").refused(503, "paused", "operator")
		w.tryJoin(invite).refused(503, "paused", "operator")
		a.say("Talk goes on")
		w.Equal(b.read().texts(), []string{"Talk goes on"})
		a.do("DELETE", nil).want(200)

		w.NoErr(w.store.SetPaused(false))
		w.open()
		w.join(invite)
	})
}

func TestMaxDataStopsRoomsThenTheirMessagesThenEverything(t *testing.T) {
	inWorld(t, func(w *world) {
		hoard, guest := w.pair()
		stampede(32, func(int) *reply { return hoard.say(largestText) })
		a, b := w.pair(obj{"seats": 8})
		ana, ben := w.enrol("ana"), w.enrol("ben")
		conversation := ana.converse(ben, "dinner")
		for _, c := range []struct {
			percent int64
			want    []int // of opening, sending, joining, and sending in Pilot
		}{
			{67, []int{201, 201, 200, 201}},
			{73, []int{503, 201, 200, 201}},
			{77, []int{503, 201, 200, 201}},
			{83, []int{503, 503, 200, 201}},
			{96, []int{503, 503, 200, 201}},
			{104, []int{503, 503, 503, 503}},
		} {
			status, err := w.store.Status()
			w.NoErr(err)
			w.limits.MaxData = status.BytesInUse * 100 / c.percent
			w.restart()
			replies := []*reply{
				w.openFrom(""),
				a.do("POST /messages", obj{"text": "Hello"}),
				w.tryJoin(a.link()),
				ana.do("POST /conversations/"+conversation+"/messages", obj{"text": "Hello", "idempotency_key": fmt.Sprint("message-", c.percent)}),
			}
			w.Equal(each(replies, func(r *reply) int { return r.status }), c.want)
		}
		w.openFrom("").refused(503, "paused")

		w.Equal(len(b.read().texts()), 3)
		w.Equal(b.leave(abuseReport).str("status"), "frozen")
		guest.leave()
		hoard.do("DELETE", nil).want(200)
		w.open().say("There is space again")
	}, roomy)
}

func TestAMessageMayFillItsLimitsButNotPassThem(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		escaped, data := strings.Repeat(`\ud83d\ude00`, 16_000), strings.Repeat("x", 32<<10-len(`""`))
		a.do("POST /messages", `{"text": "`+escaped+`", "data": "`+data+`"}`).want(201)
		a.do("POST /messages", obj{"text": largestText + "x"}).refused(413, "too_long", "text")
		a.do("POST /messages", obj{"data": data + "x"}).refused(413, "too_long", "data")
		w.True(slices.Equal(b.read().texts(), []string{largestText}))
		w.Equal(b.read().texts(), []string{})
	})
}

// The limiter reads the wall clock, so this window is real, and short enough to spin through.
func TestARateRefillsWhenItsWindowEnds(t *testing.T) {
	r := newRate(1, time.Millisecond)
	defer r.buckets.Close(t.Context())
	for granted, tries := 0, 0; granted < 3; tries++ {
		if r.take("seat").ok {
			granted++
		}
		if tries > 100_000_000 {
			t.Fatal("the window never ended")
		}
	}
}

func TestPastItsBoundARatesNewcomersShareOneAllowance(t *testing.T) {
	is, r := is.New(t), newRate(2, time.Hour)
	defer r.buckets.Close(t.Context())
	for i := range maxNewKeys {
		r.take(strconv.Itoa(i))
	}
	is.Equal([]bool{r.take("a").ok, r.take("b").ok, r.take("c").ok}, []bool{true, true, false})
	is.True(r.take("0").ok) // an earlier caller keeps its own
}
