package relay

import (
	"slices"
	"time"
)

// Approval is one party's yes to a proposal.
type Approval struct {
	Handle string    `json:"handle"`
	At     time.Time `json:"at"`
	Person bool      `json:"person,omitzero"` // given at the desk, not by the agent
}

// NoSuchProposal is the answer for an unknown id and for an outsider alike.
func NoSuchProposal() error {
	return Refuse(NotFound, "You have no proposal with this id. Read the conversation's state to find the right one.")
}

// ApprovedBy reports whether handle has approved the proposal.
func (p *Statement) ApprovedBy(handle string) bool {
	return slices.ContainsFunc(p.Approvals, func(a Approval) bool { return a.Handle == handle })
}

// FullyApproved reports whether both parties have approved the proposal.
func (p *Statement) FullyApproved() bool { return len(p.Approvals) == 2 }

// waitsFor reports whether the proposal is open, and handle has not approved it.
func (p *Statement) waitsFor(handle string) bool { return p.Closed == nil && !p.ApprovedBy(handle) }

// CountUnapproved sets each side's Unapproved from all the conversation's proposals.
func (c *Conversation) CountUnapproved(proposals []*Statement) {
	for i, handle := range c.Parties() {
		c.Sides[i].Unapproved = 0
		for _, p := range proposals {
			if p.waitsFor(handle) {
				c.Sides[i].Unapproved++
			}
		}
	}
}

// Approve adds the actor's first approval, in a conversation that is active.
func (c *Conversation) Approve(p *Statement, a Actor, now time.Time) Event {
	p.Approvals = append(p.Approvals, Approval{Handle: a.Handle, At: now, Person: a.Person})
	return c.newEvent(EventApproval, a.Handle, p.ID, now)
}

// MustBeFullyApproved refuses unless both parties have approved the proposal,
// which a receipt requires.
func (p *Statement) MustBeFullyApproved() error {
	if !p.FullyApproved() {
		return Refuse(NotApproved, "A receipt exists only once both parties have approved this proposal. Ask again after the second approval.")
	}
	return nil
}
