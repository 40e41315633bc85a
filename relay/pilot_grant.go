package relay

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"strings"
	"time"
)

// Refusals of the OAuth endpoints, as RFC 6749 and RFC 7591 name them.
const (
	InvalidClient         Code = "invalid_client"
	InvalidGrant          Code = "invalid_grant"
	invalidRedirect       Code = "invalid_redirect_uri"
	InvalidClientMetadata Code = "invalid_client_metadata"
)

// The prefixes of the secrets that OAuth gives a client.
const (
	accessPrefix       = "mca_"
	refreshPrefix      = "mcr_"
	authCodePrefix     = "mcc_"
	clientSecretPrefix = "mcs_"
)

const (
	// AccessLifetime is how long an access token works.
	AccessLifetime = time.Hour

	authCodeLifetime = 5 * time.Minute
	grantLifetime    = 90 * 24 * time.Hour // from its last refresh
	maxGrants        = 50                  // in one account
	lastUsePrecision = time.Minute
)

// Grant is a person's permission for one client to act as their assistant. It
// starts as an authorisation code, which the client trades for tokens.
type Grant struct {
	ID           ID        `json:"id"`
	Handle       string    `json:"handle"`
	ClientID     string    `json:"client_id"`
	ClientName   string    `json:"client_name,omitzero"`
	ClientSecret Hash      `json:"client_secret,omitzero"`
	Redirect     string    `json:"redirect"`
	Challenge    string    `json:"challenge"` // PKCE's hash of the verifier
	Code         Hash      `json:"code"`      // kept after its use, to recognise a second one
	CreatedAt    time.Time `json:"created_at"`
	UsedAt       time.Time `json:"used_at,omitzero"`
	ExpiresAt    time.Time `json:"expires_at"`

	// Family is the hash of the first half of a refresh token, which is the same
	// in all of the grant's. So any old one is recognised without being stored.
	Family Hash `json:"family,omitzero"`

	// Previous lets the calls that were under way at a refresh finish.
	Current  tokenHashes `json:"current,omitzero"`
	Previous tokenHashes `json:"previous,omitzero"`

	// Salt and the previous refresh token together give the current tokens, so
	// that a retry gets the answer that was lost. The tokens' first use shows
	// that the answer arrived, and clears it.
	Salt string `json:"salt,omitzero"`
}

// tokenHashes is what is stored of a pair of Tokens.
type tokenHashes struct {
	Access      Hash      `json:"access"`
	AccessUntil time.Time `json:"access_until"`
	Refresh     Hash      `json:"refresh"`
}

// Tokens are what a client gets for a code, and for each refresh.
type Tokens struct {
	Access  string
	Refresh string
}

// Consent is what a person allows: this client, returning to this address.
type Consent struct {
	Client    Client
	Redirect  string
	Challenge string
}

// NewGrant records a person's consent, and returns the code for the client. held
// counts the grants that the account has.
func NewGrant(id ID, handle string, c Consent, held int, now time.Time) (*Grant, string, error) {
	if held >= maxGrants {
		return nil, "", Refuse(BadRequest, "An account can have %d assistants connected. Disconnect one at your desk, and try again.", maxGrants)
	}
	code := newSecret(authCodePrefix)
	return &Grant{
		ID: id, Handle: handle, ClientID: c.Client.ID, ClientName: c.Client.Name, ClientSecret: c.Client.Secret,
		Redirect: c.Redirect, Challenge: c.Challenge, Code: HashOf(code), CreatedAt: now, ExpiresAt: now.Add(authCodeLifetime),
	}, code, nil
}

// NoSuchGrant is the answer for a code or refresh token that opens nothing.
func NoSuchGrant() error {
	return Refuse(InvalidGrant, "This code or refresh token is unknown, has expired, or was disconnected. Sign in again.")
}

// ErrReused refuses a code or refresh token that has had its use. Someone else
// may hold a copy, so the caller must end the grant.
var ErrReused = Refuse(InvalidGrant, "This code or refresh token was already used, so its connection has been ended. Sign in again.")

