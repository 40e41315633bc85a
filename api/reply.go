package api

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strconv"
	"sync"
	"time"
)

const writeTimeout = 10 * time.Second

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// appendJSON adds one line of JSON. Escaping "<" would make every boundary
// six times as long, and harder for a model to see.
func appendJSON(buffer *bytes.Buffer, answer any) {
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(answer); err != nil {
		panic(err) // only a wire type that cannot be JSON
	}
}

func writeJSON(w http.ResponseWriter, status int, answer any) error {
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	buffer.Reset()
	appendJSON(buffer, answer)
	w.Header().Set("Content-Type", "application/json")
	return writeWhole(w, status, buffer.Bytes())
}

func writeWhole(w http.ResponseWriter, status int, body []byte) error {
	h := w.Header()
	h.Set("Content-Length", strconv.Itoa(len(body)))
	h.Set("Cache-Control", "no-store")
	h.Set("X-Content-Type-Options", "nosniff")
	return flushed(w, func() error {
		w.WriteHeader(status)
		_, err := w.Write(body)
		return err
	})
}

// flushed writes under a deadline, and clears it afterwards: a server-wide one
// would cut long polls, and one left set resets an idle HTTP/2 stream.
func flushed(w http.ResponseWriter, write func() error) error {
	control := http.NewResponseController(w)
	control.SetWriteDeadline(time.Now().Add(writeTimeout))
	if err := write(); err != nil {
		return err
	}
	if err := control.Flush(); err != nil {
		return err
	}
	control.SetWriteDeadline(time.Time{})
	return nil
}

// withWriteDeadline keeps a caller who never reads from holding a page's
// handler. net/http clears the deadline once the answer is out.
func withWriteDeadline(h http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTimeout))
		h.ServeHTTP(w, r)
	})
}

// document serves public JSON, which importers in a browser may fetch too.
func document(body []byte) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Access-Control-Allow-Origin", "*")
		writeWhole(w, http.StatusOK, body)
	})
}
