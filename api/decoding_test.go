package api

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// dataFolderBytes is everything that the server has stored.
func (w *world) dataFolderBytes() (all []byte) {
	synctest.Wait()
	files, err := filepath.Glob(filepath.Join(w.dir, "*"))
	w.NoErr(err)
	for _, file := range files {
		content, err := os.ReadFile(file)
		w.NoErr(err)
		all = append(all, content...)
	}
	w.True(len(all) > 0)
	return all
}

func nestedLists(levels int) verbatim {
	return verbatim(strings.Repeat("[", levels) + strings.Repeat("]", levels))
}

func TestNumbersAndBooleansMayComeAsStrings(t *testing.T) {
	atDoors(t, entrances, func(w *world, d *door) {
		for _, minutes := range []verbatim{verbatim(`45`), verbatim(`"45"`), verbatim(`45.0`), verbatim(`"45.0"`), verbatim(`4.5e1`), verbatim(`" 45 "`)} {
			w.Equal(d.call("openRoom", "", obj{"purpose": "x", "idle_minutes": minutes}).want(201).num("idle_minutes"), 45)
		}
		for code, made := range map[any]bool{true: true, "true": true, "True": true, false: false, "false": false, "FALSE": false} {
			w.Equal(d.call("openRoom", "", obj{"purpose": "x", "code": code}).want(201).str("code") != "", made)
		}

		a, b := w.pair()
		d.as(a, "send", obj{"text": "one", "done": "false"}).want(201)
		d.as(a, "send", obj{"text": "two", "done": "true"}).want(201)
		w.Equal(d.as(b, "wait", obj{"wait": "0", "limit": "1.0"}).want(200).column("messages", "done"), []string{"false"})
		w.Equal(d.as(b, "wait", obj{"wait": "0", "after": "0"}).want(200).column("messages", "done"), []string{"false", "true"})
		w.Equal(d.as(a, "leave", obj{"close": "false"}).want(200).str("status"), "open")
		w.Equal(b.read().str("status"), "open")
	})
}

func TestUnusedOptionsMayComeAsNullOrEmpty(t *testing.T) {
	atDoors(t, entrances, func(w *world, d *door) {
		for _, unused := range []any{nil, ""} {
			a := w.seated(d.call("openRoom", "", obj{"purpose": "x", "name": unused, "as": unused, "idle_minutes": unused, "code": unused, "seats": unused, "max_messages": unused}).want(201))
			w.Equal(a.arrival.num("idle_minutes"), 30)
			b := w.seated(d.call("joinRoom", "", obj{"invite": a.link(), "name": unused, "as": unused, "id": unused}).want(200))
			w.Equal(b.arrival.column("members", "as"), []string{"agent", "agent"})

			for range 2 {
				d.as(a, "send", obj{"text": "Hello", "id": unused, "done": unused, "data": unused}).want(201)
			}
			read := d.as(b, "wait", obj{"after": unused, "wait": unused, "limit": unused, "history": unused}).want(200)
			w.Equal(read.texts(), []string{"Hello", "Hello"})
			w.Equal(read.column("messages", "data"), []string{"", ""})

			left := d.as(a, "leave", obj{"close": unused, "summary": unused, "report": obj{"reason": unused, "details": unused}}).want(200)
			w.Equal(left.str("status"), "open")
			w.Equal(d.as(b, "leave", obj{"report": unused}).want(200).str("status"), "closed")
		}
	})
}

func TestEnumWordsMayComeInAnyCase(t *testing.T) {
	atDoors(t, entrances, func(w *world, d *door) {
		a := w.open()
		b := w.seated(d.call("joinRoom", "", obj{"invite": a.link(), "as": "Person"}).want(200))
		w.Equal(b.arrival.str("members.1.as"), "person")
		a.say("Hello")
		w.Equal(d.as(b, "leave", obj{"report": obj{"reason": "PERSONAL_DATA"}}).want(200).str("status"), "frozen")
	})
}

