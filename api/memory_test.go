package api

import (
	"io"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"golang.org/x/sync/semaphore"
)

// exhaust takes the whole of a bound, and so also proves that none has leaked.
func (w *world) exhaust(bound *semaphore.Weighted, size int64) (giveBack func()) {
	w.Helper()
	synctest.Wait()
	w.True(bound.TryAcquire(size))
	return func() { bound.Release(size) }
}

func TestStalledLargeBodiesAreBoundedAndHoldUpNoSmallOnes(t *testing.T) {
	inWorld(t, func(w *world) {
		a, large := w.open(), obj{"text": strings.Repeat("x", 2*smallPayload)}
		for range maxBodyBytes / maxBody {
			go io.Copy(io.Discard, w.stallUpload("POST /v1/rooms", strings.Repeat(" ", 2*smallPayload)))
		}
		a.do("POST /messages", large).refused(503, "paused")
		a.say("A short one")
		time.Sleep(15 * time.Second)
		a.do("POST /messages", large).want(201)
		w.exhaust(w.server.memory.bodies, maxBodyBytes)
		letRefusedUploadsClose()
	})
}

func TestWithNoMemoryForLargeAnswersAReadIsPostponedAndLosesNothing(t *testing.T) {
	atDoors(t, entrances, func(w *world, d *door) {
		a, b := w.pair()
		large := strings.Repeat("x", 2*smallPayload)
		giveBack := w.exhaust(w.server.memory.answers, maxAnswerBytes)
		a.say("A short one")
		w.Equal(d.as(b, "wait").want(200).texts(), []string{"A short one"})
		d.as(a, "send", obj{"text": large}).want(201)
		d.as(b, "wait").refused(503, "paused", " second")

		// A write has happened by the time of its answer, which must not be held back.
		host := w.open()
		host.say(large)
		w.Equal(d.call("joinRoom", "", obj{"invite": host.link()}).want(200).texts(), []string{large})

		giveBack()
		w.Equal(d.as(b, "wait").want(200).texts(), []string{large})
		w.exhaust(w.server.memory.answers, maxAnswerBytes)
	})
}

func TestWithNoPlaceForAnMCPRequestItIsPostponedAndRESTGoesOn(t *testing.T) {
	inWorld(t, func(w *world) {
		d := &door{w: w, version: "2025-03-26"}
		a, b := w.pair()
		giveBack := w.exhaust(w.server.memory.mcpPlaces, maxMCPPlaces)
		a.say("Thursday")
		d.as(b, "wait").refused(503, "paused")
		d.as(a, "send", obj{"text": "Never posted"}).refused(503, "paused")

		giveBack()
		w.Equal(d.as(b, "wait").want(200).texts(), []string{"Thursday"})
		d.abandon("wait", b.token, obj{"room": b.room})()
		w.do("POST /mcp", "", "[7]").want(400)
		w.exhaust(w.server.memory.mcpPlaces, maxMCPPlaces)
	})
}

func TestParkedBatchesLeaveRoomForOrdinaryMCPCalls(t *testing.T) {
	inWorld(t, func(w *world) {
		a := w.open()
		w.exhaust(w.server.memory.batched, maxBatchedCalls-1)
		read := rpcCall(1, "wait", obj{"room": a.room, "seat": a.token, "wait": 0})
		w.do("POST /mcp", "", []obj{read, rpcCall(2, "peekInvite", obj{"invite": a.link()})}).refused(503, "paused")
		w.Equal(w.do("POST /mcp", "", read).want(200).str("result.structuredContent.status"), "open")
	})
}

func TestAWaitIsChargedForTheSizeOfItsRequest(t *testing.T) {
	inWorld(t, func(w *world) {
		a := w.open()
		giveBack := w.exhaust(w.server.memory.parked, maxParkedBytes-1000)
		a.do("GET /messages", strings.Repeat(" ", 1000)).refused(503, "paused")
		a.do("GET /messages", nil, "X-Padding", strings.Repeat("x", 1000)).refused(503, "paused")
		a.wait().answer().want(200)
		giveBack()
		w.exhaust(w.server.memory.parked, maxParkedBytes)
	})
}

func TestReadsTakeTurnsAndHoldNoneWhileTheyWait(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.pair()
		waiting := b.wait()
		giveBack := w.exhaust(w.server.memory.composing, maxComposing)
		a.say("Thursday")
		w.True(waiting.waiting())
		giveBack()
		w.Equal(waiting.answer().texts(), []string{"Thursday"})
		a.do("GET /messages?after=99", nil).want(400)
		synctest.Wait()
		w.exhaust(w.server.memory.composing, maxComposing)
	})
}

func TestInACrowdSlowUploadsAreShedAndPromptOnesServed(t *testing.T) {
	inWorld(t, func(w *world) {
		w.server.uploads.Add(uploadCrowd)
		began := time.Now()
		answer, _ := io.ReadAll(w.stallUpload("POST /v1/rooms", "{"))
		w.True(strings.HasPrefix(string(answer), "HTTP/1.1 503"))
		w.True(time.Since(began) < 2*crowdedBodyTimeout)
		w.open()
	})
}

func TestABodyThatThePortHasNoRoomForIsPostponed(t *testing.T) {
	inWorld(t, func(w *world) {
		answer := httptest.NewRecorder()
		w.server.ServeHTTP(answer, httptest.NewRequest("POST", testURL+"/v1/rooms", iotest.ErrReader(syscall.ENOBUFS)))
		newReply(w.t, answer.Code, answer.Header(), answer.Body.Bytes()).refused(503, "paused")
	})
}
