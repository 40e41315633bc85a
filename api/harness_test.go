package api

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/matryer/is"

	"parley/api/internal/memnet"
	"parley/relay"
	"parley/store"
)

const (
	testURL = "http://parley.test"
	pilot   = "/api/muse-collusion/v1"
)

// world is a real store and a real HTTP server, in fake time: time.Sleep
// moves the clock, and synctest.Wait lets everything else come to rest.
type world struct {
	*is.I
	t      *testing.T
	dir    string
	config Config
	limits store.Config
	store  *store.Store
	server *Server
	client *http.Client
	log    syncBuffer
	stop   func()
}

// setting changes a world before it starts.
type setting func(*world)

func scaled(scale float64) setting {
	return func(w *world) { w.config.LimitScale, w.limits.Caps = scale, relay.ScaledCaps(scale) }
}

// roomy lifts the rate limits, whose windows fake time does not move, and
// keeps the caps on stored things.
func roomy(w *world) { w.config.LimitScale = 1e6 }

// inWorld runs a test, and then checks the whole database.
func inWorld(t *testing.T, test func(w *world), settings ...setting) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, settings...)
		defer func() { w.stop() }()
		test(w)
		_, err := w.store.Check()
		w.NoErr(err)
	})
}

func newWorld(t *testing.T, settings ...setting) *world {
	w := &world{I: is.New(t), t: t, dir: t.TempDir()}
	log := slog.New(slog.NewTextHandler(&w.log, nil))
	w.config = Config{URL: testURL, Version: "test", LimitScale: 1, Log: log}
	w.limits = store.Config{Dir: w.dir, Caps: relay.ScaledCaps(1), MaxData: 1e9, Log: log}
	for _, change := range settings {
		change(w)
	}
	w.start()
	return w
}

func (w *world) start() {
	var err error
	w.store, err = store.Open(w.limits)
	w.NoErr(err)
	w.server, err = New(w.store, w.config)
	w.NoErr(err)
	w.NoErr(w.server.Sweep())
	listener := memnet.Listen()
	port := &http.Server{Handler: w.server}
	go port.Serve(listener)
	transport := &http.Transport{DialContext: listener.DialContext}
	w.client = &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	w.stop = sync.OnceFunc(func() {
		w.server.Release()
		synctest.Wait()
		transport.CloseIdleConnections()
		port.Close()
		synctest.Wait()
		w.server.Close()
		w.NoErr(w.store.Close())
	})
}

func (w *world) restart() {
	w.stop()
	w.start()
}

// sweep is one beat of the ticker.
func (w *world) sweep() {
	w.Helper()
	synctest.Wait()
	w.NoErr(w.server.Sweep())
	synctest.Wait()
}

// onDisk reports whether any file in the data folder holds the text.
func (w *world) onDisk(text string) bool {
	synctest.Wait()
	files, err := os.ReadDir(w.dir)
	w.NoErr(err)
	for _, file := range files {
		content, err := os.ReadFile(filepath.Join(w.dir, file.Name()))
		w.NoErr(err)
		if bytes.Contains(content, []byte(text)) {
			return true
		}
	}
	return false
}

type syncBuffer struct {
	mu sync.Mutex
	b  strings.Builder
}

func (s *syncBuffer) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.b.Write(p)
}

func (s *syncBuffer) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.b.String()
}

type obj = map[string]any

