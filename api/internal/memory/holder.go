package memory

import (
	"context"
	"net/http"
	"time"

	"parley/api/internal/share"
)

// With more than ManyUploads under way, the heaviest address's bodies get less
// time to arrive. That cuts off the slow ones, and serves the rest.
const (
	ManyUploads      = 1200
	shortBodyTimeout = time.Second
)

// holder is a running request, as the pools see it: whose it is, and how to stop it.
type holder struct {
	address  string
	writer   http.ResponseWriter
	cancel   context.CancelFunc
	upload   *share.Claim // until its body has arrived
	bodySize int          // once it has, since a chunked body does not state its length
}

type holderKey struct{}

func holderOf(r *http.Request) *holder { return r.Context().Value(holderKey{}).(*holder) }

// Begin comes first in every request. It returns the request to use from then
// on, whose memory is charged to the address, and starts the time that its body
// has to arrive. end must follow.
func (m *Pools) Begin(w http.ResponseWriter, r *http.Request, address string) (_ *http.Request, end func()) {
	ctx, cancel := context.WithCancel(r.Context())
	var upload *share.Claim
	if r.ContentLength != 0 { // here, since net/http reads even a body that no handler wants
		timeout := BodyTimeout
		// An upload that loses its claim keeps the time that it was given.
		if upload = m.Uploads.Take(address, 1, func() {}); upload == nil {
			timeout = shortBodyTimeout
		}
		http.NewResponseController(w).SetReadDeadline(time.Now().Add(timeout))
	}
	return r.WithContext(context.WithValue(ctx, holderKey{}, &holder{address: address, writer: w, cancel: cancel, upload: upload})), func() {
		upload.Release()
		cancel()
	}
}

// cutOff ends the request, whether it is waiting or writing.
func (h *holder) cutOff() {
	h.cancel()
	http.NewResponseController(h.writer).SetWriteDeadline(time.Now())
}

// stopReading fails the read of the request's body, which leaves it able to answer.
func (h *holder) stopReading() { http.NewResponseController(h.writer).SetReadDeadline(time.Now()) }
