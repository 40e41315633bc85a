package listen

import (
	"context"
	"log"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"golang.org/x/time/rate"
)

const (
	headerTimeout = 10 * time.Second // includes the TLS handshake
	// unreadBodyTimeout covers a body that its handler ignores, which net/http
	// would wait for without end. A handler's own deadline replaces it.
	unreadBodyTimeout = 30 * time.Second
	// idleTimeout outlasts the 60 s for which the hosting guide's proxies keep a
	// spare connection, so that they never send into one that is closing.
	idleTimeout = 75 * time.Second

	maxHeaderBytes = 4 << 10 // net/http allows 4 KiB more
	maxFields      = 100
)

type connKey struct{}

// newServer has no ReadTimeout or WriteTimeout, which would cut long polls and streams.
func newServer(logger *slog.Logger) *http.Server {
	return &http.Server{
		ReadHeaderTimeout:            headerTimeout,
		IdleTimeout:                  idleTimeout,
		MaxHeaderBytes:               maxHeaderBytes,
		DisableGeneralOptionsHandler: true, // it would pass by guard
		ErrorLog:                     log.New(errorLog{logger, rate.NewLimiter(rate.Every(time.Minute), 10)}, "", 0),
		ConnState: func(c net.Conn, state http.ConnState) {
			if state == http.StateIdle {
				c.(*conn).rest()
			}
		},
		ConnContext: func(ctx context.Context, c net.Conn) context.Context {
			return context.WithValue(ctx, connKey{}, c)
		},
	}
}

// guard applies the port's bounds to a request, and picks who answers it.
func (l *Listener) guard(handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c := r.Context().Value(connKey{}).(*conn)
		c.socket.serving.Store(true)
		if r.ContentLength != 0 {
			c.SetReadDeadline(time.Now().Add(unreadBodyTimeout))
		}
		if secure, ok := c.Conn.(*secure); ok {
			r.TLS = new(secure.ConnectionState())
		}
		answer, keepAlive := handler, false
		switch {
		case c.socket.overflow != nil || hasBulkyHead(r) && !c.socket.grow():
			answer = l.busy
		case len(r.Header) > maxFields:
			answer = http.HandlerFunc(refuseFields)
		case l.authority != nil && r.TLS == nil:
			answer = l.authority
		default:
			willGrow := r.TLS != nil && (r.ContentLength > leanTLSBody || r.ContentLength < 0)
			keepAlive = !willGrow && !c.socket.bulky.Load()
		}
		if !keepAlive {
			w.Header().Set("Connection", "close")
		}
		answer.ServeHTTP(w, r)
	})
}

// refuseFields words it as net/http does for too many bytes.
func refuseFields(w http.ResponseWriter, _ *http.Request) {
	http.Error(w, "431 Request Header Fields Too Large", http.StatusRequestHeaderFieldsTooLarge)
}

// errorLog passes on net/http's complaints, at a rate that no caller can turn into a flood.
type errorLog struct {
	log  *slog.Logger
	rate *rate.Limiter
}

func (e errorLog) Write(line []byte) (int, error) {
	if e.rate.Allow() {
		e.log.Error("http server", "error", strings.TrimSpace(string(line)))
	}
	return len(line), nil
}
