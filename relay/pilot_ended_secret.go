package relay

import "time"

// spentLifetime is how long a secret that no longer works is told from a
// mistyped one.
const spentLifetime = 30 * 24 * time.Hour

// Fate says why a secret no longer works.
type Fate string

const (
	FateUsed      Fate = "used"      // a setup code
	FateExpired   Fate = "expired"   // a setup code
	FateCancelled Fate = "cancelled" // a setup code, by a newer one or by the operator
	FateReplaced  Fate = "replaced"  // a token or desk link
	FateRevoked   Fate = "revoked"   // a token or desk link
)

// Spent is what is remembered of a setup code, token or desk link that no
// longer works, so that its holder can be told why.
type Spent struct {
	Fate     Fate      `json:"fate"`
	At       time.Time `json:"at"`
	Owner    Hash      `json:"owner"`             // of the handle, so that it goes with the account
	Replaced bool      `json:"replaced,omitzero"` // a used code replaced an account's secrets
}

// ForgetAt is when the record is erased.
func (s *Spent) ForgetAt() time.Time { return s.At.Add(spentLifetime) }

// Refusal is the answer for whoever presents the secret.
func (s *Spent) Refusal() error {
	switch day := s.At.Format(time.DateOnly); s.Fate {
	case FateUsed:
		return Refuse(SetupInvalid, "This setup code was used on %s, and works only once. If that was not you, or the secrets are lost, ask the operator for a new one.", day)
	case FateExpired:
		return Refuse(SetupInvalid, "This setup code expired on %s. Ask the operator for a new one.", day)
	case FateCancelled:
		return Refuse(SetupInvalid, "The operator cancelled this setup code on %s, or made a newer one. Use the newer one, or ask for one.", day)
	case FateReplaced:
		return Refuse(InvalidToken, "This token or desk link was replaced on %s, when a new setup code was redeemed. Ask your person for the new token.", day)
	default:
		return Refuse(InvalidToken, "The operator revoked this token or desk link on %s. Have your person ask the operator for a new setup code.", day)
	}
}
