package api

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestAnUnknownPathIs404AndNeverRedirects(t *testing.T) {
	inWorld(t, func(w *world) {
		a, _ := w.pair()
		for _, route := range []string{
			"GET /v1", "GET /v1/nothing", "POST /v1/rooms/", "POST /V1/ROOMS", "POST //v1/rooms", "POST /v1/./rooms", "POST /mcp/", "POST /mcp/rooms",
			"GET /openapi.json/", "GET " + pilot + "/me/", "GET " + pilot + "/conversations", "GET /v1/" + a.token,
			a.route("DELETE /"), a.route("DELETE /messages/.."), a.route("DELETE /messages/%2e%2e"), a.route("GET /messages/"),
		} {
			r := w.do(route, a.token, nil).refused(404, "not_found", testURL+"/openapi.json")
			w.Equal(r.header.Get("Location"), "")
		}
		w.Equal(a.read().str("status"), "open")
	})
}

func TestAWrongMethodIs405AndNamesTheRightOnes(t *testing.T) {
	inWorld(t, func(w *world) {
		a := w.open()
		for route, allowed := range map[string]string{
			"GET /v1/rooms":           "POST",
			"GET /v1/join":            "POST",
			"OPTIONS /v1/rooms":       "POST",
			"GET /mcp":                "POST",
			"DELETE /mcp/pilot":       "POST",
			"POST /openapi.json":      "GET, HEAD",
			"PATCH " + pilot + "/me":  "DELETE, GET",
			a.route("GET"):            "DELETE",
			a.route("GET /leave"):     "POST",
			a.route("PUT /messages"):  "GET, POST",
			a.route("DELETE /events"): "GET",
		} {
			w.Equal(w.do(route, a.token, nil).refused(405, "method_not_allowed", allowed).header.Get("Allow"), allowed)
		}
	})
}

func TestHeadIsForPagesOnlyAndConsumesNoMessage(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		a.say("Hello")
		b.do("HEAD /messages", nil).want(405)
		w.do("HEAD /openapi.json", "", nil).want(200)
		w.Equal(b.read().texts(), []string{"Hello"})
	})
}

func TestOnlyABrowserOutsideTheAPIGetsTheMissingPage(t *testing.T) {
	withMissingPage := func(w *world) {
		w.config.MissingPage = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "a page", 404) })
	}
	inWorld(t, func(w *world) {
		for _, path := range []string{"/v1/nothing", pilot + "/nothing", "/mcp/nothing"} {
			w.do("GET "+path, "", nil, "Accept", "text/html").refused(404, "not_found")
		}
		w.do("GET /nothing", "", nil).refused(404, "not_found")
		response, err := w.client.Do(w.request(w.t.Context(), "GET /nothing", "", nil, "Accept", "text/html,*/*"))
		w.NoErr(err)
		defer response.Body.Close()
		page, _ := io.ReadAll(response.Body)
		w.Equal(string(page), "a page\n")
	}, withMissingPage)
}

func TestABrowserMayNotWriteFromAnotherOrigin(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		ana := w.enrol("ana")
		for _, foreign := range [][]string{
			{"Origin", "https://other.test"},
			{"Origin", "null"},
			{"Origin", testURL + ":8080"},
			{"Origin", "https://other.test", "Sec-Fetch-Site", "cross-site"},
			{"Origin", "http://blog.parley.test", "Sec-Fetch-Site", "same-site"},
		} {
			w.do("POST /v1/rooms", "", obj{"purpose": "x"}, foreign...).refused(403, "origin_refused")
			a.do("POST /messages", obj{"text": "x"}, foreign...).refused(403, "origin_refused")
			a.do("DELETE", nil, foreign...).refused(403, "origin_refused")
			w.do(ana.route("DELETE /me"), ana.token, nil, foreign...).refused(403, "origin_refused")
			w.do("POST /mcp", "", rpcCall(1, "close", obj{"room": a.room, "seat": a.token}), foreign...).refused(403, "origin_refused")
			w.Equal(w.do("GET /openapi.json", "", nil, foreign...).want(200).header.Get("Access-Control-Allow-Origin"), "*")
			w.Equal(b.do("GET /messages?wait=0", nil, foreign...).want(200).header.Get("Access-Control-Allow-Origin"), "")
		}
		w.Equal(b.read("after=0").texts(), []string{})
		ana.do("GET /me", nil).want(200)
	})
}

func TestOurOwnPagesMayWriteEvenThroughAProxyThatChangesHost(t *testing.T) {
	inWorld(t, func(w *world) {
		for _, host := range []string{"parley.test", "127.0.0.1:8080"} {
			for _, own := range [][]string{{"Origin", testURL}, {"Origin", testURL, "Sec-Fetch-Site", "same-origin"}} {
				request := w.request(w.t.Context(), "POST /v1/rooms", "", obj{"purpose": "x"}, own...)
				request.Host = host
				r, err := w.try(request)
				w.NoErr(err)
				w.True(strings.HasPrefix(r.want(201).str("link"), testURL+"/j#"))
			}
		}
	})
}

func TestAnswersAreJSONThatNothingCaches(t *testing.T) {
	inWorld(t, func(w *world) {
		a := w.open()
		for _, r := range []*reply{a.arrival, a.read(), w.do("GET /v1/nothing", "", nil), w.rpc("/mcp", "", rpcCall(1, "openRoom", obj{"purpose": "x"}))} {
			w.Equal(r.header.Get("Content-Type"), "application/json")
			w.Equal(r.header.Get("Cache-Control"), "no-store")
			w.Equal(r.header.Get("X-Content-Type-Options"), "nosniff")
		}
	})
}

func TestAFaultIsOneInternalErrorThatIsLoggedAndNotShown(t *testing.T) {
	for kind, fault := range map[string]func() error{
		"error": func() error { return errors.New("the gears slipped") },
		"panic": func() error { panic("the gears slipped") },
	} {
		t.Run(kind, func(t *testing.T) {
			atDoors(t, entrances, func(w *world, d *door) {
				w.sabotage("send", fault)
				a, _ := w.pair()
				r := d.as(a, "send", obj{"text": "Private words"}).refused(500, "internal", "operator")
				w.True(!strings.Contains(string(r.body), "gears"))
				log := w.log.String()
				w.Equal(strings.Count(log, "the gears slipped"), 1)
				w.True(!strings.Contains(log, "Private words") && !strings.Contains(log, a.token))
				w.Equal(d.as(a, "wait").want(200).column("events", "what"), []string{"B joined"})
			})
		})
	}
}
