package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestAnMCPClientHoldsAConversationWithARESTSeat(t *testing.T) {
	atDoors(t, mcpEntrances, func(w *world, d *door) {
		a := w.seated(d.call("openRoom", "", obj{"purpose": "Plan a dinner"}).want(201))
		w.True(a.arrival.str("code") != "") // over MCP, a room gets a code unasked
		code := d.as(a, "invite").want(201).str("code")
		w.Equal(d.call("peekInvite", "", obj{"invite": code}).want(200).str("state"), "live")
		b := w.join(code)
		w.Equal(d.as(a, "wait").want(200).column("events", "what"), []string{"B joined"})

		time.AfterFunc(20*time.Second, func() { b.say("Is <Thursday> free?") })
		asked := time.Now()
		read := d.as(a, "wait").want(200)
		w.Equal(time.Since(asked), 20*time.Second) // past the deadline on bodies
		w.Equal(read.texts(), []string{"Is <Thursday> free?"})
		w.Equal(read.str("next"), "send")

		d.as(a, "send", obj{"text": "It is", "done": true}).want(201)
		w.Equal(b.read().texts(), []string{"It is"})
		b.say("Good", obj{"done": true})
		read = d.as(a, "wait").want(200)
		w.Equal(read.texts(), []string{"Good"})
		w.Equal(read.str("next"), "stop")

		w.Equal(d.as(a, "leave", obj{"summary": "Thursday"}).want(200).str("status"), "open")
		w.Equal(b.read().words("events.0.summary"), "Thursday")
		w.Equal(d.as(a, "close").want(200).at("deleted"), true)
		w.True(!w.onDisk("Thursday"))
	})
}

func TestMCPClientsReachAPilotAgreement(t *testing.T) {
	atDoors(t, mcpEntrances, func(w *world, d *door) {
		ana, ben := w.enrol("ana").token, w.enrol("ben").token
		w.Equal(d.call("getOwnPilotAccount", ben, nil).want(200).str("account.handle"), "ben")
		invitation := obj{"recipient_handle": "ben", "purpose": "Plan a dinner", "scope": "Free evenings", "idempotency_key": "1"}
		id := d.call("createInvitation", ana, invitation).want(201).str("invitation.id")
		w.Equal(d.call("createInvitation", ana, invitation).str("invitation.id"), id)
		w.Equal(d.call("listMyInvitations", ben, nil).want(200).column("invitations", "id"), []string{id})
		d.call("respondToInvitation", ben, obj{"id": id, "decision": "accept"}).want(200)

		d.call("sendConversationMessage", ben, obj{"id": id, "text": "Thursday?", "idempotency_key": "1"}).want(201)
		w.Equal(d.call("waitForConversationUpdate", ana, obj{"id": id, "after": 2, "wait_seconds": 15}).want(200).column("events", "kind"), []string{"message"})
		w.Equal(d.call("readConversationMessages", ana, obj{"id": id}).want(200).column("messages", "text"), []string{"Thursday?"})

		proposal := obj{"id": d.call("createConversationProposal", ana, obj{"id": id, "summary": "Thursday at 19:00", "idempotency_key": "1"}).want(201).str("proposal.id")}
		w.Equal(d.call("approveExactProposal", ana, proposal).want(200).at("fully_approved"), false)
		d.call("getProposalReceipt", ana, proposal).refused(409, "not_approved")
		w.Equal(d.call("approveExactProposal", ben, proposal).want(200).at("fully_approved"), true)
		w.Equal(d.call("getConversationState", ana, obj{"id": id}).want(200).at("proposals.0.approved_by"), []any{"ana", "ben"})
		w.Equal(strings.Count(d.call("getProposalReceipt", ana, proposal).want(200).str("receipt"), "."), 2)

		w.Equal(d.call("revokeConversation", ben, obj{"id": id}).want(200).str("status"), "revoked")
		d.call("deleteOwnPilotAccount", ben, nil).want(200)
		d.call("getOwnPilotAccount", ben, nil).refused(401, "invalid_token")
	})
}

