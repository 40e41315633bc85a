package memory

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"syscall"
	"time"

	"parley/relay"
)

// The limits on one request's body.
const (
	MaxBody          = 256 << 10
	BodyTimeout      = 15 * time.Second
	bodyQueueTimeout = 2 * time.Second // for a large body to get its memory
)

// ReadBody reads a request's body, within the memory set aside for bodies,
// which release gives back.
func (m *Pools) ReadBody(w http.ResponseWriter, r *http.Request) (body []byte, release func(), err error) {
	release = func() {}
	if r.ContentLength == 0 {
		return nil, release, nil
	}
	if r.ContentLength > MaxBody {
		return nil, nil, refuseBody(&http.MaxBytesError{})
	}
	began := time.Now()
	reader := http.MaxBytesReader(w, r.Body, MaxBody)
	if body, err = io.ReadAll(io.LimitReader(reader, SmallPayload)); err == nil && len(body) == SmallPayload {
		body, release, err = m.readLarge(r, body, reader)
	}
	if err != nil {
		hurried := errors.Is(err, os.ErrDeadlineExceeded) && time.Since(began) < BodyTimeout/2
		if hurried || errors.Is(err, syscall.ENOBUFS) {
			return nil, nil, refuseOverload() // the server was short of time or room, so the caller is not to blame
		}
		return nil, nil, refuseBody(err)
	}
	h := holderOf(r)
	h.bodySize = len(body)
	h.upload.Release()                                         // a call that goes on to wait is no upload
	http.NewResponseController(w).SetReadDeadline(time.Time{}) // or it would cut a wait short
	return body, release, nil
}

// readLarge claims memory for a body that goes on past start, and reads the rest.
// Until that has arrived, the request may have to give way. Then, as when the pool
// stays short, the error is a refusal; any other error is the reader's.
func (m *Pools) readLarge(r *http.Request, start []byte, reader io.Reader) (body []byte, release func(), err error) {
	h, size := holderOf(r), r.ContentLength
	if size < 0 {
		size = MaxBody
	}
	queued, cancel := context.WithTimeout(r.Context(), bodyQueueTimeout)
	defer cancel()
	claim := m.Bodies.Await(queued, h.address, size, h.stopReading)
	if claim == nil {
		return nil, nil, refuseOverload()
	}
	rest, err := io.ReadAll(reader)
	if !claim.Keep() {
		h.writer.Header().Set("Connection", "close") // a failed read spoils it for later requests
		return nil, nil, refuseOverload()
	}
	if err != nil {
		claim.Release()
		return nil, nil, err
	}
	return append(start, rest...), claim.Release, nil
}

func refuseBody(err error) error {
	if refusal, ok := errors.AsType[*relay.Error](err); ok {
		return refusal
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return relay.Refuse(relay.TooLong, "The request's body is over the limit of %d bytes. Send less at a time.", MaxBody)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return relay.Refuse(relay.BadRequest, "The request's body did not arrive within %v. Send it again.", BodyTimeout)
	}
	return relay.Refuse(relay.BadRequest, "The request's body was cut short. Send it again.")
}
