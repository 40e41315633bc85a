package api

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"parley/store"
)

const nudgeTopic = "https://ntfy.test/private-topic"

func allowingNudges(w *world) { w.config.NotifyHosts = []string{"ntfy.test", "hooks.test:8443"} }

// Answers of a webhook, besides a status.
const (
	webhookDown = iota
	webhookHangs
)

// webhook stands in for every host that a nudge could reach.
type webhook struct {
	w       *world
	since   time.Time
	answers []int // in turn; the last one repeats

	mu       sync.Mutex
	seconds  []int // when each request came
	requests []string
}

func (h *webhook) RoundTrip(r *http.Request) (*http.Response, error) {
	body, _ := io.ReadAll(cmp.Or[io.ReadCloser](r.Body, http.NoBody))
	h.mu.Lock()
	answer := h.answers[min(len(h.seconds), len(h.answers)-1)]
	h.seconds = append(h.seconds, int(time.Since(h.since).Seconds()))
	h.requests = append(h.requests, fmt.Sprint(r.Method, " ", r.URL, " ", r.Header, " ", string(body)))
	h.mu.Unlock()
	switch answer {
	case webhookDown:
		return nil, errors.New("connection refused")
	case webhookHangs:
		<-r.Context().Done()
		return nil, r.Context().Err()
	}
	return &http.Response{StatusCode: answer, Header: http.Header{"Location": {nudgeTopic + "/moved"}}, Body: http.NoBody}, nil
}

