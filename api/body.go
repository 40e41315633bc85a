package api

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

const (
	maxBody      = 256 << 10
	bodyTimeout  = 15 * time.Second
	bodyPatience = 2 * time.Second // in the queue for memory
)

// In a crowd a body must be prompt, which sheds slow uploads and serves the rest.
const (
	uploadCrowd        = maxMCPPlaces + 200
	crowdedBodyTimeout = time.Second
)

func startBodyDeadline(w http.ResponseWriter, uploads int32) {
	timeout := bodyTimeout
	if uploads > uploadCrowd {
		timeout = crowdedBodyTimeout
	}
	http.NewResponseController(w).SetReadDeadline(time.Now().Add(timeout))
}

// readBody reads a request's body, within the memory set aside for bodies,
// which release gives back.
func (s *Server) readBody(w http.ResponseWriter, r *http.Request) (body []byte, release func(), err error) {
	release = func() {}
	if r.ContentLength == 0 {
		return nil, release, nil
	}
	if r.ContentLength > maxBody {
		return nil, nil, refuseBody(&http.MaxBytesError{})
	}
	began := time.Now()
	reader := http.MaxBytesReader(w, r.Body, maxBody)
	if body, err = io.ReadAll(io.LimitReader(reader, smallPayload)); err == nil && len(body) == smallPayload {
		patience, cancel := context.WithTimeout(r.Context(), bodyPatience)
		defer cancel()
		size := r.ContentLength
		if size < 0 {
			size = maxBody
		}
		if s.memory.bodies.Acquire(patience, size) != nil {
			return nil, nil, refuseOverload()
		}
		release = func() { s.memory.bodies.Release(size) }
		var rest []byte
		rest, err = io.ReadAll(reader)
		body = append(body, rest...)
	}
	if err != nil {
		release()
		hurried := errors.Is(err, os.ErrDeadlineExceeded) && time.Since(began) < bodyTimeout/2
		if hurried || errors.Is(err, syscall.ENOBUFS) {
			return nil, nil, refuseOverload() // the crowd's fault, not the caller's
		}
		return nil, nil, refuseBody(err)
	}
	http.NewResponseController(w).SetReadDeadline(time.Time{}) // or it would cut a wait short
	return body, release, nil
}

func refuseBody(err error) error {
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return relay.Refuse(relay.TooLong, "The request's body is over the limit of %d bytes. Send less at a time.", maxBody)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return relay.Refuse(relay.BadRequest, "The request's body did not arrive within %v. Send it again.", bodyTimeout)
	}
	return relay.Refuse(relay.BadRequest, "The request's body was cut short. Send it again.")
}
