package api

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// proxyState says what became of a request's forwarding headers.
type proxyState string

const (
	noProxy        proxyState = "none"
	trustedProxy   proxyState = "trusted"
	untrustedProxy proxyState = "untrusted"
)

// caller finds who is really calling: the rightmost hop that is not a trusted
// proxy, since everything left of it is the caller's to forge.
func (s *Server) caller(r *http.Request) (netip.Addr, proxyState) {
	addr := parseHop(r.RemoteAddr)
	if !forwarded(r) {
		return addr, noProxy
	}
	if !s.trusts(addr) {
		return addr, untrustedProxy
	}
	state := noProxy
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		next := parseHop(strings.TrimSpace(hop))
		if !next.IsValid() || !s.trusts(addr) {
			break
		}
		addr, state = next, trustedProxy
	}
	return addr, state
}

func forwarded(r *http.Request) bool {
	return r.Header["X-Forwarded-For"] != nil || r.Header["Forwarded"] != nil || r.Header["X-Real-Ip"] != nil
}

// parseHop takes an address with or without a port, as proxies differ.
func parseHop(hop string) netip.Addr {
	if withPort, err := netip.ParseAddrPort(hop); err == nil {
		return withPort.Addr().Unmap().WithZone("")
	}
	addr, _ := netip.ParseAddr(strings.Trim(hop, "[]"))
	return addr.Unmap().WithZone("")
}

func (s *Server) trusts(addr netip.Addr) bool {
	return slices.ContainsFunc(s.config.TrustedProxies, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// address is what limits are kept by. One IPv6 customer has a whole /64.
func (s *Server) address(r *http.Request) string {
	addr, _ := s.caller(r)
	if addr.Is6() {
		return netip.PrefixFrom(addr, 64).Masked().String()
	}
	return addr.String()
}

func (s *Server) warnOfMisconfiguration(r *http.Request) {
	// The self-test forges such a header on purpose, and reports for itself.
	if forwarded(r) && !s.trusts(parseHop(r.RemoteAddr)) && r.UserAgent() != "parley-selftest" {
		s.warnedOfProxy.Do(func() {
			s.config.Log.Warn("ignoring forwarded headers from an untrusted peer; if it is your proxy, all callers share its limits until you name it in -trusted-proxy",
				"peer", parseHop(r.RemoteAddr))
		})
	}
	if !strings.EqualFold(r.Host, s.host) {
		s.warnedOfHost.Do(func() {
			s.config.Log.Warn("a request's Host differs from -url; if that is how people reach this server, set -url, or its links will not work",
				"host", truncate(r.Host, 100), "url", s.config.URL)
		})
	}
}
