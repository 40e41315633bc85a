package api

import (
	"bytes"
	"context"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"parley/relay"
)

// Any connection may hold a small body and a small answer. Whatever is larger
// shares these bounds, which with the default -max-connections fit 512 MB. Each
// byte counted stands for several, in the copies made to decode or encode it.
const (
	smallPayload    = 4 << 10
	maxBodyBytes    = 5 << 20
	maxAnswerBytes  = 8 << 20
	maxParkedBytes  = 8 << 20 // of the requests that wait, heads included
	maxComposing    = 32      // reads between the store and their answer's reservation
	maxMCPPlaces    = 1000    // the SDK keeps a session and its goroutines for each POST
	maxBatchedCalls = 200     // counted apart, or a few parked batches would take every place
)

type memory struct {
	bodies    *semaphore.Weighted
	answers   *semaphore.Weighted
	parked    *semaphore.Weighted
	composing *semaphore.Weighted
	mcpPlaces *semaphore.Weighted
	batched   *semaphore.Weighted
}

func newMemory() memory {
	return memory{
		semaphore.NewWeighted(maxBodyBytes), semaphore.NewWeighted(maxAnswerBytes), semaphore.NewWeighted(maxParkedBytes),
		semaphore.NewWeighted(maxComposing), semaphore.NewWeighted(maxMCPPlaces), semaphore.NewWeighted(maxBatchedCalls),
	}
}

// reserve refuses at once, since a caller who queued would hold the memory meanwhile.
func reserve(from *semaphore.Weighted, amount int) (release func(), err error) {
	if !from.TryAcquire(int64(amount)) {
		return nil, refuseOverload()
	}
	return func() { from.Release(int64(amount)) }, nil
}

func refuseOverload() error {
	return relay.Postpone(relay.Paused, 5*time.Second, "This server has as much in hand as it can hold.")
}

// turn is one read's place among those composing an answer, whose size is
// known only once it is in memory. It is given up for any wait.
type turn struct{ held *semaphore.Weighted }

func (t *turn) take(ctx context.Context, m *memory) error {
	if m.composing.Acquire(ctx, 1) != nil {
		return errGone
	}
	t.held = m.composing
	return nil
}

func (t *turn) giveUp() {
	if t.held != nil {
		t.held.Release(1)
		t.held = nil
	}
}

// reserveAnswer is held until the answer is written, which a caller who does
// not read can drag out.
func (m memory) reserveAnswer(size int) (release func(), err error) {
	if size <= smallPayload {
		return func() {}, nil
	}
	return reserve(m.answers, size)
}

// reserveParked charges a wait for its request, which it keeps while it lasts.
// Ordinary requests are small enough for every connection to wait.
func (m memory) reserveParked(r *http.Request) (release func(), err error) {
	size := len(r.RequestURI) + int(r.ContentLength)
	if r.ContentLength < 0 {
		size += smallPayload
	}
	for name, values := range r.Header {
		for _, value := range values {
			size += len(name) + len(value) + fieldOverhead
		}
	}
	return reserve(m.parked, size)
}

const fieldOverhead = 16

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func takeBuffer() *bytes.Buffer { return buffers.Get().(*bytes.Buffer) }

// returnBuffer keeps no large buffer, which the next small answer would pin.
func returnBuffer(buffer *bytes.Buffer) {
	if buffer.Cap() <= smallPayload {
		buffer.Reset()
		buffers.Put(buffer)
	}
}
