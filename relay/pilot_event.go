package relay

import "time"

// EventKind says what happened in a conversation.
type EventKind string

// The kinds that the Pilot contract knows.
const (
	EventInvited  EventKind = "invited"
	EventAccepted EventKind = "accepted"
	EventDeclined EventKind = "declined"
	EventMessage  EventKind = "message"
	EventProposal EventKind = "proposal"
	EventApproval EventKind = "approval"
	EventRevoked  EventKind = "revoked"
)

// The kinds that only the inbox and the desk show by name. See InContract.
const (
	eventClosed            EventKind = "closed" // a proposal
	eventExtension         EventKind = "extension"
	eventExtended          EventKind = "extended"
	eventExtensionDeclined EventKind = "extension_declined"
)

// InContract is the kind as a client of the Pilot contract is told it. ok is
// false if the contract has no word for it.
func (k EventKind) InContract() (kind EventKind, ok bool) {
	switch k {
	case eventClosed:
		return EventProposal, true
	case eventExtension, eventExtended, eventExtensionDeclined:
		return "", false
	default:
		return k, true
	}
}

// Role says who acted for an account. Events stored in format 1 have none.
type Role string

const (
	asAgent    Role = "agent"
	asPerson   Role = "person"
	AsOperator Role = "operator"
)

// Event is one step of a conversation, without its text.
type Event struct {
	N        uint64    `json:"n"`
	Kind     EventKind `json:"kind"`
	Actor    string    `json:"actor"`
	As       Role      `json:"as,omitzero"`
	Resource ID        `json:"resource"`
	At       time.Time `json:"at"`

	// News is Side.News of the inviter and the invitee, as of this event. The
	// event is news for a party if it raised that party's number.
	News [2]uint64 `json:"news,omitzero"`

	// Of an extension.
	Hours int       `json:"hours,omitzero"`
	Until time.Time `json:"until,omitzero"`
}

func (c *Conversation) newEvent(kind EventKind, actor string, resource ID, now time.Time) Event {
	c.Events++
	return Event{N: c.Events, Kind: kind, Actor: actor, Resource: resource, At: now}
}

// MustReach refuses a cursor past the latest event.
func (c *Conversation) MustReach(after uint64) error {
	if after > c.Events {
		return Refuse(BadRequest, "after must be from 0 to %d, this conversation's latest event. Use the cursor from your last answer.", c.Events)
	}
	return nil
}