// initializeMCP returns the answer, and the headers that a client sends from then on.
func (w *world) initializeMCP(path, version string) (r *reply, headers []string) {
	hello := obj{"protocolVersion": version, "capabilities": obj{}, "clientInfo": obj{"name": "acme-assistant", "version": "1"}}
	r, headers = w.rpc(path, "", obj{"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}).want(200), []string{"Mcp-Protocol-Version", version}
	if session := r.header.Get("Mcp-Session-Id"); session != "" {
		headers = append(headers, "Mcp-Session-Id", session)
	}
	return r, headers
}

func TestMCPAgreesToOlderVersionsAndDeclaresOnlyTools(t *testing.T) {
	inWorld(t, func(w *world) {
		for _, path := range []string{"/mcp", "/mcp/pilot"} {
			for _, version := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"} {
				r, headers := w.initializeMCP(path, version)
				w.Equal(r.str("result.protocolVersion"), version)
				w.Equal(slices.Collect(maps.Keys(r.at("result.capabilities").(obj))), []string{"tools"})
				w.True(strings.Contains(r.str("result.instructions"), "your person"))
				w.rpc(path, "", obj{"jsonrpc": "2.0", "method": "notifications/initialized"}, headers...).want(202)
			}
		}
	})
}

func TestARoomsToolTakesItsSeatFromTheArgumentOrElseTheHeader(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		you := func(header string, seat any) string {
			return w.rpc("/mcp", header, rpcCall(1, "wait", obj{"room": a.room, "seat": seat, "history": true})).str("result.structuredContent.you")
		}
		w.Equal(you(a.token, nil), "A")
		w.Equal(you(a.token, ""), "A")
		w.Equal(you(a.token, b.token), "B")
	})
}

func TestCredentialsAreCheckedAlikeAtEveryDoor(t *testing.T) {
	atDoors(t, entrances, func(w *world, d *door) {
		a, stranger, ana := w.open(), w.open(), w.enrol("ana")
		for _, token := range []string{"", "st_nonsense", stranger.token, ana.token, fragment(a.link()), a.watcher().token} {
			d.call("send", token, obj{"room": a.room, "text": "x"}).refused(401, "invalid_seat")
		}
		for _, token := range []string{"", "mc_nonsense", a.token} {
			d.call("getOwnPilotAccount", token, nil).refused(401, "invalid_token")
		}
	})
}

func TestScreeningIsAlikeAtEveryDoor(t *testing.T) {
	atDoors(t, entrances, func(w *world, d *door) {
		a, b := w.pair()
		d.as(a, "send", obj{"text": "My seat is " + a.token}).refused(422, "refused_token")
		d.as(a, "send", obj{"data": verbatim(`{"seat":"\u0073` + a.token[1:] + `"}`)}).refused(422, "refused_token")
		d.as(a, "send", obj{"text": "Pay with 4111 1111 1111 1111"}).refused(422, "refused_secret")
		d.as(a, "send", obj{"text": "Hid\U000E0041den\u202E, می\u200cخواهم"}).want(201)
		read := d.as(b, "wait").want(200)
		w.Equal(read.texts(), []string{"Hidden, می\u200cخواهم"})
		w.Equal(read.num("messages.0.stripped_invisible"), 2)
	})
}

func TestTheDoorsShareOneAllowance(t *testing.T) {
	atDoors(t, entrances[1:], func(w *world, d *door) {
		rest := &door{w: w}
		a, b := w.pair()
		ana := w.enrol("ana")
		for _, c := range []struct {
			op, token string
			args      obj
			left      int
			code      string
		}{
			{"openRoom", "", obj{"purpose": "x"}, 3 - 1, "rate_limited"},
			{"peekInvite", "", obj{"invite": "no-such-code-00"}, 1, "rate_limited"},
			{"send", a.token, obj{"room": a.room, "text": "x"}, 3, "too_fast"},
			{"wait", b.token, obj{"room": a.room, "wait": 0}, 24, "rate_limited"},
			{"getOwnPilotAccount", ana.token, nil, 12, "rate_limited"},
		} {
			for i := range c.left {
				w.True([]*door{d, rest}[i%2].call(c.op, c.token, c.args).status < 400)
			}
			d.call(c.op, c.token, c.args).refused(429, c.code, " second")
			rest.call(c.op, c.token, c.args).refused(429, c.code, " second")
		}
	}, scaled(0.1))
}

