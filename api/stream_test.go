package api

import (
	"bufio"
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// roomFeed is an open event stream.
type roomFeed struct {
	w      *world
	frames chan roomFrame
	done   chan struct{}
	cancel context.CancelFunc
}

// roomFrame is an event's fields by name; a comment's name is "".
type roomFrame map[string]string

func (s *seat) listen(headers ...string) *roomFeed {
	w := s.w
	w.t.Helper()
	ctx, cancel := context.WithCancel(w.t.Context())
	response, err := w.client.Do(w.request(ctx, s.route("GET /events"), s.token, nil, headers...))
	w.NoErr(err)
	w.Equal(response.StatusCode, 200)
	w.Equal(response.Header.Get("Content-Type"), "text/event-stream")
	f := &roomFeed{w, make(chan roomFrame, 1000), make(chan struct{}), cancel}
	go func() {
		defer close(f.done)
		defer response.Body.Close()
		lines, frame := bufio.NewScanner(response.Body), roomFrame{}
		lines.Buffer(nil, 1<<20)
		for lines.Scan() {
			if name, value, ok := strings.Cut(lines.Text(), ": "); ok {
				frame[name] = value
			} else {
				f.frames <- frame
				frame = roomFrame{}
			}
		}
	}()
	synctest.Wait()
	return f
}

// take gives the frames that have come since the last take.
func (f *roomFeed) take() (frames []roomFrame) {
	synctest.Wait()
	for len(f.frames) > 0 {
		frames = append(frames, <-f.frames)
	}
	return frames
}

// envelope holds an event's data to the schema of a read's answer.
func (f *roomFeed) envelope(frame roomFrame) *reply {
	r := newReply(f.w.t, 200, nil, []byte(frame["data"]))
	f.w.NoErr(validateAnswer("GET", "/v1/rooms/any/messages", r))
	f.w.Equal(frame["id"], r.str("cursor"))
	return r
}

func (f *roomFeed) texts() []string {
	texts := []string{}
	for _, frame := range f.take() {
		if frame["event"] == "envelope" {
			texts = append(texts, f.envelope(frame).texts()...)
		}
	}
	return texts
}

func (f *roomFeed) over() bool {
	synctest.Wait()
	select {
	case <-f.done:
		return true
	default:
		return false
	}
}

func (f *roomFeed) hangUp() {
	f.cancel()
	<-f.done
	synctest.Wait()
}

func TestAStreamSendsBytesAtOnceAndACommentEveryFifteenSeconds(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		events := b.listen()
		for range 5 {
			frames := events.take()
			w.Equal(len(frames), 1)
			w.True(frames[0][""] != "")
			time.Sleep(15*time.Second - time.Millisecond)
			w.Equal(len(events.take()), 0)
			time.Sleep(time.Millisecond)
		}
		a.say("Later than any write timeout")
		w.Equal(events.texts(), []string{"Later than any write timeout"})
	})
}

func TestAStreamStartsAtTheCursorAndMovesIt(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		a.say("Read")
		b.read()
		a.say("Unread")
		events := b.listen()
		b.say("My own")
		a.say("Live\n\nevent: end\n")
		w.Equal(events.texts(), []string{"Unread", "Live\n\nevent: end\n"})
		w.Equal(b.read().texts(), []string{})
	})
}

func TestAStreamResumesAtLastEventID(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		seen := a.say("Seen").str("n")
		a.say("Missed")
		b.read()
		w.Equal(b.listen("Last-Event-ID", seen).texts(), []string{"Missed"})
		w.Equal(b.read().texts(), []string{})
		for _, id := range []string{"4", "-1", "two"} {
			b.do("GET /events", nil, "Last-Event-ID", id).refused(400, "bad_request", "Last-Event-ID")
		}
	})
}

func TestAStreamCatchesUpOnMoreThanOneAnswerHolds(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		for range 3 {
			a.say(largestText)
		}
		w.Equal(len(b.listen().texts()), 3)
	})
}

func TestAStreamLastsThirtyMinutesAndAsksToBeResumed(t *testing.T) {
	inWorld(t, func(w *world) {
		events := w.open(obj{"idle_minutes": 60}).listen()
		time.Sleep(30*time.Minute - time.Millisecond)
		w.True(!events.over())
		time.Sleep(time.Millisecond)
		w.True(events.over())
		frames := events.take()
		w.True(strings.Contains(frames[len(frames)-1][""], "Last-Event-ID"))
	})
}

func TestAStreamEndsWithItsRoom(t *testing.T) {
	for status, end := range roomEndings {
		inWorld(t, func(w *world) {
			a, b := w.pair()
			a.say("Hello")
			time.Sleep(time.Second)
			during := b.listen()
			end(a, b, time.Second)
			for _, events := range []*roomFeed{during, b.listen()} {
				w.True(events.over())
				frames := events.take()
				last := frames[len(frames)-1]
				w.Equal(last["event"], "end")
				w.Equal(events.envelope(last).str("status"), status)
			}
		})
	}
}