// pass runs the ticker for some seconds, and returns the second of each request so far.
func (h *webhook) pass(seconds int) []int {
	for range seconds {
		time.Sleep(time.Second)
		h.w.sweep()
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return append([]int{}, h.seconds...)
}

// restartAfter stops the server for a while. The sweep at its start is run
// here first, so that it too meets the webhook and not the network.
func (h *webhook) restartAfter(down time.Duration) {
	w := h.w
	w.stop()
	time.Sleep(down)
	st, err := store.Open(w.limits)
	w.NoErr(err)
	server, err := New(st, w.config)
	w.NoErr(err)
	server.nudger.client.Transport = h
	w.NoErr(server.Sweep())
	synctest.Wait()
	server.Close()
	w.NoErr(st.Close())
	w.start()
	w.server.nudger.client.Transport = h
}

func withWebhook(t *testing.T, test func(*world, *webhook), answers ...int) {
	t.Helper()
	if answers == nil {
		answers = []int{200}
	}
	inWorld(t, func(w *world) {
		h := &webhook{w: w, since: time.Now(), answers: answers}
		w.server.nudger.client.Transport = h
		test(w, h)
	}, allowingNudges, roomy)
}

// nudgeScene is a person who wants nudges about one kind of thing.
type nudgeScene struct {
	arrive func() // one more arrives
	read   func()
	end    func() // there is nothing left to read
	optOut func()
	glance func() // not a reading
}

func nudgedPair(w *world) (ana, ben *member, c string, next func() string) {
	ana, ben = w.enrol("ana"), w.enrol("ben")
	c = ana.converse(ben, "k", obj{"purpose": "Confidential"})
	ben.configure(obj{"nudge_url": nudgeTopic, "only_person": true}).want(200)
	n := 0
	return ana, ben, c, func() string { n++; return fmt.Sprint("Confidential ", n) }
}

var nudgeScenes = map[string]func(*world) nudgeScene{
	"a room's message": func(w *world) nudgeScene {
		a, b := w.pair(obj{"purpose": "Confidential", "name": "Confidential"})
		b.watcher().do("POST /nudge", obj{"url": nudgeTopic}).want(200)
		return nudgeScene{
			arrive: func() { a.say("Confidential") },
			read:   func() { b.read() },
			end:    func() { a.do("DELETE", nil).want(200) },
			optOut: func() { b.watcher().do("POST /nudge", obj{"url": ""}).want(200) },
			glance: func() { b.watcher().read("history=true"); b.say("Mine"); a.read() },
		}
	},
	"a Pilot message": func(w *world) nudgeScene {
		ana, ben, c, next := nudgedPair(w)
		return nudgeScene{
			arrive: func() { ana.say(c, next()) },
			read:   func() { ben.messageTexts(c, "") },
			end:    func() { ana.revoke(c) },
			optOut: func() { ben.configure(obj{"stop_nudges": true}).want(200) },
			glance: func() { ben.desk().messageTexts(c, ""); ben.say(c, next()); ana.messageTexts(c, "") },
		}
	},
	"an invitation": func(w *world) nudgeScene {
		ana, ben, c, next := nudgedPair(w)
		return nudgeScene{
			arrive: func() { c = ana.invite(ben, next(), obj{"purpose": "Confidential"}) },
			read:   func() { ben.do("GET /invitations", nil).want(200) },
			end:    func() { ana.do("DELETE /me", nil).want(200) },
			optOut: func() { w.NoErr(w.store.RevokeToken("ben")) },
			glance: func() { ben.do("GET /me", nil).want(200); ana.statusOf(c) },
		}
	},
	"a request": func(w *world) nudgeScene {
		ana, ben, c, next := nudgedPair(w)
		return nudgeScene{
			arrive: func() { ben.approve(ana.propose(c, next())).want(403) },
			read:   func() { ben.overview() },
			end:    func() { ben.revoke(c) },
			optOut: func() { ben.desk().do("DELETE /me", nil).want(200) },
			glance: func() { ben.statusOf(c); ana.overview() },
		}
	},
}

func TestANudgeComesOnceAfter30SecondsUnread(t *testing.T) {
	for story, test := range map[string]func(*world, *webhook, nudgeScene){
		"and again only for what follows a reading": func(w *world, h *webhook, s nudgeScene) {
			h.pass(10)
			s.glance()
			w.Equal(h.pass(90), []int{30})
			s.read()
			s.arrive()
			w.Equal(h.pass(60), []int{30, 130})
		},
		"with no content or secret": func(w *world, h *webhook, _ nudgeScene) {
			w.Equal(h.pass(30), []int{30})
			w.True(strings.HasPrefix(h.requests[0], "POST "+nudgeTopic+" ") && len(h.requests[0]) < 250)
			w.Equal(regexp.MustCompile(`(?i)confidential|\b(ana|ben)\b|\b(st|wt|iv|mc|dk|rm)_|[0-9a-f]{8}-`).FindString(h.requests[0]), "")
		},
		"counted afresh after a reading": func(w *world, h *webhook, s nudgeScene) {
			h.pass(5)
			s.read()
			h.pass(15)
			s.arrive()
			w.Equal(h.pass(60), []int{50})
		},
		"unless it is read":          func(w *world, h *webhook, s nudgeScene) { h.pass(29); s.read(); w.Equal(h.pass(60), []int{}) },
		"unless it has ended":        func(w *world, h *webhook, s nudgeScene) { h.pass(29); s.end(); w.Equal(h.pass(60), []int{}) },
		"unless no longer asked for": func(w *world, h *webhook, s nudgeScene) { h.pass(29); s.optOut(); w.Equal(h.pass(60), []int{}) },
		"across restarts": func(w *world, h *webhook, s nudgeScene) {
			h.restartAfter(10 * time.Second)
			w.Equal(h.pass(30), []int{30})
			h.restartAfter(0)
			w.Equal(h.pass(60), []int{30})
			s.read()
			s.arrive()
			h.restartAfter(100 * time.Second)
			w.Equal(h.pass(60), []int{30, 200})
		},
		"unless its host is no longer allowed": func(w *world, h *webhook, _ nudgeScene) {
			w.config.NotifyHosts = []string{"hooks.test"}
			h.restartAfter(0)
			w.Equal(h.pass(60), []int{})
		},
	} {
		for kind, stage := range nudgeScenes {
			t.Run(story+"/"+kind, func(t *testing.T) {
				t.Parallel()
				withWebhook(t, func(w *world, h *webhook) {
					scene := stage(w)
					scene.arrive()
					test(w, h, scene)
				})
			})
		}
	}
}

func TestFurtherMessagesNeitherRepeatNorPostponeANudge(t *testing.T) {
	for _, kind := range []string{"a room's message", "a Pilot message"} {
		withWebhook(t, func(w *world, h *webhook) {
			scene := nudgeScenes[kind](w)
			for range 5 {
				scene.arrive()
				h.pass(20)
			}
			w.Equal(h.pass(60), []int{30})
		})
	}
}

func TestAnAgentThatIsListeningCausesNoNudge(t *testing.T) {
	withWebhook(t, func(w *world, h *webhook) {
		a, b := w.pair()
		b.watcher().do("POST /nudge", obj{"url": nudgeTopic}).want(200)
		w.Equal(b.watcher().read().str("nudge_url"), nudgeTopic)
		for _, other := range []*seat{a, a.watcher(), b} {
			w.True(!strings.Contains(string(other.read("history=true").body), "private-topic"))
		}
		waiting := b.wait()
		a.say("Thursday?")
		waiting.answer().want(200)
		w.Equal(h.pass(60), []int{})
	})
}

func TestANudgeIsRetriedTwiceAndFollowsNoRedirect(t *testing.T) {
	for name, c := range map[string]struct {
		answers []int
		want    []int
		failed  bool
	}{
		"taken":      {[]int{204}, []int{30}, false},
		"recovering": {[]int{503, 200}, []int{30, 35}, false},
		"failing":    {[]int{500}, []int{30, 35, 65}, true},
		"limiting":   {[]int{429}, []int{30, 35, 65}, true},
		"down":       {[]int{webhookDown}, []int{30, 35, 65}, true},
		"hanging":    {[]int{webhookHangs}, []int{30, 45, 85}, true},
		"refusing":   {[]int{403}, []int{30}, true},
		"found":      {[]int{302, 200}, []int{30}, true},
		"moved":      {[]int{308, 200}, []int{30}, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			withWebhook(t, func(w *world, h *webhook) {
				nudgeScenes["an invitation"](w).arrive()
				w.Equal(h.pass(300), c.want)
				w.Equal(strings.Contains(w.log.String(), "ntfy.test"), c.failed)
				w.True(!strings.Contains(w.log.String(), "private-topic")) // a topic's name is its password
			}, c.answers...)
		})
	}
}

