package relay

import "time"

// nudgeAfter is how long something stays unread before its person is nudged.
const nudgeAfter = 30 * time.Second

// Nudge is a note for a person's webhook or device. Its text holds no content
// and no secret.
type Nudge struct {
	URL    string // of the webhook, or the device's endpoint
	Text   string
	Device Device // zero for a webhook

	// Whose it is, so that a device that has gone can be dropped. One is set.
	Room   RoomID
	Handle string
}

// copiesFor addresses the nudge to a person's webhook, if there is one, and to
// each of their devices.
func (n Nudge) copiesFor(url string, devices *deviceList) (copies []Nudge) {
	if n.URL = url; url != "" {
		copies = append(copies, n)
	}
	for _, d := range devices.list() {
		n.URL, n.Device = d.Endpoint, d
		copies = append(copies, n)
	}
	return copies
}

// Unread records since when something has waited for an agent, so that its
// person can be nudged once.
type Unread struct {
	Since  time.Time `json:"since"`
	N      uint64    `json:"n,omitzero"` // reading this far in its log ends the wait
	Nudged bool      `json:"nudged,omitzero"`
}

// due is when to nudge, or the zero time.
func (u Unread) due() time.Time {
	if u.Since.IsZero() || u.Nudged {
		return time.Time{}
	}
	return u.Since.Add(nudgeAfter)
}

// takeIfDue reports, once, that the nudge is due.
func (u *Unread) takeIfDue(now time.Time) bool {
	due := u.due()
	if due.IsZero() || now.Before(due) {
		return false
	}
	u.Nudged = true
	return true
}