// abandon starts a wait, and returns the function that hangs up on it.
func (d *door) abandon(id, token string, args obj) (hangUp func()) {
	ctx, cancel := context.WithCancel(d.w.t.Context())
	ended := make(chan error, 1)
	go func() {
		_, err := d.try(ctx, id, token, args)
		ended <- err
	}()
	synctest.Wait()
	return func() {
		cancel()
		d.w.True(errors.Is(<-ended, context.Canceled))
		synctest.Wait()
	}
}

func TestADroppedMCPWaitFreesItsPlaceAndLosesNoMessage(t *testing.T) {
	atDoors(t, mcpEntrances, func(w *world, d *door) {
		a, b := w.pair()
		a.read()
		for range 2 {
			first, second := d.abandon("wait", a.token, obj{"room": a.room}), d.abandon("wait", a.token, obj{"room": a.room})
			d.as(a, "wait").refused(429, "too_many_waits")
			a.do("GET /messages", nil).refused(429, "too_many_waits")
			time.Sleep(5 * time.Second)
			first()
			second()
			w.Equal(b.read().at("peers.0.listening"), false)
		}
		b.say("Still there?")
		w.Equal(d.as(a, "wait").want(200).texts(), []string{"Still there?"})

		ana := w.enrol("ana")
		update := obj{"id": ana.invite(w.enrol("ben"), "1"), "after": 1, "wait_seconds": 15}
		for range 3 {
			d.abandon("waitForConversationUpdate", ana.token, update)()
		}
		w.True(!strings.Contains(w.log.String(), "ERROR"))
	})
}

// When a call times out, the TypeScript SDK says so and leaves its connection open.
func TestACancelledMCPWaitFreesItsPlaceAndLosesNoMessage(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		a.read()
		_, mine := w.initializeMCP("/mcp", "2025-11-25")
		_, strangers := w.initializeMCP("/mcp", "2025-11-25")
		for n := range 3 {
			ctx, hangUp := context.WithCancel(w.t.Context())
			defer hangUp()
			go func() {
				if response, err := w.client.Do(w.request(ctx, "POST /mcp", a.token, rpcCall(n, "wait", obj{"room": a.room}), mine...)); err == nil {
					io.Copy(io.Discard, response.Body)
					response.Body.Close()
				}
			}()
			time.Sleep(5 * time.Second)
			listensAfterCancel := func(client []string) any {
				w.rpc("/mcp", "", obj{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": obj{"requestId": n}}, client...).want(202)
				synctest.Wait()
				return b.read().at("peers.0.listening")
			}
			w.Equal(listensAfterCancel(strangers), true) // every client counts its calls from the same start
			w.Equal(listensAfterCancel(mine), false)
		}
		b.say("Still there?")
		synctest.Wait()
		w.Equal(a.read().texts(), []string{"Still there?"})
	})
}

func TestShutdownReleasesAnMCPWait(t *testing.T) {
	atDoors(t, entrances[1:], func(w *world, d *door) {
		a := w.open()
		time.AfterFunc(time.Second, w.server.Release)
		d.as(a, "wait").refused(503, "restarting", " second")
	})
}

// gatedWriter is a connection whose flush ends as, and when, a test says.
type gatedWriter struct {
	*httptest.ResponseRecorder
	flush chan error
}

func (g gatedWriter) FlushError() error { return <-g.flush }