func TestAHangingWebhookDelaysNoWriteSweepOrShutdown(t *testing.T) {
	for _, stage := range nudgeScenes {
		withWebhook(t, func(w *world, h *webhook) {
			scene := stage(w)
			scene.arrive()
			w.Equal(h.pass(30), []int{30})
			scene.arrive()
			w.sweep()
			w.restart()
			w.Equal(time.Since(h.since), 30*time.Second)
		}, webhookHangs)
	}
}

// nudgeSetters set a URL from the watch page and from the desk, and return the
// answer and the stored URL.
func nudgeSetters(w *world) []func(url string) (*reply, string) {
	watcher, ana := w.open().watcher(), w.enrol("ana")
	return []func(string) (*reply, string){
		func(url string) (*reply, string) {
			return watcher.do("POST /nudge", obj{"url": url}), watcher.read().str("nudge_url")
		},
		func(url string) (*reply, string) {
			return ana.configure(obj{"nudge_url": url}), ana.overview().str("nudge_url")
		},
	}
}

func TestNudgesGoOnlyToAllowedHosts(t *testing.T) {
	withWebhook(t, func(w *world, _ *webhook) {
		for _, set := range nudgeSetters(w) {
			for typed, want := range map[string]string{
				" ntfy.test/topic\n": "https://ntfy.test/topic", "HTTP://NTFY.test/Topic": "http://NTFY.test/Topic", "https://hooks.test:8443/a?b=c": "https://hooks.test:8443/a?b=c",
			} {
				r, stored := set(typed)
				r.want(200)
				w.Equal(stored, want)
			}
			set(nudgeTopic)
			for _, typed := range []string{
				"https://other.test/topic", "https://ntfy.test.other.test/", "https://sub.ntfy.test/", "https://ntfy.test@other.test/", "https://other.test/ntfy.test",
				"https://other.test#ntfy.test", `https://other.test\@ntfy.test/`, "https://hooks.test/", "https://hooks.test:8444/", "ftp://ntfy.test/", "https://", "topic",
			} {
				r, stored := set(typed)
				r.refused(400, "bad_request", "ntfy.test, hooks.test:8443")
				w.Equal(stored, nudgeTopic)
			}
		}
		w.open().do("POST /nudge", obj{"url": nudgeTopic}).refused(401, "invalid_seat") // it is the person's to set
	})
}

func TestWithoutTheFlagThereAreNoNudges(t *testing.T) {
	inWorld(t, func(w *world) {
		for _, set := range nudgeSetters(w) {
			r, stored := set(nudgeTopic)
			r.refused(400, "bad_request", "-notify-hosts")
			w.Equal(stored, "")
		}
		w.True(!strings.Contains(strings.ToLower(string(w.do("GET /openapi.json", "", nil).want(200).body)), "/nudge"))
	})
}

func TestANudgeURLIsErasedWithItsRoomOrAccount(t *testing.T) {
	for _, erase := range []func(*world) func(){
		func(w *world) func() { return nudgeScenes["a room's message"](w).end },
		func(w *world) func() { return nudgeScenes["a request"](w).optOut },
	} {
		withWebhook(t, func(w *world, h *webhook) {
			end := erase(w)
			w.True(w.onDisk("private-topic"))
			end()
			h.pass(5)
			w.True(!w.onDisk("private-topic"))
		})
	}
}
