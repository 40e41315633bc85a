package api

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"parley/relay"
	"parley/store"
)

const (
	streamLifetime = 30 * time.Minute
	keepAliveEvery = 15 * time.Second
)

// stream is a room's events on their way to one caller. It holds one of the
// caller's places until it has been served.
type stream struct {
	server *Server
	pass   store.Pass
	after  uint64
	conn   net.Conn
	turn   turn
}

func (s *Server) events(c *call, _ *inRoom) (*stream, error) {
	var reading relay.Reading
	if id := strings.TrimSpace(c.request.Header.Get("Last-Event-ID")); id != "" {
		after, err := strconv.ParseUint(id, 10, 64)
		if err != nil {
			return nil, relay.Refuse(relay.BadRequest, "Last-Event-ID must be the id of an earlier event: a whole number from 0 up.")
		}
		reading.After = &after
	}
	page, err := s.store.Read(c.pass(), reading)
	if err != nil {
		return nil, err
	}
	return &stream{server: s, pass: c.pass(), after: page.After}, s.attendance.begin(c.secret, streaming)
}

const streamHead = "HTTP/1.1 200 OK\r\n" +
	"Content-Type: text/event-stream\r\n" +
	"Cache-Control: no-store\r\n" +
	"X-Accel-Buffering: no\r\n" + // nginx would otherwise hold events back
	"Connection: close\r\n\r\n" +
	": connected\n\n"

// serve takes the connection over from net/http, whose buffers and deep stack
// would be most of what an idle stream costs.
func (st *stream) serve(w http.ResponseWriter) error {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		st.server.attendance.end(st.pass.Secret, streaming)
		return err
	}
	st.conn = conn
	ctx, hangUp := context.WithCancel(context.Background())
	go func() {
		defer hangUp()
		conn.Read(make([]byte, 1)) // a caller has nothing more to say but goodbye
	}()
	go st.run(ctx)
	return nil
}

func (st *stream) write(frame []byte) error {
	release, err := st.server.memory.reserveAnswer(len(frame))
	st.turn.giveUp()
	if err != nil {
		return err // the stream ends, and its caller resumes it
	}
	defer release()
	st.conn.SetWriteDeadline(time.Now().Add(writeTimeout))
	_, err = st.conn.Write(frame)
	return err
}

func (st *stream) run(ctx context.Context) {
	s := st.server
	defer st.conn.Close()
	defer s.attendance.end(st.pass.Secret, streaming)
	defer func() {
		if cause := recover(); cause != nil {
			s.config.Log.Error("stream failed", "error", panicked(cause))
		}
	}()
	changed, unsubscribe := s.store.Subscribe(store.RoomTopic(st.pass.Room))
	defer unsubscribe()
	keepAlive := time.NewTicker(keepAliveEvery)
	defer keepAlive.Stop()
	end := time.Now().Add(streamLifetime)
	alarm := time.NewTimer(streamLifetime)
	defer alarm.Stop()

	for err := st.write([]byte(streamHead)); err == nil; {
		closesAt, open := st.catchUp(ctx)
		if !open {
			return
		}
		if !time.Now().Before(end) {
			st.write([]byte(": this stream has lasted 30 minutes; resume it with Last-Event-ID\n\n"))
			return
		}
		alarm.Reset(min(time.Until(end), time.Until(closesAt)))
		select {
		case <-changed:
		case <-alarm.C:
		case <-keepAlive.C:
			err = st.write([]byte(": still here\n\n"))
		case <-ctx.Done():
			return
		case <-s.running.Done():
			st.write([]byte(": the server is restarting; resume with Last-Event-ID\n\n"))
			return
		}
	}
}

// catchUp sends all that is new, and reports whether the stream goes on.
func (st *stream) catchUp(ctx context.Context) (closesAt time.Time, open bool) {
	s := st.server
	frame := takeBuffer()
	defer returnBuffer(frame)
	defer st.turn.giveUp()
	for {
		if st.turn.take(ctx, &s.memory) != nil {
			return closesAt, false
		}
		frame.Reset()
		page, err := s.store.Read(st.pass, relay.Reading{After: &st.after})
		if err != nil {
			appendEvent(frame, "end", st.after, s.refusalFor(roomsAPI, err).errorAnswer)
			st.write(frame.Bytes())
			return closesAt, false
		}
		st.after, open = page.Cursor, page.Room.Status == relay.RoomOpen
		if page.News() {
			d := &delivery{to: st.pass.Secret, page: &page}
			envelope := s.envelope(d, false)
			appendEvent(frame, "envelope", page.Cursor, envelope)
			if !open {
				appendEvent(frame, "end", page.Cursor, envelope)
			}
			if s.deliver(ctx, func() error { return st.write(frame.Bytes()) }, d) != nil {
				return closesAt, false
			}
		}
		if !page.More {
			return page.Room.ClosesAt(), open
		}
	}
}

func appendEvent(frame *bytes.Buffer, name string, id uint64, data any) {
	fmt.Fprintf(frame, "event: %s\nid: %d\ndata: ", name, id)
	appendJSON(frame, data)
	frame.WriteByte('\n')
}