// request makes "METHOD /path". A string body goes as it is, nil is no body,
// and anything else is encoded. headers are names and values in turn.
func (w *world) request(ctx context.Context, route, token string, body any, headers ...string) *http.Request {
	method, path, _ := strings.Cut(route, " ")
	text, raw := body.(string)
	if !raw && body != nil {
		encoded, err := json.Marshal(body)
		w.NoErr(err)
		text = string(encoded)
	}
	request, err := http.NewRequestWithContext(ctx, method, testURL+path, strings.NewReader(text))
	w.NoErr(err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	return request
}

// do makes a request, and validates its answer against the documents.
func (w *world) do(route, token string, body any, headers ...string) *reply {
	w.t.Helper()
	r, err := w.try(w.request(w.t.Context(), route, token, body, headers...))
	w.NoErr(err)
	return r
}

func (w *world) try(request *http.Request) (*reply, error) {
	w.t.Helper()
	response, err := w.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	r := newReply(w.t, response.StatusCode, response.Header, body)
	if err := validateAnswer(request.Method, request.URL.Path, r); err != nil {
		w.t.Errorf("%s %s answered %d %s\n%v", request.Method, request.URL.Path, r.status, body, err)
	}
	return r, nil
}

// parked is a request that runs in the background.
type parked struct {
	w      *world
	since  time.Time
	done   chan struct{}
	hangUp context.CancelFunc
	reply  *reply
	err    error
	took   time.Duration
}

// park starts a request, and returns once it has been answered or is waiting.
func (w *world) park(route, token string, body any, headers ...string) *parked {
	ctx, cancel := context.WithCancel(w.t.Context())
	p := &parked{w: w, since: time.Now(), done: make(chan struct{}), hangUp: cancel}
	request := w.request(ctx, route, token, body, headers...)
	go func() {
		defer close(p.done)
		p.reply, p.err = w.try(request)
		p.took = time.Since(p.since)
	}()
	synctest.Wait()
	return p
}

func (p *parked) waiting() bool {
	synctest.Wait()
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

// answer lets time pass until the answer comes.
func (p *parked) answer() *reply {
	p.w.Helper()
	<-p.done
	p.w.NoErr(p.err)
	return p.reply
}

func (p *parked) drop() {
	p.hangUp()
	<-p.done
	synctest.Wait()
}

type reply struct {
	t      *testing.T
	status int
	header http.Header
	body   []byte
	json   any
}

func newReply(t *testing.T, status int, header http.Header, body []byte) *reply {
	r := &reply{t: t, status: status, header: header, body: body}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	decoder.Decode(&r.json)
	return r
}

func (r *reply) want(status int) *reply {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("want %d, got %d %s", status, r.status, r.body)
	}
	return r
}

// refused checks a refusal, and that its sentence has each of the phrases.
func (r *reply) refused(status int, code string, phrases ...string) *reply {
	r.t.Helper()
	if r.status != status || r.str("error.code") != code {
		r.t.Fatalf("want %d %s, got %d %s", status, code, r.status, r.body)
	}
	for _, phrase := range phrases {
		if !strings.Contains(r.str("error.message"), phrase) {
			r.t.Fatalf("want %q in %s", phrase, r.body)
		}
	}
	return r
}

// at follows a path such as "messages.0.text", and gives nil if it leads nowhere.
func (r *reply) at(path string) any {
	value := r.json
	for step := range strings.SplitSeq(path, ".") {
		switch v := value.(type) {
		case obj:
			value = v[step]
		case []any:
			i, err := strconv.Atoi(step)
			if err != nil || i >= len(v) {
				return nil
			}
			value = v[i]
		default:
			return nil
		}
	}
	return value
}

func (r *reply) str(path string) string {
	if r.at(path) == nil {
		return ""
	}
	return fmt.Sprint(r.at(path))
}

func (r *reply) num(path string) int {
	r.t.Helper()
	n, err := strconv.Atoi(r.str(path))
	if err != nil {
		r.t.Fatalf("%s is not a whole number in %s", path, r.body)
	}
	return n
}

// column lists one field of each item of a list.
func (r *reply) column(list, field string) []string {
	items, _ := r.at(list).([]any)
	values := []string{}
	for i := range items {
		values = append(values, r.str(fmt.Sprintf("%s.%d.%s", list, i, field)))
	}
	return values
}

// words takes a seat's words out of the envelope's boundary.
func (r *reply) words(path string) string {
	r.t.Helper()
	return r.unwrap(r.str(path))
}

func (r *reply) unwrap(wrapped string) string {
	r.t.Helper()
	b := r.str("boundary")
	words, opens := strings.CutPrefix(wrapped, "<<"+b+"\n")
	words, closes := strings.CutSuffix(words, "\n"+b+">>")
	if wrapped != "" && (!opens || !closes || strings.Contains(words, b)) {
		r.t.Fatalf("%q is not wrapped once in the boundary %s", wrapped, b)
	}
	return words
}

// texts lists an envelope's messages.
func (r *reply) texts() []string {
	r.t.Helper()
	return each(r.column("messages", "text"), r.unwrap)
}