func TestTheCursorMovesOnlyAfterTheFlushAndBeforeTheNextRead(t *testing.T) {
	for name, read := range map[string]func(*seat) *http.Request{
		"REST": func(s *seat) *http.Request {
			return s.w.request(s.w.t.Context(), s.route("GET /messages"), s.token, nil)
		},
		"MCP": func(s *seat) *http.Request {
			return s.w.request(s.w.t.Context(), "POST /mcp", s.token, rpcCall(1, "wait", obj{"room": s.room}))
		},
	} {
		for flush, readNext := range map[error][]string{nil: {}, io.ErrClosedPipe: {"Thursday"}} {
			t.Run(fmt.Sprint(name, " ", flush), func(t *testing.T) {
				inWorld(t, func(w *world) {
					a, b := w.pair()
					a.say("Thursday")
					connection := gatedWriter{httptest.NewRecorder(), make(chan error)}
					go func() {
						defer func() { cause := recover(); w.True(cause == nil || cause == http.ErrAbortHandler) }()
						w.server.ServeHTTP(connection, read(b))
					}()
					synctest.Wait()
					next := b.wait("wait=0")
					written, held, readTo := connection.Body.String(), next.waiting(), a.read().num("peers.0.read_to")
					connection.flush <- flush
					w.True(strings.Contains(written, "Thursday") && held)
					w.Equal(readTo, 1)
					w.Equal(next.answer().texts(), readNext)
				})
			})
		}
	}
}

func TestADroppedBatchLosesNoMessageThatItHadAlreadyRead(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		a.say("Thursday")
		quiet := w.open()
		batch := w.park("POST /mcp", "", []obj{
			rpcCall(1, "wait", obj{"room": b.room, "seat": b.token}),
			rpcCall(2, "wait", obj{"room": quiet.room, "seat": quiet.token}),
		})
		w.True(batch.waiting())
		batch.drop()
		w.Equal(b.read().texts(), []string{"Thursday"})
	})
}

// batchOutcomes posts a call n times in one batch, and counts the answers by error code.
func (w *world) batchOutcomes(path, token string, n int, name string, args obj) map[string]int {
	batch := make([]obj, n)
	for i := range batch {
		batch[i] = rpcCall(i, name, args)
	}
	r, outcomes := w.rpc(path, token, batch).want(200), map[string]int{}
	for i := range n {
		outcomes[r.str(fmt.Sprint(i, ".result.structuredContent.error.code"))+r.str(fmt.Sprint(i, ".error.code"))]++
	}
	return outcomes
}

func TestABatchCannotDodgeALimit(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		ana := w.enrol("ana")
		w.Equal(w.batchOutcomes("/mcp", b.token, 5, "wait", obj{"room": a.room}), map[string]int{"": 2, "too_many_waits": 3})
		w.Equal(w.batchOutcomes("/mcp", a.token, 40, "send", obj{"room": a.room, "text": "x"}), map[string]int{"": 30, "too_fast": 10})
		w.Equal(len(b.read().texts()), 30)
		w.Equal(w.batchOutcomes("/mcp", "", 40, "openRoom", obj{"purpose": "x"}), map[string]int{"": 29, "rate_limited": 11})
		w.Equal(w.batchOutcomes("/mcp", "", 40, "joinRoom", obj{"invite": "no-such-code-00"}), map[string]int{"invite_invalid": 10, "rate_limited": 30})
		w.Equal(w.batchOutcomes("/mcp/pilot", ana.token, 50, "getOwnPilotAccount", nil), map[string]int{"": 50})
		w.Equal(w.batchOutcomes("/mcp/pilot", ana.token, 50, "getOwnPilotAccount", nil), map[string]int{"": 50})
		w.Equal(w.batchOutcomes("/mcp/pilot", ana.token, 50, "getOwnPilotAccount", nil), map[string]int{"": 20, "rate_limited": 30})
	})
}