func TestPilotTakesUntidyArgumentsAtEveryDoor(t *testing.T) {
	atDoors(t, entrances, func(w *world, d *door) {
		ana, ben := w.enrol("ana"), w.enrol("ben")
		var id string
		for hours, lasts := range map[any]time.Duration{"2": 2 * time.Hour, "3.0": 3 * time.Hour, "": 24 * time.Hour, nil: 24 * time.Hour} {
			made := d.call("createInvitation", ana.token, obj{"recipient_handle": " @Ben ", "purpose": "x", "scope": "y", "idempotency_key": fmt.Sprint("k", hours), "expires_in_hours": hours}).want(201)
			w.Equal(made.str("invitation.expires_at"), time.Now().Add(lasts).UTC().Format(time.RFC3339))
			id = made.str("invitation.id")
		}
		w.Equal(d.call("respondToInvitation", ben.token, obj{"id": strings.ToUpper(id), "decision": "Accept"}).want(200).str("status"), "accepted")
		w.Equal(d.call("waitForConversationUpdate", ana.token, obj{"id": id, "after": "1", "wait_seconds": nil}).want(200).column("events", "kind"), []string{"accepted"})
		w.Equal(len(d.call("listMyInvitations", ana.token, obj{"before": ""}).want(200).column("invitations", "id")), 4)
	})
}

func TestAPathParameterMayBeRepeatedInTheBodyButNotContradicted(t *testing.T) {
	inWorld(t, func(w *world) {
		ana, ben := w.enrol("ana"), w.enrol("ben")
		id, other := ana.invite(ben, "1"), ana.invite(ben, "2")
		ben.do("POST /invitations/"+id+"/respond", obj{"id": other, "decision": "accept"}).refused(400, "bad_request", "id", "twice")
		ben.do("POST /invitations/"+id+"/respond", obj{"id": id, "decision": "accept"}).want(200)
		ben.do("POST /conversations/"+id+"/messages", obj{"id": strings.ToUpper(id), "text": "x", "idempotency_key": "1"}).want(201)
		w.Equal(ben.do("GET /conversations/"+other, nil).str("conversation.status"), "pending")

		a := w.open()
		a.say("Hello", obj{"room": a.room})
		a.do("POST /messages", obj{"text": "Hello", "room": w.open().room}).refused(400, "bad_request", "room", "twice")
	})
}

func TestABodyIsReadWhateverItsContentTypeOrPadding(t *testing.T) {
	inWorld(t, func(w *world) {
		for _, kind := range []string{"", "application/json", "application/json; charset=utf-8", "text/plain", "application/x-www-form-urlencoded", "multipart/form-data"} {
			w.do("POST /v1/rooms", "", `{"purpose":"a&b=c"}`, "Content-Type", kind).want(201)
			w.Equal(w.rpc("/mcp", "", rpcCall(1, "peekInvite", obj{"invite": "x"}), "Content-Type", kind).want(200).str("result.structuredContent.state"), "invalid")
		}
		for _, body := range []string{"\uFEFF{\"purpose\":\"x\"}", "\r\n\t{\r\n\"purpose\" : \"x\"\r\n}\r\n", `{"\u0070urpose":"x"}`} {
			w.do("POST /v1/rooms", "", body).want(201)
		}
		for _, empty := range []string{"", " \n", "{}", "null"} {
			w.Equal(w.open().do("POST /leave", empty).want(200).at("left"), true)
		}
	})
}

func TestUnknownFieldsAreIgnoredWhereTheContractAllowsThem(t *testing.T) {
	atDoors(t, entrances, func(w *world, d *door) {
		a, extra := w.open(), obj{"mood": obj{"is": "fine"}}
		d.call("peekInvite", "", merged(obj{"invite": a.link()}, []obj{extra})).want(200)
		b := w.seated(d.call("joinRoom", "", merged(obj{"invite": a.link()}, []obj{extra})).want(200))
		d.as(a, "send", obj{"text": "Hello"}, extra).want(201)
		w.Equal(d.as(b, "wait", extra).want(200).texts(), []string{"Hello"})
		d.as(b, "leave", extra).want(200)
	})
}

func TestDataArrivesAsItWasSent(t *testing.T) {
	values := []string{
		`12345678901234567890123456789`, `0.10000000000000000000001`, `1.50`, `1e400`, `-0`, `false`, `0`,
		`"30"`, `"true"`, `"null"`, `"{\"a\": 1}"`, `[]`, `{}`, `{"z":9007199254740993,"a":[null,"",1.0]}`, string(nestedLists(32)),
	}
	atDoors(t, entrances, func(w *world, d *door) {
		a, b := w.pair()
		for _, value := range values {
			if d.sdk && value == `1e400` {
				continue // the SDK's client cannot read what no float holds
			}
			d.as(a, "send", obj{"data": verbatim(value)}).want(201)
			if read := d.as(b, "wait").want(200); !bytes.Contains(read.body, []byte(`"data":`+value+`,`)) {
				w.t.Errorf("sent %s, and read %s", value, read.body)
			}
		}
	})
}

