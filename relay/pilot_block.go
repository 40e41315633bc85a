package relay

import "time"

// Block is one account's refusal to hear from another. The other is not told.
type Block struct {
	Handle string    `json:"handle"` // the blocked account
	At     time.Time `json:"at"`
}

// Blocking says whether the invitee blocked the inviter before or after an
// invitation was sent. Lifting the block does not undo it.
type Blocking string

const (
	BlockedBefore Blocking = "before" // the invitee never learns of it, and it stays pending until it expires
	BlockedAfter  Blocking = "after"  // the block declined it, and took it off the invitee's lists
)

// NewBlock blocks target, which is nil if there is no such account.
func NewBlock(by string, target *Account, now time.Time) (Block, error) {
	switch {
	case target == nil:
		return Block{}, Refuse(UnknownRecipient, "No account has that handle. Take it from the invitation or the conversation.")
	case target.Handle == by:
		return Block{}, Refuse(BadRequest, "handle is your own handle. Give the other person's.")
	}
	return Block{Handle: target.Handle, At: now}, nil
}

// CannotInviteBlocked is the answer to inviting someone whom the inviter has
// blocked, and whose answer would therefore never arrive.
func CannotInviteBlocked() error {
	return Refuse(BadRequest, "This account has blocked that handle. To invite it, your person must first lift the block at the desk.")
}
