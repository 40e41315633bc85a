package api

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strconv"
	"time"
)

const writeTimeout = 10 * time.Second

// appendJSON adds one line of JSON. Escaping "<" would make every boundary
// six times as long, and harder for a model to see.
func appendJSON(buffer *bytes.Buffer, answer any) {
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(answer); err != nil {
		panic(err) // only a wire type that cannot be JSON
	}
}

// encodeAnswer also reserves the answer's memory. A write has happened by now,
// so its answer is never refused; the rate limits bound those.
func (s *Server) encodeAnswer(buffer *bytes.Buffer, c *call, op *operation, answer any) (release func(), err error) {
	defer c.turn.giveUp()
	appendJSON(buffer, answer)
	if op.method != http.MethodGet {
		return func() {}, nil
	}
	if c.overMCP && buffer.Len() > smallPayload {
		return s.memory.reserveAnswer(4 * buffer.Len()) // as text and as structure, in the SDK's hands and in ours
	}
	return s.memory.reserveAnswer(buffer.Len())
}

// writeJSON is for an answer that is always small.
func writeJSON(w http.ResponseWriter, status int, answer any) {
	buffer := takeBuffer()
	defer returnBuffer(buffer)
	appendJSON(buffer, answer)
	writeWhole(w, status, buffer.Bytes())
}

func writeWhole(w http.ResponseWriter, status int, body []byte) error {
	h := w.Header()
	h.Set("Content-Type", "application/json")
	h.Set("Content-Length", strconv.Itoa(len(body)))
	h.Set("Cache-Control", "no-store")
	h.Set("X-Content-Type-Options", "nosniff")
	startWriteDeadline(w)
	w.WriteHeader(status)
	if _, err := w.Write(body); err != nil {
		return err
	}
	return http.NewResponseController(w).Flush()
}

// startWriteDeadline keeps a caller who never reads from holding a handler. A
// server-wide deadline would cut long polls. net/http clears this one once the
// answer is out.
func startWriteDeadline(w http.ResponseWriter) {
	http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTimeout))
}

func withWriteDeadline(h http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		startWriteDeadline(w)
		h.ServeHTTP(w, r)
	})
}

// document serves public JSON, which importers in a browser may fetch too.
func document(body []byte) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		writeWhole(w, http.StatusOK, body)
	})
}
