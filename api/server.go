// Package api is Parley on the wire: one table of operations, with REST and
// MCP as two thin doors onto it.
package api

import (
	"context"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/julienschmidt/httprouter"

	"parley/api/internal/receipt"
	"parley/relay"
	"parley/store"
)

// Config is what a Server needs to know.
type Config struct {
	URL            string // the base of every link, without a final slash
	Version        string
	LimitScale     float64
	TrustedProxies []netip.Prefix
	KnownClients   []KnownClient
	NotifyHosts    []string
	Pages          map[string]http.Handler // by path
	MissingPage    http.Handler
	Log            *slog.Logger
}

// Server answers everything on the public port.
type Server struct {
	config  Config
	host    string
	store   *store.Store
	router  *httprouter.Router
	origins *http.CrossOriginProtection
	signer  *receipt.Signer

	limits     *limits
	attendance attendance
	toolCalls  toolCalls
	memory     memory
	uploads    atomic.Int32 // requests in hand that have a body
	nudger     *nudger
	metrics    *meters

	warnedOfProxy sync.Once
	warnedOfHost  sync.Once

	running context.Context
	stop    context.CancelFunc
}

// New makes a Server on an open store.
func New(st *store.Store, config Config) (*Server, error) {
	base, err := url.Parse(config.URL)
	if err != nil {
		return nil, err
	}
	s := &Server{
		config: config, host: base.Host, store: st,
		origins: http.NewCrossOriginProtection(), memory: newMemory(),
	}
	if err := s.origins.AddTrustedOrigin(base.Scheme + "://" + base.Host); err != nil {
		return nil, err
	}
	key, err := st.SigningKey()
	if err != nil {
		return nil, err
	}
	if s.signer, err = receipt.NewSigner(key); err != nil {
		return nil, err
	}
	s.running, s.stop = context.WithCancel(context.Background())
	s.limits = newLimits(config.LimitScale)
	s.nudger = newNudger(config.NotifyHosts, config.Log)
	s.metrics = s.newMeters()
	s.router = s.routes(operations())
	return s, nil
}

func (s *Server) routes(table []*operation) *httprouter.Router {
	router := &httprouter.Router{ // with no redirects: "…/messages/.." must not reach the room itself
		HandleMethodNotAllowed: true,
		NotFound:               http.HandlerFunc(s.notFound),
		MethodNotAllowed:       http.HandlerFunc(s.methodNotAllowed),
		PanicHandler:           s.recovered,
	}
	page := func(path string, h http.Handler) {
		router.Handler(http.MethodGet, path, withWriteDeadline(h))
		router.Handler(http.MethodHead, path, withWriteDeadline(h))
	}
	for _, op := range table {
		router.Handle(op.method, strings.NewReplacer("{", ":", "}", "").Replace(op.path), s.restDoor(op))
	}
	router.Handler(http.MethodPost, "/mcp", s.mcpDoor(offered(table, roomsAPI)))
	router.Handler(http.MethodPost, "/mcp/pilot", s.mcpDoor(offered(table, pilotAPI)))
	page("/openapi.json", document(s.openAPI(offered(table, roomsAPI, pilotAPI))))
	page("/openapi/rooms.json", document(s.openAPI(offered(table, roomsAPI))))
	page("/openapi/pilot.json", document(s.openAPI(offered(table, pilotAPI))))
	page("/.well-known/jwks.json", document(s.signer.Keys))
	page("/healthz", http.HandlerFunc(s.health))
	for path, h := range s.config.Pages {
		page(path, h)
	}
	return router
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.ContentLength != 0 {
		uploads := s.uploads.Add(1)
		defer s.uploads.Add(-1)
		startBodyDeadline(w, uploads) // here, since net/http reads even a body that no handler wants
	}
	s.warnOfMisconfiguration(r)
	if s.origins.Check(r) != nil {
		s.refuse(w, nil, relay.Refuse(relay.OriginRefused, "A page on another site may not write here. Call this API from a server or an agent, or use this server's own pages."))
		return
	}
	s.router.ServeHTTP(w, r)
}

// Busy answers a caller for whom there is no connection to spare.
func (s *Server) Busy(w http.ResponseWriter, _ *http.Request) {
	s.refuse(w, nil, relay.Postpone(relay.Paused, 5*time.Second, "This server has as many connections as it can hold."))
}

// Sweep runs the store's sweep and sends the nudges that it finds due.
func (s *Server) Sweep() error {
	defer s.metrics.timeSweep(time.Now())
	nudges, err := s.store.Sweep()
	for _, nudge := range nudges {
		s.nudger.send(s.running, nudge)
	}
	return err
}

// Release ends every wait and stream, which http.Server.Shutdown would not.
func (s *Server) Release() { s.stop() }

// Close stops the Server's background work, once no request is running.
func (s *Server) Close() {
	s.stop()
	s.nudger.wait()
	s.limits.close()
}
