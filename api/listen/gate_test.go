package listen

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/matryer/is"
)

func TestPastTheBoundACallerIsToldSo(t *testing.T) {
	bothWays(t, func(t *testing.T, config Config) {
		is := is.New(t)
		config.MaxConnections = 2
		l := start(t, config, hello)
		first, second := dial(t, l).send(get), dial(t, l).send(get)
		is.Equal(first.status(), 200)
		is.Equal(second.status(), 200)

		for _, request := range []string{get, "OPTIONS * HTTP/1.1\r\nHost: relay.test\r\n\r\n", post(strings.Repeat("x", 20_000))} {
			late := dial(t, l).send(request)
			resp, body := late.answer()
			is.Equal(body, "busy\n")
			is.True(resp.Close)
			is.True(late.droppedWithin(soon))
		}
		is.Equal(l.Connections(), 2)
		is.Equal(second.send(get).status(), 200)

		first.Close()
		eventually(t, func() bool { return l.Connections() == 1 })
		is.Equal(dial(t, l).send(get).status(), 200)
	})
}

func TestAHijackedConnectionCountsUntilItIsClosed(t *testing.T) {
	bothWays(t, func(t *testing.T, config Config) {
		is := is.New(t)
		config.MaxConnections = 1
		taken := make(chan net.Conn)
		l := start(t, config, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			taken <- conn
		}))
		dial(t, l).send(get)
		hijacked := <-taken
		is.Equal(dial(t, l).send(get).status(), 503)
		hijacked.Close()
		hijacked.Close()
		is.Equal(l.Connections(), 0)
	})
}

func post(body string) string {
	return fmt.Sprintf("POST / HTTP/1.1\r\nHost: relay.test\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
}

func unfinishedHead(fields int) string {
	head := "GET / HTTP/1.1\r\nHost: relay.test\r\n"
	for i := range fields {
		head += fmt.Sprintf("%d:\r\n", i)
	}
	return head
}

func TestHeadersAreBounded(t *testing.T) {
	bothWays(t, func(t *testing.T, config Config) {
		is := is.New(t)
		l := start(t, config, hello)
		cookie := func(size int) string { return unfinishedHead(0) + "Cookie: " + strings.Repeat("x", size) + "\r\n\r\n" }
		is.Equal(dial(t, l).send(cookie(7000)).status(), 200)
		is.Equal(dial(t, l).send(cookie(9000)).status(), 431)
		is.Equal(dial(t, l).send(unfinishedHead(maxFields)+"\r\n").status(), 200)
		is.Equal(dial(t, l).send(unfinishedHead(maxFields+1)+"\r\n").status(), 431)
		is.True(dial(t, l).send(unfinishedHead(maxUnfinishedFields)).droppedWithin(soon))
		is.True(dial(t, l).send(get + unfinishedHead(maxUnfinishedFields)).droppedWithin(soon)) // behind a good request
	})
}

func TestLinesOfABodyOrOfEarlierRequestsAreNotHeaders(t *testing.T) {
	is := is.New(t)
	config, _ := plainConfig(t)
	c := dial(t, start(t, config, hello))
	for range maxUnfinishedFields {
		is.Equal(c.send(post("[\n"+strings.Repeat(" 1,\n", 500)+" 1\n]")).status(), 200)
	}
	is.Equal(c.send(post(strings.Repeat("a line\n", 5000))).status(), 200)
}