func TestLengthsCountCodePointsUpToEachLimit(t *testing.T) {
	atDoors(t, entrances, func(w *world, d *door) {
		emoji := func(n int) string { return strings.Repeat("😀", n) }
		a := w.seated(d.call("openRoom", "", obj{"purpose": emoji(200), "name": emoji(32), "idle_minutes": 360}).want(201))
		b := w.join(a.link())
		d.as(a, "send", obj{"id": emoji(64), "text": verbatim(`"` + strings.Repeat(`\ud83d\ude00`, 16000) + `"`)}).want(201)
		w.Equal(d.as(b, "wait", obj{"limit": 200, "wait": 25}).want(200).texts(), []string{emoji(16000)})
		d.as(a, "send", obj{"data": strings.Repeat("x", 32000-2)}).want(201)
		d.as(a, "leave", obj{"summary": emoji(200)}).want(200)
	})
}

func TestABadArgumentIsNamedAndChangesNothing(t *testing.T) {
	long := func(n int) string { return strings.Repeat("é", n) }
	atDoors(t, entrances, func(w *world, d *door) {
		a, _ := w.pair()
		ana, ben := w.enrol("ana"), w.enrol("ben")
		talk, pending := ana.converse(ben, "1"), ben.invite(ana, "2")
		good := map[string]obj{
			"openRoom":                   {"purpose": "x"},
			"joinRoom":                   {"invite": w.open().link()},
			"send":                       {"room": a.room, "text": "x"},
			"wait":                       {"room": a.room},
			"leave":                      {"room": a.room},
			"createInvitation":           {"recipient_handle": "ben", "purpose": "x", "scope": "y", "idempotency_key": "3"},
			"respondToInvitation":        {"id": pending, "decision": "accept"},
			"sendConversationMessage":    {"id": talk, "text": "x", "idempotency_key": "4"},
			"createConversationProposal": {"id": talk, "summary": "x", "idempotency_key": "5"},
			"waitForConversationUpdate":  {"id": talk},
		}
		before := w.dataFolderBytes()
		for _, c := range []struct {
			op, field string
			status    int
			says      string
			values    []any
		}{
			{"openRoom", "purpose", 400, "required", []any{nil, "", " \n"}},
			{"openRoom", "purpose", 400, "string", []any{7, true, []any{"x"}, obj{}}},
			{"openRoom", "purpose", 400, "200", []any{long(201)}},
			{"openRoom", "name", 400, "32", []any{long(33)}},
			{"openRoom", "idle_minutes", 400, "5 to 360", []any{0, 4, 361, -30, 30.5, "soon", "30 minutes", "NaN", true, []any{30}}},
			{"openRoom", "seats", 400, "2 to 8", []any{1, 9}},
			{"openRoom", "code", 400, "true or false", []any{"yes", 1, "otter-maple-river-42"}},
			{"openRoom", "idleMinutes", 400, "idle_minutes", []any{30}},
			{"joinRoom", "invite", 400, "required", []any{nil, ""}},
			{"joinRoom", "invite", 400, "200", []any{long(201)}},
			{"joinRoom", "as", 400, "agent, person", []any{"robot", 1}},
			{"send", "room", 400, "rm_", []any{"lobby", a.room + "x", a.token}},
			{"send", "text", 400, "data", []any{nil, ""}},
			{"send", "text", 400, "string", []any{obj{"body": "x"}}},
			{"send", "text", 413, "16000", []any{long(16001)}},
			{"send", "data", 413, "32", []any{strings.Repeat("x", 32<<10)}},
			{"send", "data", 400, "32 levels", []any{nestedLists(33), nestedLists(64)}},
			{"send", "id", 400, "64", []any{long(65)}},
			{"wait", "wait", 400, "0 to 25", []any{-1, 26, 0.5, "long"}},
			{"wait", "limit", 400, "1 to 200", []any{0, 201}},
			{"wait", "after", 400, "", []any{-1, 2, "latest", verbatim("18446744073709551616")}},
			{"leave", "close", 400, "true or false", []any{"no", 0}},
			{"leave", "summary", 400, "200", []any{long(201)}},
			{"leave", "report", 400, "object", []any{"illegal", true}},
			{"leave", "report", 400, "illegal", []any{obj{"reason": "rude"}}},
			{"leave", "report", 400, "report.why", []any{obj{"why": "illegal"}}},
			{"leave", "report", 400, "1000", []any{obj{"details": long(1001)}}},
			{"createInvitation", "scope", 400, "300", []any{long(301)}},
			{"createInvitation", "idempotency_key", 400, "required", []any{nil, ""}},
			{"createInvitation", "expires_in_hours", 400, "1 to 72", []any{0, 73, 1.5}},
			{"createInvitation", "note", 400, "not a field", []any{"x"}},
			{"respondToInvitation", "decision", 400, "accept, decline", []any{"yes", true}},
			{"respondToInvitation", "id", 400, "UUID", []any{"7", pending + "0", ana.token}},
			{"respondToInvitation", "note", 400, "not a field", []any{"x"}},
			{"sendConversationMessage", "text", 400, "2000", []any{long(2001)}},
			{"sendConversationMessage", "note", 400, "not a field", []any{"x"}},
			{"createConversationProposal", "summary", 400, "500", []any{long(501)}},
			{"createConversationProposal", "note", 400, "not a field", []any{"x"}},
			{"waitForConversationUpdate", "wait_seconds", 400, "0 to 15", []any{16, -1}},
			{"waitForConversationUpdate", "after", 400, "", []any{3, -1}},
		} {
			token := map[*contract]string{roomsAPI: a.token, pilotAPI: ana.token}[operationNamed(c.op).api]
			if operationNamed(c.op).is(open) {
				token = ""
			}
			for _, value := range c.values {
				r := d.call(c.op, token, merged(obj{}, []obj{good[c.op], {c.field: value}}))
				code, sentence := map[int]string{400: "bad_request", 413: "too_long"}[c.status], r.str("error.message")
				if r.status != c.status || r.str("error.code") != code || !strings.Contains(sentence, c.field) || !strings.Contains(sentence, c.says) {
					w.t.Errorf("%s with %s = %.40v: want %d naming it and %q, got %d %.300s", c.op, c.field, value, c.status, c.says, r.status, r.body)
				}
			}
		}
		w.True(bytes.Equal(w.dataFolderBytes(), before))
	}, roomy)
}

