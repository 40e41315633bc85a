package listen

import (
	"crypto/tls"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/matryer/is"
)

func TestParseDomain(t *testing.T) {
	is := is.New(t)
	for typed, want := range map[string]string{
		"relay.test": "relay.test", " Relay.Test. ": "relay.test", "HTTPS://relay.test/": "relay.test", "bücher.test": "xn--bcher-kva.test",
		"localhost": "", "192.0.2.1": "", "relay.test:443": "", "relay.test/a": "", "*.relay.test": "", "a.test,b.test": "", "a..test": "", "http://relay.test": "",
	} {
		got, err := parseDomain(typed)
		is.Equal(got, want)
		is.Equal(err != nil, want == "")
	}
}

// openDomain opens both ports for relay.test, with an authority that refuses everything.
func openDomain(t *testing.T, config Config) (l *Listener, asked *atomic.Int32) {
	asked = new(atomic.Int32)
	authority := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(authority.Close)
	config.Domain, config.ACMEDirectory = "Relay.Test", authority.URL
	l, err := open(config, "127.0.0.1:0", "127.0.0.1:0")
	is.New(t).NoErr(err)
	return l, asked
}

func TestDomainServesItsOwnNameOnly(t *testing.T) {
	is := is.New(t)
	config, logged := plainConfig(t)
	l, asked := openDomain(t, config)
	is.Equal(l.URL(), "https://relay.test")
	cache := filepath.Join(config.DataDir, "certificates")
	info, err := os.Stat(cache)
	is.NoErr(err)
	is.True(info.Mode().Perm() == 0o700 || runtime.GOOS == "windows")
	certificate, key := selfSigned(t, "relay.test")
	write(t, filepath.Join(cache, "relay.test"), append(key, certificate...))
	serve(t, l, hello)

	is.Equal(dial(t, l).send(get).status(), 200)
	is.True(dialRaw(t, l.public).secured("other.test").Conn.(*tls.Conn).Handshake() != nil)
	is.Equal(asked.Load(), int32(0))
	is.True(!strings.Contains(logged.String(), "ERROR"))
}

func TestARefusedCertificateIsLoggedOnceWithTheFix(t *testing.T) {
	is := is.New(t)
	config, logged := plainConfig(t)
	l, _ := openDomain(t, config)
	serve(t, l, hello)
	eventually(t, func() bool { return strings.Contains(logged.String(), "point its DNS at") }) // with no visitor yet
	is.True(dial(t, l).Conn.(*tls.Conn).Handshake() != nil)
	is.Equal(strings.Count(logged.String(), "point its DNS at"), 1)
}

func TestThePlainPortOnlyAnswersTheChallengeAndRedirects(t *testing.T) {
	is := is.New(t)
	config, logged := plainConfig(t)
	l, _ := openDomain(t, config)
	write(t, filepath.Join(config.DataDir, "certificates", "token+http-01"), []byte("proof"))
	serve(t, l, hello)
	// The first try for a certificate writes to the folder, so it must end before the test does.
	eventually(t, func() bool { return strings.Contains(logged.String(), "point its DNS at") })

	_, body := dialRaw(t, *l.challenge).send("GET /.well-known/acme-challenge/token HTTP/1.1\r\nHost: relay.test:80\r\n\r\n").answer()
	is.Equal(body, "proof")
	resp, _ := dialRaw(t, *l.challenge).send("GET /docs?a=b HTTP/1.1\r\nHost: other.test\r\n\r\n").answer()
	is.Equal(resp.Header.Get("Location"), "https://relay.test/docs?a=b")
	resp, body = dialRaw(t, *l.challenge).send(post("{}")).answer()
	is.Equal(resp.StatusCode, 400)
	is.True(strings.Contains(body, "https://relay.test"))
}
