package main

import (
	"bytes"
	"fmt"
	"sync/atomic"
)

// prose is the 200 bytes of every turn, with a serial number over the blank.
// It needs no escaping in JSON, so it looks the same in every protocol.
const (
	blank = "#########"
	prose = blank + " is the booking. Thursday after lunch suits us both, though the train gets in late, " +
		"so could we meet at the cafe by the station and walk over together? Tell me if Friday would be much easier."
)

var serial atomic.Int64

// stamp makes text, a copy of prose, unlike any other.
func stamp(text []byte) {
	n := serial.Add(1)
	for i := len(blank) - 1; i >= 0; i-- {
		text[i] = '0' + byte(n%10)
		n /= 10
	}
}

// A template is a request built once, around prose.
type template struct {
	request []byte
	blanks  []int // offsets: the text's own, and any idempotency key's
}

func newTemplate(request []byte) template {
	t := template{request: request}
	for i := range request {
		if bytes.HasPrefix(request[i:], []byte(blank)) {
			t.blanks = append(t.blanks, i)
		}
	}
	return t
}

// fill returns the request that sends text.
func (t template) fill(text []byte) []byte {
	for _, i := range t.blanks {
		copy(t.request[i:], text[:len(blank)])
	}
	return t.request
}

// carriesOnly checks that a JSON delivery holds one message, and that it is text.
func carriesOnly(delivery, textKey, text []byte) error {
	if bytes.Count(delivery, textKey) != 1 || !bytes.Contains(delivery, text) {
		return wrongDelivery(delivery, text)
	}
	return nil
}

func wrongDelivery(delivery, text []byte) error {
	return fmt.Errorf("wanted text %s alone, got: %s", text[:len(blank)], delivery)
}
