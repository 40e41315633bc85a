package listen

import (
	"crypto/tls"
	"errors"
	"io"
	"sync/atomic"
)

// crypto/tls lets a peer grow a connection's buffers to hundreds of kilobytes,
// and never shrinks them. So only maxBulky connections at once may outgrow
// leanBuffer, and each of those is closed after its answer.
const (
	leanBuffer = 8 << 10
	leanBody   = 2 << 10 // a body that leaves the buffers lean
	maxBulky   = 512
	// maxUndecrypted is room for the largest record, and a handshake before it.
	maxUndecrypted = 24 << 10
)

var errTooBulky = errors.New("no room to buffer this much TLS")

// secure is the server's side of TLS. It shakes hands within its first read,
// where net/http takes a failure for a hang-up, so scanners leave nothing in the log.
type secure struct {
	*tls.Conn
	records records
}

func newSecure(s *socket, config *tls.Config) *secure {
	c := &secure{records: records{socket: s}}
	c.Conn = tls.Server(&c.records, config)
	return c
}

func (c *secure) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n > 0 {
		c.records.undecrypted = 0
	}
	if notTLS, ok := errors.AsType[tls.RecordHeaderError](err); ok && notTLS.Conn != nil {
		io.WriteString(notTLS.Conn, "HTTP/1.0 400 Bad Request\r\n\r\nThis port speaks HTTPS: use https:// in the address.\n")
	}
	return n, err
}

// records is the encrypted side, where the size of the TLS buffers shows.
type records struct {
	*socket
	undecrypted int // bytes read since the last plain text came out
	bulky       atomic.Bool
}

func (r *records) Read(p []byte) (int, error) {
	if r.undecrypted > maxUndecrypted {
		return 0, errTooBulky
	}
	if max(len(p), r.undecrypted) > leanBuffer && !r.bulky.Load() {
		if !r.gate.allowBulk(r.socket) {
			return 0, errTooBulky
		}
		r.bulky.Store(true)
	}
	n, err := r.socket.Read(p)
	r.undecrypted += n
	return n, err
}