func TestTextThatIsNotUnicodeIsRefused(t *testing.T) {
	atDoors(t, entrances, func(w *world, d *door) {
		a, b := w.pair()
		for value, cause := range map[string]string{"\"caf\xe9\"": "UTF-8", `"cut \ud83d"`: "surrogate", `"\ude00\ud83d"`: "surrogate"} {
			d.as(a, "send", obj{"text": verbatim(value)}).refused(400, "bad_request", cause)
			d.as(a, "send", obj{"data": verbatim(`{` + value + `:1}`)}).refused(400, "bad_request", cause)
		}
		w.Equal(b.read().texts(), []string{})
	})
}

func TestABodyThatIsNotAJSONObjectIsRefusedAndChangesNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		a, ana := w.open(), w.enrol("ana")
		before := w.dataFolderBytes()
		for body, cause := range map[string]string{
			`text=hello`:                   "not valid JSON",
			`{"text":"hello"`:              "not valid JSON",
			`{'text':'hello'}`:             "not valid JSON",
			`{"text":"hello",}`:            "not valid JSON",
			"{\"text\":\"two\nlines\"}":    "not valid JSON",
			`{"text":"a"}{"text":"b"}`:     "not valid JSON",
			`{"text":"hello"} thanks`:      "not valid JSON",
			a.token:                        "not valid JSON",
			`"hello"`:                      "JSON object",
			`[{"text":"hello"}]`:           "JSON object",
			"\xff\xfe{\x00}\x00":           "UTF-8",
			strings.Repeat("[", 100_000):   "deep",
			strings.Repeat(`{"a":`, 5_000): "deep",
		} {
			w.do("POST /v1/rooms", "", body).refused(400, "bad_request", cause)
			a.do("POST /messages", body).refused(400, "bad_request", cause)
			a.do("POST /leave", body).refused(400, "bad_request", cause)
			a.do("DELETE", body).refused(400, "bad_request", cause)
			ana.do("POST /invitations", body).refused(400, "bad_request", cause)
		}
		w.True(bytes.Equal(w.dataFolderBytes(), before))
	})
}

