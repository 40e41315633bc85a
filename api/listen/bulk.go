package listen

import (
	"fmt"
	"net/http"
	"syscall"
)

// What a request may make us hold, times every connection, is more than a small
// machine has. So a connection is lean, or else takes one of maxBulky places.
// It is then closed after its answer, since crypto/tls never shrinks a buffer.
const (
	maxBulky = 512

	leanHead      = 3 << 10
	leanFields    = 50
	leanTLSBuffer = 8 << 10
	leanTLSBody   = 2 << 10 // leaves the buffer lean
)

// errTooBulky lets a handler that is reading a body tell overload from a bad request.
var errTooBulky = fmt.Errorf("no room to buffer this request: %w", syscall.ENOBUFS)

// grow reports whether s has, or could take, a bulky place.
func (s *socket) grow() bool {
	if !s.bulky.Load() {
		s.bulky.Store(s.gate.allowBulk(s))
	}
	return s.bulky.Load()
}

func hasBulkyHead(r *http.Request) bool {
	size, fields := len(r.Method)+len(r.RequestURI)+len(r.Host), 0
	for name, values := range r.Header {
		for _, value := range values {
			size += len(name) + len(value)
			fields++
		}
	}
	return size > leanHead || fields > leanFields
}
