// Package listen owns the public port: binding it, its certificates, and the
// bounds that keep strangers' connections within a small machine's memory.
//
// It speaks HTTP/1.1 only. One connection then carries one request at a time,
// so a bound on connections is a bound on work, which HTTP/2's streams and
// buffers would multiply.
package listen

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"
)

const (
	headerTimeout = 10 * time.Second // includes the TLS handshake
	// Longer than the hosting page's proxies keep a spare connection, so that
	// they never send a request into one that is closing.
	idleTimeout = 75 * time.Second
)

// Config holds the flags that shape the public port.
type Config struct {
	Address           string // -listen; empty means 127.0.0.1:8080, or with Domain :443 and :80
	Domain            string // -domain
	ACMEDirectory     string // -acme-directory; empty means Let's Encrypt
	CertFile, KeyFile string // -tls-cert, -tls-key
	DataDir           string // -data
	MaxConnections    int    // -max-connections
	// Busy answers the callers past MaxConnections.
	Busy http.Handler
	Log  *slog.Logger
}

// Listener is the bound public port.
type Listener struct {
	url    string
	socket net.Listener
	server *http.Server
}

// Open binds the port, so that a mistake in the flags shows at start.
func Open(config Config) (*Listener, error) {
	if config.Address == "" {
		config.Address = "127.0.0.1:8080"
	}
	socket, err := net.Listen("tcp", config.Address)
	if err != nil {
		return nil, err
	}
	return &Listener{"http://" + socket.Addr().String(), socket, &http.Server{ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout}}, nil
}

// URL is the default for -url.
func (l *Listener) URL() string { return l.url }

// Serve answers requests until Shutdown, and then returns nil.
func (l *Listener) Serve(handler http.Handler) error {
	l.server.Handler = handler
	if err := l.server.Serve(l.socket); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// Shutdown lets requests finish until ctx ends.
func (l *Listener) Shutdown(ctx context.Context) error { return l.server.Shutdown(ctx) }

// Connections is not counted yet.
func (l *Listener) Connections() int { return 0 }
