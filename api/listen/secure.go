package listen

import (
	"crypto/tls"
	"errors"
	"io"
)

// maxUndecrypted is room for the largest record, and a handshake before it.
// crypto/tls alone would buffer a handshake message of 256 KiB.
const maxUndecrypted = 24 << 10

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
}

func (r *records) Read(p []byte) (int, error) {
	if r.undecrypted > maxUndecrypted || max(len(p), r.undecrypted) > leanTLSBuffer && !r.grow() {
		return 0, errTooBulky
	}
	n, err := r.socket.Read(p)
	r.undecrypted += n
	return n, err
}
