package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"parley/store"
)

var recordFormat = flag.Int("record-format", 0, "write testdata/format-N from this code; a recorded format is never written again")

// recorded is one request to a stored database, and what its own release answered.
type recorded struct {
	Route  string          `json:"route"`
	Token  string          `json:"token,omitzero"`
	Body   obj             `json:"body,omitzero"`
	Status int             `json:"status"`
	Answer json.RawMessage `json:"answer"`
}

type recording struct {
	Census    store.Census `json:"census"`
	Exchanges []recorded   `json:"exchanges"`
}

// freshFields are new secrets, digests, and sentences that may be reworded.
var freshFields = []string{"token", "desk", "version", "message", "for_your_person", "name_note"}

// replay asks, and takes the boundary out of the answer.
func (w *world) replay(x recorded) *reply {
	var body any
	if x.Body != nil {
		body = x.Body
	}
	r := w.do(x.Route, x.Token, body)
	if b := r.str("boundary"); b != "" {
		return newReply(w.t, r.status, r.header, bytes.ReplaceAll(r.body, []byte(b), []byte("BOUNDARY")))
	}
	return r
}

// saysAllOf reports whether got says all that want did. Later releases may add fields.
func saysAllOf(want, got any) bool {
	switch want := want.(type) {
	case obj:
		got, _ := got.(obj)
		for name, value := range want {
			if _, isText := value.(string); isText && slices.Contains(freshFields, name) {
				value = got[name]
			}
			if got[name] == nil || !saysAllOf(value, got[name]) {
				return false
			}
		}
		return true
	case []any:
		got, _ := got.([]any)
		for i := range want {
			if len(got) != len(want) || !saysAllOf(want[i], got[i]) {
				return false
			}
		}
		return len(got) == len(want)
	default:
		return want == got
	}
}

// Every fake clock starts at the same instant, so the recorded rooms are open
// when the test begins.
func TestEveryReleasedFormatOpensWhole(t *testing.T) {
	folders, _ := filepath.Glob("../testdata/format-*")
	if len(folders) == 0 {
		t.Fatal("no recorded databases")
	}
	for _, folder := range folders {
		read := func(w *world, name string) []byte {
			content, err := os.ReadFile(filepath.Join(folder, name))
			w.NoErr(err)
			return content
		}
		check := func(w *world, census bool, wanted func(recorded) bool) {
			var rec recording
			w.NoErr(json.Unmarshal(read(w, "exchanges.json"), &rec))
			got, err := w.store.Check()
			w.NoErr(err)
			w.True(!census || got == rec.Census)
			for _, x := range rec.Exchanges {
				if !wanted(x) {
					continue
				}
				if r := w.replay(x); r.status != x.Status || !saysAllOf(newReply(w.t, 0, nil, x.Answer).json, r.json) {
					w.t.Errorf("%s: want %d %s\ngot %d %s", x.Route, x.Status, x.Answer, r.status, r.body)
				}
			}
		}
		t.Run(filepath.Base(folder)+" database", func(t *testing.T) {
			inWorld(t, func(w *world) {
				check(w, true, func(recorded) bool { return true })
				reports, err := w.store.Reports()
				w.NoErr(err)
				evidence, err := w.store.Evidence(reports[0].Report.Receipt)
				w.NoErr(err)
				w.Equal(evidence.Entries[1].Text, "a threat")

				// The deadline index has come through too.
				time.Sleep(11 * 24 * time.Hour)
				w.sweep()
				census, err := w.store.Check()
				w.NoErr(err)
				w.Equal(census, store.Census{Accounts: 4})
			}, func(w *world) { w.NoErr(os.WriteFile(store.Path(w.dir), read(w, "parley.db"), 0o600)) })
		})
		t.Run(filepath.Base(folder)+" backup", func(t *testing.T) {
			inWorld(t, func(w *world) {
				check(w, false, func(x recorded) bool {
					return !strings.Contains(x.Route, " /v1") && !strings.HasSuffix(x.Route, "/setup")
				})
			}, func(w *world) { w.NoErr(store.Restore(w.dir, bytes.NewReader(read(w, "parley.backup")))) })
		})
	}
}

func TestRecordFormat(t *testing.T) {
	if *recordFormat == 0 {
		t.Skip("run with -record-format N, once, when a new format is released")
	}
	folder := fmt.Sprintf("../testdata/format-%d", *recordFormat)
	if _, err := os.Stat(folder); !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(folder, "exists")
	}
	inWorld(t, func(w *world) {
		rec := recording{Exchanges: append(w.everyPilotRecord(), w.everyRoomRecord()...)}
		var backup bytes.Buffer
		w.NoErr(w.store.Backup(&backup))
		status, err := w.store.Status()
		w.NoErr(err)
		database, err := os.ReadFile(store.Path(w.dir))
		w.NoErr(err)
		rec.Census, err = w.store.Check()
		w.NoErr(err)

		for i, x := range rec.Exchanges {
			r := w.replay(x)
			rec.Exchanges[i].Status, rec.Exchanges[i].Answer = r.status, r.body
		}
		exchanges, err := json.MarshalIndent(rec, "", " ")
		w.NoErr(err)
		w.NoErr(os.MkdirAll(folder, 0o755))
		for name, content := range map[string][]byte{"parley.db": database[:status.BytesAllocated], "parley.backup": backup.Bytes(), "exchanges.json": exchanges} {
			w.NoErr(os.WriteFile(filepath.Join(folder, name), content, 0o644))
		}
	}, roomy, func(w *world) { w.config.NotifyHosts = []string{"ntfy.example"} })
}

