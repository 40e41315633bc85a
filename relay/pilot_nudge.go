package relay

import (
	"slices"
	"time"
)

// maxPending bounds the things that an account tracks as unread.
const maxPending = 200

// PendingKind says what waits for an account.
type PendingKind string

const (
	PendingInvitation PendingKind = "invitation"
	PendingMessage    PendingKind = "message"
	PendingProposal   PendingKind = "proposal"
	PendingExtension  PendingKind = "extension"
	PendingRequest    PendingKind = "request"
)

// Pending says what the other party is nudged about if such an event stays
// unread. ok is false if it is not worth a nudge.
func (k EventKind) Pending() (kind PendingKind, ok bool) {
	switch k {
	case EventInvited:
		return PendingInvitation, true
	case EventMessage:
		return PendingMessage, true
	case EventProposal:
		return PendingProposal, true
	case eventExtension:
		return PendingExtension, true
	default:
		return "", false
	}
}

// Pending is an unread invitation, request or extension, or a run of messages or
// proposals.
type Pending struct {
	Kind    PendingKind `json:"kind"`
	Subject ID          `json:"subject"` // the conversation, or the request
	Unread
}

func (a *Account) wantsNudges() bool { return a.NudgeURL != "" || a.Devices != nil }

// nudges addresses a text to every place where the account's person wants it.
func (a *Account) nudges(text string) []Nudge {
	return Nudge{Text: text, Handle: a.Handle}.copiesFor(a.NudgeURL, a.Devices)
}

// NudgeTargets returns a nudge with no text for each of those places.
func (a *Account) NudgeTargets() []Nudge { return a.nudges("") }

// ChangeDevices adds or removes one of the person's devices.
func (a *Account) ChangeDevices(change DeviceChange) {
	if a.Devices = change.applyTo(a.Devices); !a.wantsNudges() {
		a.Pending = nil
	}
}

// Expect notes that something unread waits for the account, if its person wants
// nudges. It reports whether the account changed.
func (a *Account) Expect(kind PendingKind, subject ID, event uint64, now time.Time) bool {
	if !a.wantsNudges() {
		return false
	}
	if i := slices.IndexFunc(a.Pending, func(p Pending) bool { return p.Kind == kind && p.Subject == subject }); i >= 0 {
		a.Pending[i].N = event
		return true
	}
	a.Pending = appendBounded(a.Pending, Pending{kind, subject, Unread{Since: now, N: event}}, maxPending)
	return true
}

// MarkRead cancels the nudges for what has been read. If more has arrived in a
// conversation since the read, its timer starts again instead.
func (a *Account) MarkRead(read []Pending, now time.Time) {
	for _, seen := range read {
		i := slices.IndexFunc(a.Pending, func(p Pending) bool { return p.Kind == seen.Kind && p.Subject == seen.Subject })
		if i >= 0 && a.Pending[i].N > seen.N {
			a.Pending[i].Unread = Unread{Since: now, N: a.Pending[i].N}
		} else if i >= 0 {
			a.Pending = slices.Delete(a.Pending, i, i+1)
		}
	}
}

// callOff cancels a nudge, and reports whether there was one.
func (a *Account) callOff(kind PendingKind, subject ID) bool {
	before := len(a.Pending)
	a.Pending = slices.DeleteFunc(a.Pending, func(p Pending) bool { return p.Kind == kind && p.Subject == subject })
	return len(a.Pending) < before
}

// Nudges marks everything that has come due as nudged, and returns at most one
// nudge for it all.
func (a *Account) Nudges(now time.Time) (nudges []Nudge) {
	for i := range a.Pending {
		if p := &a.Pending[i]; p.takeIfDue(now) && nudges == nil {
			nudges = a.nudges(p.Kind.sentence())
		}
	}
	return nudges
}

func (k PendingKind) sentence() string {
	switch k {
	case PendingInvitation:
		return "Parley: an invitation is waiting. Open your desk, or ask your assistant to check."
	case PendingProposal:
		return "Parley: a proposal is waiting. Open your desk, or ask your assistant to check."
	case PendingExtension:
		return "Parley: someone asks for more time. Open your desk, or ask your assistant to check."
	case PendingRequest:
		return "Parley: your assistant needs your decision. Open your desk."
	default:
		return "Parley: a message is waiting. Ask your assistant to check your conversations."
	}
}
