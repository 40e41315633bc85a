package listen

import (
	"net"
	"sync/atomic"
	"time"
)

// writeStall ends a write whose author set no deadline, such as net/http's own
// refusals. Unlike a WriteTimeout it does not run while a handler waits.
const writeStall = 30 * time.Second

// socket is a TCP connection that holds a place at the gate until it is closed.
type socket struct {
	net.Conn
	gate     *gate
	overflow *time.Timer // set for a caller past the bound

	serving          atomic.Bool // a request's head has arrived, and its answer is not finished
	bulky            atomic.Bool
	hasWriteDeadline atomic.Bool
}

func (s *socket) Close() error {
	defer s.gate.release(s)
	return s.Conn.Close()
}

// cut hangs up. The connection's owner then fails its next read or write, and calls Close.
func (s *socket) cut() { s.Conn.Close() }

func (s *socket) Write(p []byte) (int, error) {
	if !s.hasWriteDeadline.Load() {
		s.Conn.SetWriteDeadline(time.Now().Add(writeStall))
	}
	return s.Conn.Write(p)
}

func (s *socket) SetWriteDeadline(t time.Time) error {
	s.hasWriteDeadline.Store(!t.IsZero())
	return s.Conn.SetWriteDeadline(t)
}

func (s *socket) SetDeadline(t time.Time) error {
	s.hasWriteDeadline.Store(!t.IsZero())
	return s.Conn.SetDeadline(t)
}
