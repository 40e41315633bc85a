package relay

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

// Account is one person in Pilot.
type Account struct {
	Handle     string      `json:"handle"`
	Label      string      `json:"label"`
	CreatedAt  time.Time   `json:"created_at"`
	Token      Hash        `json:"token,omitzero"`
	Desk       Hash        `json:"desk,omitzero"`
	OnlyPerson bool        `json:"only_person,omitzero"`
	Requests   []Request   `json:"requests,omitempty"`
	NudgeURL   string      `json:"nudge_url,omitzero"`
	Devices    *deviceList `json:"devices,omitzero"`
	Pending    []Pending   `json:"pending,omitempty"`
	Notices    []Notice    `json:"notices,omitempty"`
	Inbox      Inbox       `json:"inbox,omitzero"`

	OnlyPersonInvites bool `json:"only_person_invites,omitzero"`
	Unlisted          bool `json:"unlisted,omitzero"` // left out of the directory
}

// Clone returns a copy that can be changed without changing a.
func (a *Account) Clone() *Account {
	clone := *a
	clone.Requests, clone.Pending, clone.Notices = slices.Clone(a.Requests), slices.Clone(a.Pending), slices.Clone(a.Notices)
	return &clone
}

// Actor is whoever makes a Pilot request: an account's agent, with the token,
// or its person, with the desk link.
type Actor struct {
	*Account
	Person bool
}

// Role says whether the actor is the agent or the person.
func (a Actor) Role() Role { return roleOf(a.Person) }

func roleOf(person bool) Role {
	if person {
		return asPerson
	}
	return asAgent
}

// Listed reports whether the directory shows the account. A revoked one could
// not answer an invitation.
func (a *Account) Listed() bool { return !a.Unlisted && !a.Token.IsZero() }

// NoSuchToken is the answer for a token or desk link of which nothing is known.
func NoSuchToken() error {
	return Refuse(InvalidToken, "This token is not known here: it is mistyped, its account was deleted, or it ended long ago. Send your whole mc_ token as Authorization: Bearer, or have your person ask the operator for a new setup code.")
}

var handleShape = regexp.MustCompile(`^[a-z0-9_-]{2,32}$`)

// ReadHandle takes a handle as people type it.
func ReadHandle(typed string) (string, error) {
	handle := strings.ToLower(strings.TrimPrefix(strings.TrimSpace(typed), "@"))
	if !handleShape.MatchString(handle) {
		return "", Refuse(BadRequest, "A handle is 2 to 32 characters of a-z, 0-9, _ and -. Use the account's handle, not a display name.")
	}
	return handle, nil
}

// Revoke ends the token and the desk link. It also clears the requests and the
// nudge URL, which someone who stole a secret may have set.
func (a *Account) Revoke() {
	a.Token, a.Desk = Hash{}, Hash{}
	a.Requests, a.NudgeURL, a.Devices, a.Pending = nil, "", nil, nil
}

// Deadline is when the account's next nudge is due or Settle next has something
// to drop, or else the zero time.
func (a *Account) Deadline() (deadline time.Time) {
	for _, p := range a.Pending {
		deadline = earliest(deadline, p.due())
	}
	for _, n := range a.Notices {
		deadline = earliest(deadline, n.expiresAt())
	}
	for _, r := range a.Requests {
		if r.Kind == RequestInvite {
			deadline = earliest(deadline, r.expiresAt())
		}
	}
	return deadline
}

// Settle drops the notices and requests whose time is up.
func (a *Account) Settle(now time.Time) {
	a.Notices = slices.DeleteFunc(a.Notices, func(n Notice) bool { return !now.Before(n.expiresAt()) })
	a.DropRequests(func(r Request) bool { return r.Kind == RequestInvite && !now.Before(r.expiresAt()) })
}