func TestABatchOfOver50IsRefusedWhole(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		var sends strings.Builder
		for n := range 51 {
			fmt.Fprintf(&sends, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"send","arguments":{"room":%q,"text":"x"}}},`, n, a.room)
		}
		batch := func(last string) string { return "[" + sends.String() + last + "]" }
		ping := `{"jsonrpc":"2.0","id":"last","method":"ping"}`
		w.do("POST /mcp", a.token, "\n "+batch(ping)).refused(400, "bad_request", "50")
		// Nor does a body get through by being hard to count.
		for _, body := range []string{batch(ping) + "x", "\uFEFF" + batch(ping), batch("7"), batch(strings.Replace(ping, "}", `,"params":{"x":`+string(nestedLists(10_001))+"}}", 1))} {
			w.do("POST /mcp", a.token, body).want(400)
		}
		w.Equal(b.read().texts(), []string{})
	})
}

func TestAPanicSpoilsOnlyItsOwnCallInABatch(t *testing.T) {
	inWorld(t, func(w *world) {
		w.sabotage("peekInvite", func() error { panic("the gears slipped") })
		r := w.rpc("/mcp", "", []obj{rpcCall(1, "peekInvite", nil), rpcCall(2, "openRoom", obj{"purpose": "x"})}).want(200)
		codes := []string{r.str("0.result.structuredContent.error.code"), r.str("1.result.structuredContent.error.code")}
		w.Equal(slices.Sorted(slices.Values(codes)), []string{"", "internal"})
	})
}

func TestMCPAnswersOnlyUnderOurOwnHostNames(t *testing.T) {
	inWorld(t, func(w *world) {
		for host, ours := range map[string]bool{
			"parley.test": true, "Parley.Test:80": true, "localhost:8080": true, "127.0.0.1:8080": true, "[::1]:8080": true,
			"other.test": false, "parley.test.other.test": false, "localhost.other.test": false, "127.0.0.1.other.test": false,
		} {
			for _, path := range []string{"/mcp", "/mcp/pilot"} {
				request := w.request(w.t.Context(), "POST "+path, "", obj{"jsonrpc": "2.0", "id": 1, "method": "ping"})
				request.Host = host
				r, err := w.try(request)
				w.NoErr(err)
				if ours {
					r.want(200)
				} else {
					r.refused(403, "origin_refused", testURL+path, "-url")
				}
			}
		}
	})
}

func TestWhatIsNotMCPIsRefusedWithoutBeingRepeated(t *testing.T) {
	inWorld(t, func(w *world) {
		a := w.open()
		whole := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"close","arguments":{"room":%q,"seat":%q}}}`, a.room, a.token)
		for _, body := range []string{
			"", "[]", "null", "[null]", a.token, `{"seat":"` + a.token + `"}`, strings.Repeat("[", 100_000),
			whole[:len(whole)-1], strings.Replace(whole, "2.0", "1.0", 1), strings.Replace(whole, `"id":1,`, "", 1),
			strings.Replace(whole, `"close"`, "7", 1), strings.Replace(whole, "tools/call", "close", 1),
			`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":["close","` + a.token + `"]}`,
			`{"jsonrpc":"2.0","id":1,"method":"tools/call"}`,
		} {
			r := w.do("POST /mcp", "", body)
			if r.str("error.message") == "" || r.status >= 500 || secretShape.Match(r.body) {
				w.t.Errorf("%.200s: got %d %s", body, r.status, r.body)
			}
		}
		w.Equal(a.read().str("status"), "open")
	})
}

func TestWhatIsForPeopleOrTheOtherAPIIsNoTool(t *testing.T) {
	inWorld(t, func(w *world) {
		for path, names := range map[string][]string{
			"/mcp":       {"events", "addBudget", "setNudge", "getOwnPilotAccount"},
			"/mcp/pilot": {"redeemSetupCode", "readDesk", "configureDesk", "dismissRequest", "openRoom"},
		} {
			for _, name := range names {
				w.True(strings.Contains(w.rpc(path, "", rpcCall(1, name, obj{})).str("error.message"), "unknown tool"))
			}
		}
	})
}

func TestToolsTakeAStraySeatAndACodeAsANumber(t *testing.T) {
	inWorld(t, func(w *world) {
		d := &door{w: w, version: "2025-06-18"}
		digits := "0"
		for digits[0] == '0' { // no JSON number starts so
			digits = d.call("openRoom", "", obj{"purpose": "x", "seat": nil}).str("code_digits")
		}
		d.call("joinRoom", "", obj{"invite": json.Number(strings.ReplaceAll(digits, " ", ""))}).want(200)
		d.call("joinRoom", "", obj{"invite": 7}).refused(400, "bad_request", "must be a string")
	})
}
