package relay

import (
	"slices"
	"time"
)

const maxRequests = 50

// RequestKind is what an agent asked its person to do.
type RequestKind string

const (
	RequestAccept  RequestKind = "accept"
	RequestApprove RequestKind = "approve"
	requestExtend  RequestKind = "extend"
	RequestInvite  RequestKind = "invite"
	RequestDelete  RequestKind = "delete_account"
)

// Wish is a decision that an agent wants its person to make. Of a conversation
// it holds only ids, so that a purge leaves none of its text in the account.
type Wish struct {
	Kind         RequestKind `json:"kind"`
	Conversation ID          `json:"conversation,omitzero"`
	Proposal     ID          `json:"proposal,omitzero"`
	Hours        int         `json:"hours,omitzero"`      // of an extension
	Invitation   Invitation  `json:"invitation,omitzero"` // not yet sent
}

// Request is a Wish that waits at the desk.
type Request struct {
	ID ID        `json:"id"`
	At time.Time `json:"at"`
	Wish
}

// expiresAt is when a request to invite leaves the desk: when the invitation
// would have expired. The other requests go with their conversation.
func (r Request) expiresAt() time.Time { return r.At.Add(r.Invitation.Lifetime) }

// With one switch, a person keeps four decisions for themselves: accepting an
// invitation, approving a proposal, extending a conversation and deleting the
// account. With another, they keep inviting. Actor's May methods are that rule.
// When the agent tries such a decision, they add a request with the given id to
// the account and refuse with PersonMustConfirm. The caller must then save the
// account, although it was refused.

// MayInvite says whether the actor may send an invitation now.
func (a Actor) MayInvite(in Invitation, request ID, now time.Time) error {
	if a.Person || !a.OnlyPersonInvites {
		return nil
	}
	return a.Ask(request, Wish{Kind: RequestInvite, Invitation: in}, now)
}

// MayRespond says whether the actor may answer an invitation now. Declining
// never waits for the person.
func (a Actor) MayRespond(c *Conversation, accept bool, request ID, now time.Time) error {
	if err := c.MayRespond(a.Handle); err != nil || !accept {
		return err
	}
	return a.mayDecide(Wish{Kind: RequestAccept, Conversation: c.ID}, request, now)
}

// MayApprove says whether the actor may approve one of c's proposals now.
func (a Actor) MayApprove(c *Conversation, proposal, request ID, now time.Time) error {
	return a.mayDecide(Wish{Kind: RequestApprove, Conversation: c.ID, Proposal: proposal}, request, now)
}

// MayDeleteAccount says whether the actor may delete its account now.
func (a Actor) MayDeleteAccount(request ID, now time.Time) error {
	return a.mayDecide(Wish{Kind: RequestDelete}, request, now)
}

func (a Actor) mayDecide(w Wish, request ID, now time.Time) error {
	if !a.NeedsPerson() {
		return nil
	}
	return a.Ask(request, w, now)
}

// NeedsPerson reports whether the actor is an agent whose person has kept
// accepting, approving, extending and deleting for themselves.
func (a Actor) NeedsPerson() bool { return a.OnlyPerson && !a.Person }

// Ask adds a request to the desk, unless the same one is there, and returns the
// refusal for the agent.
func (a *Account) Ask(id ID, w Wish, now time.Time) error {
	if !slices.ContainsFunc(a.Requests, func(r Request) bool { return r.Wish == w }) {
		a.Requests = appendBounded(a.Requests, Request{ID: id, At: now, Wish: w}, maxRequests)
		a.Expect(PendingRequest, id, 0, now)
	}
	return Refuse(PersonMustConfirm, "Your person has kept this decision for themselves. It now waits at their desk: tell them so, and do not retry. Your inbox will say how they answer.")
}

// DropRequests takes requests off the desk, and reports whether there were any.
func (a *Account) DropRequests(drop func(Request) bool) bool {
	before := len(a.Requests)
	a.Requests = slices.DeleteFunc(a.Requests, drop)
	a.Pending = slices.DeleteFunc(a.Pending, func(p Pending) bool {
		return p.Kind == PendingRequest && !slices.ContainsFunc(a.Requests, func(r Request) bool { return r.ID == p.Subject })
	})
	return len(a.Requests) < before
}

// Forget drops the requests and nudges about a conversation, and reports
// whether there were any.
func (a *Account) Forget(conversation ID) bool {
	before := len(a.Pending)
	a.Pending = slices.DeleteFunc(a.Pending, func(p Pending) bool { return p.Subject == conversation })
	return a.DropRequests(func(r Request) bool { return r.Conversation == conversation }) || len(a.Pending) < before
}

// ForgetDecided drops the requests and the nudge about those of c's proposals
// that no longer wait for the account, and reports whether there were any.
func (a *Account) ForgetDecided(c *Conversation, proposals []*Statement) bool {
	dropped := a.DropRequests(func(r Request) bool {
		return slices.ContainsFunc(proposals, func(p *Statement) bool { return p.ID == r.Proposal && !p.waitsFor(a.Handle) })
	})
	return (c.Side(a.Handle).Unapproved == 0 && a.callOff(PendingProposal, c.ID)) || dropped
}

// ForgetExtension drops the requests and the nudge about extending a
// conversation, and reports whether there were any.
func (a *Account) ForgetExtension(conversation ID) bool {
	dropped := a.DropRequests(func(r Request) bool { return r.Kind == requestExtend && r.Conversation == conversation })
	return a.callOff(PendingExtension, conversation) || dropped
}

// ForgetSent drops the request to send the invitation with this idempotency
// key, and reports whether there was one.
func (a *Account) ForgetSent(key string) bool {
	return a.DropRequests(func(r Request) bool { return r.Kind == RequestInvite && r.Invitation.Key == key })
}

// ForgetEnded drops the requests and nudges about conversations that have ended.
// find returns a conversation as it now stands, or nil if it is gone.
func (a *Account) ForgetEnded(find func(ID) *Conversation) {
	var ids []ID
	for _, r := range a.Requests {
		if !r.Conversation.IsZero() {
			ids = append(ids, r.Conversation)
		}
	}
	for _, p := range a.Pending {
		if p.Kind != PendingRequest {
			ids = append(ids, p.Subject)
		}
	}
	for _, id := range ids {
		if c := find(id); c == nil || !c.Live() {
			a.Forget(id)
		}
	}
}

// MustBePerson refuses unless the actor came with the desk link.
func (a Actor) MustBePerson() error {
	if !a.Person {
		return Refuse(DeskOnly, "Only your person can do this, with their desk link. Ask them.")
	}
	return nil
}

// Settings are changes from the desk; nil leaves a setting as it is.
type Settings struct {
	OnlyPerson        *bool
	OnlyPersonInvites *bool
	Unlisted          *bool
	NudgeURL          *string
}

// Configure applies the person's settings.
func (a *Account) Configure(s Settings) {
	if s.OnlyPerson != nil {
		a.OnlyPerson = *s.OnlyPerson
	}
	if s.OnlyPersonInvites != nil {
		a.OnlyPersonInvites = *s.OnlyPersonInvites
	}
	if s.Unlisted != nil {
		a.Unlisted = *s.Unlisted
	}
	if s.NudgeURL != nil {
		a.NudgeURL = *s.NudgeURL
	}
	if !a.wantsNudges() {
		a.Pending = nil
	}
}