func (w *world) everyRoomRecord() []recorded {
	history := func(s *seat) recorded {
		return recorded{Route: s.route("GET /messages?wait=0&history=true"), Token: s.token}
	}
	peek := func(invite string) recorded {
		return recorded{Route: "POST /v1/invites/peek", Body: obj{"invite": invite}}
	}

	waiting := w.open(obj{"code": true, "idle_minutes": 360})
	closer, witness := w.pair()
	closer.do("POST /leave", obj{"close": true, "summary": "Thursday"}).want(200)
	accused, reporter := w.pair()
	accused.say("a threat")
	reporter.do("POST /leave", obj{"report": obj{"reason": "threats_or_harassment", "details": "see above"}}).want(200)

	host, intruder := w.pair(obj{"seats": 4, "max_messages": 5, "name": "Host"})
	link := host.do("POST /invites", nil).want(201).str("link")
	guest, leaver := w.join(link, obj{"as": "person", "name": "System"}), w.join(link)
	rejoin := obj{"invite": link, "id": "0123456789abcdef"}
	w.join(link, rejoin)
	guest.say("Hello\u200b, https://example.org", obj{"data": json.RawMessage(`{"n":12345678901234567890}`), "id": "g1"})
	leaver.do("POST /leave", obj{"summary": "Not for me"}).want(200)
	host.watcher().do("POST /budget", obj{"add": 2}).want(200)
	host.watcher().do("POST /nudge", obj{"url": "ntfy.example/topic"}).want(200)

	a, b := w.pair()
	a.say("filed and read")
	b.read()
	w.sweep()
	a.say("still in the journal", obj{"id": "a2", "done": true})

	return []recorded{
		peek(waiting.link()), peek(waiting.arrival.str("code")), peek(waiting.arrival.str("code_digits")), peek(a.link()), peek(closer.link()),
		history(witness), history(accused), history(intruder), history(host.watcher()), history(leaver), history(guest),
		{Route: "POST /v1/join", Body: rejoin},
		{Route: b.route("GET /messages?wait=0"), Token: b.token}, history(a),
		{Route: a.route("POST /messages"), Token: a.token, Body: obj{"text": "still in the journal", "id": "a2", "done": true}},
		{Route: guest.route("POST /messages"), Token: guest.token, Body: obj{"text": "something else", "id": "g1"}},
	}
}

func (w *world) everyPilotRecord() (exchanges []recorded) {
	ask := func(m *member, route string, body obj) {
		exchanges = append(exchanges, recorded{Route: m.route(route), Token: m.token, Body: body})
	}
	ana, ben, cleo := w.enrol("ana"), w.enrol("ben"), w.enrol("cleo")
	w.NoErr(w.store.RevokeToken("cleo"))
	unused, err := w.store.IssueSetup("dev", "Dev", false)
	w.NoErr(err)

	agreed, declined, revoked := ana.converse(ben, "agreed"), ana.invite(ben, "declined"), ben.converse(ana, "revoked")
	ben.do("POST /invitations/"+declined+"/respond", obj{"decision": "decline"}).want(200)
	ana.do("POST /conversations/"+revoked+"/revoke", nil).want(200)
	ben.desk().do("POST /desk/settings", obj{"only_person": true, "nudge_url": "ntfy.example/ben"}).want(200)
	pending := ana.invite(ben, "pending", obj{"expires_in_hours": 72})
	ana.say(agreed, "Is Thursday free?")
	both, one := ana.propose(agreed, "Thursday"), ben.propose(agreed, "Friday")
	ana.do("POST /proposals/"+both+"/approve", nil).want(200)
	ben.desk().do("POST /proposals/"+both+"/approve", nil).want(200)
	ben.do("POST /proposals/"+one+"/approve", nil).want(403)

	ask(cleo, "GET /me", nil)
	ask(ana, "GET /invitations", nil)
	ask(ben.desk(), "GET /desk", nil)
	for _, id := range []string{agreed, declined, revoked, pending} {
		ask(ben, "GET /conversations/"+id+"/events", nil)
		ask(ben, "GET /conversations/"+id+"/messages", nil)
	}
	ask(ana, "GET /proposals/"+both+"/receipt", nil)
	ask(ana, "POST /invitations", obj{"recipient_handle": "ben", "purpose": "Plan a dinner", "scope": "Free evenings", "idempotency_key": "agreed"})
	ask(ana, "POST /conversations/"+agreed+"/messages", obj{"text": "Is Thursday free?", "idempotency_key": "Is Thursday free?"})
	return append(exchanges, recorded{Route: "GET /.well-known/jwks.json"}, recorded{Route: "POST " + pilot + "/setup", Body: obj{"code": unused.Secret}})
}
