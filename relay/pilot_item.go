package relay

import (
	"slices"
	"time"
)

// itemInvitation is the one kind of Item that is not named after an EventKind, a
// ClosedStatus or a NoticeKind.
const itemInvitation = "invitation"

// Item is one thing that happened, or that waits for a decision, with its text.
// The inbox and the desk's timeline are lists of them. Which fields are set
// depends on the kind.
type Item struct {
	Kind         string
	Conversation ID
	N            uint64 // of its event
	From         string
	As           Role
	At           time.Time

	Purpose, Scope string
	Text           string // a message, or a proposal's summary
	Reason         string // for a rejection

	Message, Proposal    ID
	Replaces, ReplacedBy ID
	Agreed               bool // this approval was the second
	ApprovedByOther      bool // of a proposal that waits
	Hours                int
	ExpiresAt            time.Time
	Count                int // of one sender's invitations, if this stands for several
	Request              RequestKind

	With string // the other party, of an item that waits
}

// Describe makes an item of an event. s is the message or proposal that the
// event is about, if any.
func (c *Conversation) Describe(e *Event, s *Statement) Item {
	item := Item{Kind: string(e.Kind), Conversation: c.ID, N: e.N, From: e.Actor, As: e.As, At: e.At, Hours: e.Hours, ExpiresAt: e.Until}
	switch e.Kind {
	case EventInvited:
		item.Kind, item.Purpose, item.Scope, item.ExpiresAt = itemInvitation, c.Purpose, c.Scope, c.CreatedAt.Add(c.firstLifetime())
	case EventMessage:
		item.Message, item.Text = s.ID, s.Text
	case EventProposal:
		item.Proposal, item.Text, item.Replaces = s.ID, s.Text, s.Supersedes
	case EventApproval:
		i := slices.IndexFunc(s.Approvals, func(a Approval) bool { return a.Handle == e.Actor })
		item.Proposal, item.Text, item.Agreed, item.As = s.ID, s.Text, i == 1, roleOf(s.Approvals[i].Person)
	case eventClosed:
		item.Kind, item.Proposal, item.Text = string(s.Closed.Status), s.ID, s.Text
		item.Reason, item.ReplacedBy = s.Closed.Reason, s.Closed.ReplacedBy
	}
	return item
}

// Describe makes an item of a notice.
func (n Notice) Describe() Item {
	return Item{Kind: string(n.Kind), Conversation: n.Conversation, Proposal: n.Proposal, Request: n.Request, At: n.At}
}

// Needs lists what a party has to decide, newest proposal first, given that the
// conversation WaitsFor it.
func (c *Conversation) Needs(handle string, proposals []*Statement) (items []Item) {
	add := func(item Item) {
		item.Conversation, item.With, item.Purpose = c.ID, c.Other(handle), c.Purpose
		items = append(items, item)
	}
	if c.Status == StatusPending {
		add(Item{Kind: itemInvitation, From: c.Inviter, At: c.CreatedAt, Scope: c.Scope, ExpiresAt: c.ExpiresAt})
	}
	if other := c.Other(handle); c.Extending == other {
		ask := c.Side(other).Asked
		add(Item{Kind: string(eventExtension), From: other, At: ask.At, Hours: ask.Hours, ExpiresAt: ask.Until()})
	}
	for _, p := range slices.Backward(proposals) {
		if p.waitsFor(handle) {
			add(Item{Kind: string(EventProposal), From: p.Author, At: p.At, Proposal: p.ID, Text: p.Text, Replaces: p.Supersedes, ApprovedByOther: len(p.Approvals) > 0})
		}
	}
	return items
}

// fold adds an item to a list, and reports whether the list grew. An invitation
// from someone who already has one in the list only raises that item's count,
// and the newer of the two stands for both. The account's own are not folded,
// since they went to different people.
func fold(list *[]Item, item Item, own string) (grew bool) {
	i := slices.IndexFunc(*list, func(other Item) bool { return other.Kind == itemInvitation && other.From == item.From })
	if item.Kind != itemInvitation || item.From == own || i < 0 {
		*list = append(*list, item)
		return true
	}
	kept := &(*list)[i]
	count := max(kept.Count, 1) + 1
	if slices.Compare(item.Conversation[:], kept.Conversation[:]) > 0 {
		*kept = item
	}
	kept.Count = count
	return false
}
