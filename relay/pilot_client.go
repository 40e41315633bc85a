package relay

import (
	"crypto/rand"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	// MaxClients is how many registrations a server keeps.
	MaxClients = 2000

	unusedClientLifetime = 24 * time.Hour
	maxRedirects         = 10
	maxRedirectLength    = 512
)

// Client is a program that asks to act as someone's assistant, through OAuth.
// A registered one is stored. One with a metadata document has that document's
// address as its ID, and is not.
type Client struct {
	ID        string    `json:"id"`
	Name      string    `json:"name,omitzero"` // its own claim
	Redirects []string  `json:"redirects"`
	Secret    Hash      `json:"secret,omitzero"` // zero for a public client
	ExpiresAt time.Time `json:"expires_at"`
}

// DescribeClient checks what a client says of itself. It leaves out the redirect
// addresses that MCP forbids, since editors list their own scheme beside good ones.
func DescribeClient(name string, redirects []string) (Client, error) {
	name, err := screenLine("client_name", name)
	if err != nil {
		return Client{}, Refuse(InvalidClientMetadata, "%v", err)
	}
	if len(redirects) > maxRedirects {
		return Client{}, Refuse(invalidRedirect, "redirect_uris holds at most %d addresses.", maxRedirects)
	}
	usable := slices.DeleteFunc(slices.Clone(redirects), func(address string) bool { return RedirectHost(address) == "" })
	if len(usable) == 0 {
		return Client{}, Refuse(invalidRedirect, "redirect_uris needs an address that is https://, or http:// on localhost, 127.0.0.1 or [::1]. "+
			"It has at most %d ASCII characters, and no fragment or user name.", maxRedirectLength)
	}
	return Client{Name: fmt.Sprintf("%.*s", maxLabelLength, name), Redirects: usable}, nil
}

// Register gives the client an id and, if it is confidential, returns its secret.
func (c *Client) Register(confidential bool, now time.Time) (secret string) {
	c.ID, c.ExpiresAt = rand.Text(), now.Add(unusedClientLifetime)
	if confidential {
		secret = newSecret(clientSecretPrefix)
		c.Secret = HashOf(secret)
	}
	return secret
}

// NoSuchClient is the answer for a client that is unknown, or gives the wrong secret.
func NoSuchClient() error {
	return Refuse(InvalidClient, "The client_id is unknown or has expired, or its secret is wrong. Register again.")
}

// MayReturnTo reports whether the address is one of the client's, character for
// character. Only a loopback port may differ, since a program on the person's
// device takes whichever is free (RFC 8252).
func (c Client) MayReturnTo(address string) bool {
	return RedirectHost(address) != "" && slices.ContainsFunc(c.Redirects, func(own string) bool {
		return withoutLoopbackPort(own) == withoutLoopbackPort(address)
	})
}

var (
	loopbackAddress = regexp.MustCompile(`^(http://(?:localhost|127\.0\.0\.1|\[::1\]))(?::\d{1,5})?([/?].*)?$`)
	// A browser and Go read a backslash, a space or a letter outside ASCII
	// differently, and the consent page must name the host that the browser goes to.
	plainAddress = regexp.MustCompile(`^https?://[\w.:\[\]-]+(?:[/?][\w.~:/?\[\]@!$&'()*+,;=%-]*)?$`)
)

func withoutLoopbackPort(address string) string {
	return loopbackAddress.ReplaceAllString(address, "$1$2")
}

// RedirectHost returns the host that an address leads to, or "" if no
// authorisation code may be sent there.
func RedirectHost(address string) string {
	u, err := url.Parse(address)
	if err != nil || len(address) > maxRedirectLength || !plainAddress.MatchString(address) {
		return ""
	}
	if u.Scheme != "https" && !loopbackAddress.MatchString(address) {
		return ""
	}
	return strings.ToLower(u.Hostname())
}

// OnThisDevice reports whether a redirect's host is the person's own machine.
func OnThisDevice(host string) bool {
	addr, _ := netip.ParseAddr(host)
	return host == "localhost" || addr.IsLoopback()
}