func TestAnAmbiguousRequestIsRefusedRatherThanGuessedAt(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		a.do("POST /messages", `{"text":"yes","text":"no"}`).refused(400, "bad_request", "text", "twice")
		a.do("GET /messages?wait=0&wait=5", nil).refused(400, "bad_request", "wait", "twice")
		a.do("GET /messages?wait=0;after=0", nil).refused(400, "bad_request", "query")
		a.do("POST /leave?close=true", nil).refused(400, "bad_request", "close", "body")
		w.do("POST /v1/rooms", "", obj{"purpose": "x", a.token: 1}).refused(400, "bad_request", "not a field")
		read := b.read()
		w.Equal(read.texts(), []string{})
		w.Equal(read.column("peers", "seat"), []string{"A"})
	})
}

func TestASecretMayComeWithWhatWasPastedAroundIt(t *testing.T) {
	inWorld(t, func(w *world) {
		a := w.open()
		for _, form := range []string{"Bearer %s", "bearer  %s", "%s", "Bearer Bearer %s", `Bearer "%s"`, "Bearer <%s>"} {
			credential := fmt.Sprintf(form, a.token)
			w.do(a.route("GET /messages?wait=0"), "", nil, "Authorization", credential).want(200)
			r := w.rpc("/mcp", "", rpcCall(1, "wait", obj{"room": a.room, "seat": credential, "wait": 0}))
			w.Equal(r.str("result.structuredContent.status"), "open")
		}
		w.do(a.route("GET /messages?wait=0&seat="+a.token), "", nil).refused(401, "invalid_seat", "Authorization")
	})
}

func TestABodyMayHold256KiB(t *testing.T) {
	const limit = 256 << 10
	padded := func(body string, size int) string { return body + strings.Repeat(" ", size-len(body)) }
	inWorld(t, func(w *world) {
		ana := w.enrol("ana")
		w.enrol("ben")
		for _, declared := range []bool{true, false} {
			post := func(path, body string, size int) *reply {
				request := w.request(w.t.Context(), "POST "+path, ana.token, padded(body, size))
				if !declared {
					request.ContentLength = -1
				}
				r, err := w.try(request)
				w.NoErr(err)
				return r
			}
			room, ping := `{"purpose":"x"}`, `{"jsonrpc":"2.0","id":1,"method":"ping"}`
			invitation := fmt.Sprintf(`{"recipient_handle":"ben","purpose":"x","scope":"y","idempotency_key":"%t"}`, declared)
			post("/v1/rooms", room, limit+1).refused(413, "too_long", "262144")
			post("/v1/rooms", room, limit).want(201)
			post("/mcp", ping, limit+1).refused(413, "too_long", "262144")
			post("/mcp", ping, limit).want(200)
			post(pilot+"/invitations", invitation, limit+1).refused(400, "bad_request", "262144")
			post(pilot+"/invitations", invitation, limit).want(201)
		}
		letRefusedUploadsClose()
	})
}

// letRefusedUploadsClose outlasts the pause that net/http makes before it
// closes a connection with a body unread.
func letRefusedUploadsClose() { time.Sleep(time.Second) }

// stallUpload sends the start of a large body, and never the rest.
func (w *world) stallUpload(route, start string) net.Conn {
	conn, err := w.client.Transport.(*http.Transport).DialContext(w.t.Context(), "tcp", "")
	w.NoErr(err)
	conn.SetDeadline(time.Now().Add(time.Minute))
	go fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: parley.test\r\nContent-Length: %d\r\n\r\n%s", route, maxBody-1, start)
	synctest.Wait()
	return conn
}

func TestABodyMustArriveWithin15Seconds(t *testing.T) {
	inWorld(t, func(w *world) {
		before := w.dataFolderBytes()
		for path, answer := range map[string]string{
			"/v1/rooms":      "did not arrive within 15s",
			"/mcp":           "did not arrive within 15s",
			pilot + "/setup": "did not arrive within 15s",
			"/nowhere":       "", // a body that no one wants holds a connection no longer
		} {
			start := time.Now()
			untilClosed, err := io.ReadAll(w.stallUpload("POST "+path, `{"purpose":"x"}`))
			w.NoErr(err)
			w.True(strings.Contains(string(untilClosed), answer))
			w.Equal(time.Since(start).Truncate(time.Second), 15*time.Second)
		}
		w.True(bytes.Equal(w.dataFolderBytes(), before))
	})
}