// Connected reports whether the client has traded its code for tokens.
func (g *Grant) Connected() bool { return !g.Family.IsZero() }

// ClientProof is how a client names itself when it asks for or revokes tokens.
type ClientProof struct {
	ID     string
	Secret string
}

// MustBelongTo refuses any client but the one that the person allowed.
func (g *Grant) MustBelongTo(client ClientProof) error {
	if client.ID != g.ClientID {
		return Refuse(InvalidGrant, "This code or token was issued to another client_id.")
	}
	if !g.ClientSecret.IsZero() && HashOf(client.Secret) != g.ClientSecret {
		return NoSuchClient()
	}
	return nil
}

// Exchange trades the code for the first tokens. redirect may be empty, as OAuth
// 2.1 leaves it out.
func (g *Grant) Exchange(verifier, redirect string, now time.Time) (Tokens, error) {
	sum := sha256.Sum256([]byte(verifier))
	switch {
	case base64.RawURLEncoding.EncodeToString(sum[:]) != g.Challenge:
		return Tokens{}, Refuse(InvalidGrant, "code_verifier does not match the code_challenge that this code was asked for with.")
	case redirect != "" && redirect != g.Redirect:
		return Tokens{}, Refuse(InvalidGrant, "redirect_uri is not the one that this code was sent to.")
	case g.Connected():
		return Tokens{}, ErrReused
	}
	first := newSecret(refreshPrefix)
	g.Family = FamilyOf(first)
	return g.issue(first, rand.Text(), now), nil
}

// Refresh trades the current refresh token for new tokens. Until those are first
// used, the same refresh token counts as a retry, and gets them again.
func (g *Grant) Refresh(token string, now time.Time) (Tokens, error) {
	switch presented := HashOf(token); {
	case presented == g.Current.Refresh:
		g.Previous, g.Salt = g.Current, rand.Text()
	case presented != g.Previous.Refresh || g.Salt == "":
		return Tokens{}, ErrReused
	}
	return g.issue(token, g.Salt, now), nil
}

// issue makes the tokens that follow a refresh token.
func (g *Grant) issue(after, salt string, now time.Time) Tokens {
	tokens := Tokens{Access: deriveSecret(accessPrefix, salt, after), Refresh: deriveSecret(familyPart(after), salt, after)}
	g.Current = tokenHashes{Access: HashOf(tokens.Access), AccessUntil: now.Add(AccessLifetime), Refresh: HashOf(tokens.Refresh)}
	g.ExpiresAt = now.Add(grantLifetime)
	return tokens
}

// FamilyOf returns the hash by which a refresh token's grant is found. For any
// other secret it is that secret's hash.
func FamilyOf(token string) Hash { return HashOf(familyPart(token)) }

func familyPart(token string) string {
	if !strings.HasPrefix(token, refreshPrefix) {
		return token
	}
	return token[:min(len(token), len(refreshPrefix)+secretLength)]
}

// Holds reports whether the secret is one of the grant's access tokens, expired or not.
func (g *Grant) Holds(secret Hash) bool {
	return secret == g.Current.Access || secret == g.Previous.Access
}

// Admit refuses an access token that has expired.
func (g *Grant) Admit(secret Hash, now time.Time) error {
	until := g.Previous.AccessUntil
	if secret == g.Current.Access {
		until = g.Current.AccessUntil
	}
	if !now.Before(until) {
		return Refuse(InvalidToken, "This access token has expired. Get a new one with the refresh token.")
	}
	return nil
}

// NoteUse records a call with an access token, and reports whether that changed
// the grant. Most calls do not, and so need no write.
func (g *Grant) NoteUse(secret Hash, now time.Time) bool {
	first := secret == g.Current.Access && g.Salt != ""
	if first {
		g.Salt = ""
	} else if now.Sub(g.UsedAt) < lastUsePrecision {
		return false
	}
	g.UsedAt = now
	return true
}
