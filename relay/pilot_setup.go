package relay

import (
	"cmp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

const (
	setupLifetime     = 72 * time.Hour
	redeemRetryWindow = 24 * time.Hour // for redeeming
	maxLabelLength    = 64
)

// Setup is a setup code that no one has redeemed yet.
type Setup struct {
	Code      Hash      `json:"code"`
	Handle    string    `json:"handle"`
	Label     string    `json:"label,omitzero"`
	ExpiresAt time.Time `json:"expires_at"`
}

// NewSetup issues a setup code. exists says whether the handle has an account.
func NewSetup(handle, label string, exists, replace bool, now time.Time) (Setup, string, error) {
	label = strings.TrimSpace(label)
	if !utf8.ValidString(label) || utf8.RuneCountInString(label) > maxLabelLength || strings.ContainsFunc(label, unicode.IsControl) {
		return Setup{}, "", Refuse(BadRequest, "A label is one line of UTF-8 text, of at most %d characters.", maxLabelLength)
	}
	if exists && !replace {
		return Setup{}, "", Refuse(BadRequest, "The account %s exists. Add -replace for a code that replaces its token and desk link, and keeps its conversations.", handle)
	}
	code := newSecret(setupPrefix)
	return Setup{Code: ReadSetupCode(code), Handle: handle, Label: label, ExpiresAt: now.Add(setupLifetime)}, code, nil
}

var setupCode = pastedSecret("(?i)", setupPrefix)

// ReadSetupCode takes a setup code or its link, however it was pasted.
func ReadSetupCode(typed string) Hash { return HashOf("setup", bareSetupCode(typed)) }

func bareSetupCode(typed string) string {
	if secret := findSecret(setupCode, typed); secret != "" {
		return secret
	}
	return typed
}

// NoSuchSetup is the answer for a setup code of which nothing is known.
func NoSuchSetup() error {
	return Refuse(SetupInvalid, "This setup code is not known here. Check that it is whole and typed correctly, or ask the operator for a new one.")
}

// AccountSecrets are shown once, to the account's person.
type AccountSecrets struct {
	Token string
	Desk  string
}

// Redemption is a request to trade a setup code for an account's secrets.
type Redemption struct {
	Code     Hash
	Settings Settings
	// Secrets are derived from the code and the caller's retry id, so that a retry
	// arrives at the same ones although only their hashes are stored. Without an
	// id they are empty, and redeeming makes random ones.
	Secrets AccountSecrets
}

// NewRedemption takes a setup code as it was pasted, and a retry id or "".
func NewRedemption(typed, retryID string, settings Settings) Redemption {
	r := Redemption{Code: ReadSetupCode(typed), Settings: settings}
	if code := bareSetupCode(typed); retryID != "" {
		r.Secrets = AccountSecrets{Token: deriveSecret(tokenPrefix, code, retryID), Desk: deriveSecret(deskPrefix, code, retryID)}
	}
	return r
}

// AllowsRetry reports whether the request that used a code may still be repeated.
func (s *Spent) AllowsRetry(now time.Time) bool {
	return s.Fate == FateUsed && now.Before(s.At.Add(redeemRetryWindow))
}

// Redeem is RedeemWith for a request that has only the code.
func (s Setup) Redeem(a *Account, now time.Time) (*Account, AccountSecrets, error) {
	return s.RedeemWith(Redemption{}, a, now)
}

// RedeemWith makes the account, or gives an existing one new secrets.
func (s Setup) RedeemWith(r Redemption, a *Account, now time.Time) (*Account, AccountSecrets, error) {
	if !now.Before(s.ExpiresAt) {
		return nil, AccountSecrets{}, (&Spent{Fate: FateExpired, At: s.ExpiresAt}).Refusal()
	}
	if a == nil {
		a = &Account{Handle: s.Handle, CreatedAt: now}
	} else {
		a.notify(Notice{Kind: noticeCredentialsReplaced, AtDesk: true}, now)
	}
	secrets := cmp.Or(r.Secrets, AccountSecrets{Token: newSecret(tokenPrefix), Desk: newSecret(deskPrefix)})
	a.Label = s.LabelFor(a)
	a.Revoke()
	a.Token, a.Desk = HashOf(secrets.Token), HashOf(secrets.Desk)
	a.Configure(r.Settings)
	return a, secrets, nil
}

// LabelFor is the label that the code gives its account, which may be nil.
func (s Setup) LabelFor(a *Account) string {
	if a == nil {
		return cmp.Or(s.Label, s.Handle)
	}
	return cmp.Or(s.Label, a.Label, s.Handle)
}
