package listen

import (
	"strings"
	"testing"

	"github.com/matryer/is"
)

func TestALargeBodyIsServedButItsBuffersAreNotKept(t *testing.T) {
	is := is.New(t)
	config, _ := secureConfig(t)
	c := dial(t, start(t, config, hello))
	for size := range leanTLSBody / 16 {
		resp, _ := c.send(post(strings.Repeat("x", size*16))).answer()
		is.True(!resp.Close)
	}
	resp, body := c.send(post(strings.Repeat("x", 256<<10))).answer()
	is.Equal(body, "hello")
	is.True(resp.Close)
}

func TestOnlySoManyConnectionsHoldLargeBuffers(t *testing.T) {
	is := is.New(t)
	config, _ := secureConfig(t)
	l := start(t, config, hello)
	bulky := func() int {
		l.gate.mu.Lock()
		defer l.gate.mu.Unlock()
		return len(l.gate.bulky)
	}
	const recordOf16KB = "\x16\x03\x01\x40\x00"
	var hoarder caller
	for range maxBulky {
		hoarder = dialRaw(t, l.public).send(recordOf16KB)
	}
	eventually(t, func() bool { return bulky() == maxBulky })
	is.True(dialRaw(t, l.public).send(recordOf16KB).droppedWithin(soon))
	longCookie := unfinishedHead(0) + "Cookie: " + strings.Repeat("x", leanHead) + "\r\n"
	for _, head := range []string{longCookie, unfinishedHead(leanFields + 1)} {
		is.True(dial(t, l).send(head).droppedWithin(soon))
		is.Equal(dial(t, l).send(head+"\r\n").status(), 503)
	}
	is.Equal(dial(t, l).send(post("small")).status(), 200)

	hoarder.Close()
	eventually(t, func() bool { return bulky() < maxBulky })
	is.Equal(dial(t, l).send(post(strings.Repeat("x", 20_000))).status(), 200)
}
