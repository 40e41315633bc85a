package api

import (
	"net/netip"
	"strings"
	"testing"
	"time"
)

const forwardedFor = "X-Forwarded-For"

// behindProxies trusts the tests' own address, and a CDN's beyond it.
func behindProxies(w *world) {
	w.config.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("10.0.0.0/8")}
}

func TestTheCallerIsTheRightmostUntrustedHop(t *testing.T) {
	inWorld(t, func(w *world) {
		for hops, want := range map[string]string{
			"192.0.2.1":                         "192.0.2.1",
			"192.0.2.1, 10.0.0.7":               "192.0.2.1",
			"203.0.113.9,192.0.2.1,10.0.0.7":    "192.0.2.1",
			"10.0.0.8, 192.0.2.1":               "192.0.2.1",
			"nonsense, 192.0.2.1":               "192.0.2.1",
			"203.0.113.9 | 192.0.2.1, 10.0.0.7": "192.0.2.1", // two header lines
			"192.0.2.1:4711":                    "192.0.2.1",
			"::ffff:192.0.2.1":                  "192.0.2.1",
			"2001:db8:1:2:3:4:5:6":              "2001:db8:1:2::/64",
			"[2001:db8:1:2::9]:4711":            "2001:db8:1:2::/64",
			"203.0.113.9, nonsense":             "127.0.0.1",
			"":                                  "127.0.0.1",
		} {
			request := w.request(w.t.Context(), "GET /healthz", "", nil)
			request.Header[forwardedFor] = strings.Split(hops, " | ")
			r, err := w.try(request)
			w.NoErr(err)
			if got := r.want(200).str("caller"); got != want {
				w.t.Errorf("%q: got %s, want %s", hops, got, want)
			}
		}
	}, behindProxies)
}

func TestCallersBehindTrustedProxiesHaveTheirOwnLimits(t *testing.T) {
	inWorld(t, func(w *world) {
		for _, sameCaller := range [][2]string{
			{"192.0.2.1, 10.0.0.7", "203.0.113.9, 192.0.2.1, 10.0.0.8"},
			{"192.0.2.2, 10.0.0.7", "192.0.2.2"},
			{"2001:db8:0:1::1", "2001:db8:0:1:ffff::2"},
			{"2001:db8:0:2::1", "2001:db8:0:2::2"},
		} {
			w.openFrom(sameCaller[0]).want(201)
			w.openFrom(sameCaller[1]).refused(429, "rate_limited")
		}
		w.Equal(w.log.String(), "")
	}, scaled(1.0/30), behindProxies)
}

func TestAnUntrustedPeersForwardedHeadersAreIgnoredWithOneWarning(t *testing.T) {
	inWorld(t, func(w *world) {
		w.do("GET /healthz", "", nil).want(200)
		w.Equal(w.log.String(), "")
		w.openFrom("192.0.2.1").want(201)
		w.openFrom("192.0.2.2").refused(429, "rate_limited")
		w.Equal(w.do("GET /healthz", "", nil, "X-Real-IP", "192.0.2.3").str("caller"), "127.0.0.1")
		w.Equal(strings.Count(w.log.String(), "level=WARN"), 1)
		w.True(strings.Contains(w.log.String(), "-trusted-proxy"))
	}, scaled(1.0/30))
}

func TestLinksIgnoreTheHostHeaderWithOneWarning(t *testing.T) {
	inWorld(t, func(w *world) {
		for i, host := range []string{"PARLEY.test", "elsewhere.test", "another.test"} {
			request := w.request(w.t.Context(), "POST /v1/rooms", "", obj{"purpose": "Plan", "code": true}, "X-Forwarded-Host", host)
			request.Host = host
			r, err := w.try(request)
			w.NoErr(err)
			w.True(strings.HasPrefix(r.want(201).str("link"), testURL+"/j#"))
			w.True(!strings.Contains(string(r.body), host))
			w.Equal(strings.Count(w.log.String(), "level=WARN"), min(i, 1))
		}
		w.True(strings.Contains(w.log.String(), "-url"))
	})
}

func TestHealthKnowsWhenTheSweepLastRan(t *testing.T) {
	inWorld(t, func(w *world) {
		swept := stampIn(0)
		time.Sleep(time.Minute)
		r := w.do("GET /healthz", "", nil).want(200)
		w.Equal([]any{r.at("ok"), r.at("version"), r.at("last_sweep")}, []any{true, "test", swept})

		time.Sleep(time.Millisecond)
		w.do("GET /healthz", "", nil).refused(503, "paused", "sweep")
		w.sweep()
		w.do("GET /healthz", "", nil).want(200)
	})
}

func TestHealthFailsWhenTheDatabaseCannotBeRead(t *testing.T) {
	inWorld(t, func(w *world) {
		w.NoErr(w.store.Close())
		w.True(w.do("GET /healthz", "", nil).status >= 500)
		w.restart()
		w.do("GET /healthz", "", nil).want(200)
	})
}

func TestAnotherSitesPageCannotChangeARoom(t *testing.T) {
	inWorld(t, func(w *world) {
		a := w.open()
		for route, body := range roomWrites {
			a.do(route, body, "Origin", "http://elsewhere.test").refused(403, "origin_refused")
		}
		w.Equal(a.do("POST /messages", obj{"text": "From our own page"}, "Origin", testURL).want(201).num("n"), 1)
	})
}
