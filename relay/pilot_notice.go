package relay

import (
	"slices"
	"time"
)

const (
	maxNotices     = 50
	noticeLifetime = 10 * 24 * time.Hour // the longest that a new conversation is kept
)

// NoticeKind says what a Notice tells.
type NoticeKind string

const (
	noticeAccountDeleted      NoticeKind = "account_deleted"      // the other party's, which erased a conversation
	noticeCredentialsReplaced NoticeKind = "credentials_replaced" // for the desk only
	noticeRequestDismissed    NoticeKind = "request_dismissed"    // for the agent only
)

// Notice is something that an account is told outside any conversation's log.
// It holds no text and no handle, so it can outlive an erasure.
type Notice struct {
	ID           ID          `json:"id"`
	Kind         NoticeKind  `json:"kind"`
	At           time.Time   `json:"at"`
	Conversation ID          `json:"conversation,omitzero"`
	Proposal     ID          `json:"proposal,omitzero"`
	Request      RequestKind `json:"request,omitzero"`
	Position     uint64      `json:"position,omitzero"` // in the inbox, if it is news for the agent
	AtDesk       bool        `json:"at_desk,omitzero"`  // until the person dismisses it
}

func (a *Account) notify(n Notice, now time.Time) {
	n.At = now
	var last ID
	if len(a.Notices) > 0 {
		last = a.Notices[len(a.Notices)-1].ID
	}
	n.ID = NextID(last, now)
	a.Notices = appendBounded(a.Notices, n, maxNotices)
	a.Inbox.Floor = max(a.Inbox.Floor, n.Position)
}

// NoteDeleted tells the account that c is gone with the other party's account,
// unless c was an invitation that the account had not taken up. position is the
// next one in its inbox. It reports whether it left a notice.
func (a *Account) NoteDeleted(c *Conversation, position uint64, now time.Time) bool {
	tell := a.Handle == c.Inviter || c.Status == StatusAccepted || c.Messages+c.Proposals > 0
	if tell {
		a.notify(Notice{Kind: noticeAccountDeleted, Conversation: c.ID, Position: position, AtDesk: true}, now)
	}
	return tell
}

// DismissRequest takes a request off the desk and tells the agent, at the given
// position in its inbox. It reports whether there was such a request.
func (a *Account) DismissRequest(id ID, position uint64, now time.Time) bool {
	i := slices.IndexFunc(a.Requests, func(r Request) bool { return r.ID == id })
	if i < 0 {
		return false
	}
	r := a.Requests[i]
	a.notify(Notice{Kind: noticeRequestDismissed, Request: r.Kind, Conversation: r.Conversation, Proposal: r.Proposal, Position: position}, now)
	return a.DropRequests(func(r Request) bool { return r.ID == id })
}

// DismissNotice takes a notice off the desk, and reports whether it was there.
// The agent may still have to read it.
func (a *Account) DismissNotice(id ID) bool {
	i := slices.IndexFunc(a.Notices, func(n Notice) bool { return n.ID == id && n.AtDesk })
	if i >= 0 {
		a.Notices[i].AtDesk = false
	}
	return i >= 0
}

func (n Notice) expiresAt() time.Time { return n.At.Add(noticeLifetime) }
