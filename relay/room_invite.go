package relay

import (
	"regexp"
	"time"

	"parley/relay/internal/spoken"
)

const codeLifetime = 15 * time.Minute

// Invite is a room's current invite, in its up to three forms.
type Invite struct {
	Link          Hash      `json:"link"`
	Words         Hash      `json:"words,omitzero"`
	Digits        Hash      `json:"digits,omitzero"`
	CodeExpiresAt time.Time `json:"code_expires_at,omitzero"`
	CodeUsed      bool      `json:"code_used,omitzero"`
	Admitted      int       `json:"admitted,omitzero"`
}

// Hashes lists the hashes that the invite is found by: its link's and, if it
// has a code, those of the code's words and digits.
func (in Invite) Hashes() []Hash {
	if in.Words.IsZero() {
		return []Hash{in.Link}
	}
	return []Hash{in.Link, in.Words, in.Digits}
}

// InviteSecrets are shown once, to the opener.
type InviteSecrets struct {
	Link   string
	Words  string
	Digits string
}

// NewInvite makes a random invite. The caller checks that no other room has its
// code.
func NewInvite(withCode bool) InviteSecrets {
	secrets := InviteSecrets{Link: newSecret(invitePrefix)}
	if withCode {
		secrets.Words, secrets.Digits = spoken.Words(), spoken.Digits()
	}
	return secrets
}

// Hashes lists the forms that the invite will be found by.
func (s InviteSecrets) Hashes() []Hash { return s.hashed(time.Time{}).Hashes() }

func (s InviteSecrets) hashed(now time.Time) Invite {
	in := Invite{Link: ReadInvite(s.Link).Hash}
	if s.Words != "" {
		in.Words, in.Digits = ReadInvite(s.Words).Hash, ReadInvite(s.Digits).Hash
		in.CodeExpiresAt = now.Add(codeLifetime)
	}
	return in
}

// Presented is an invite link or code that a caller has sent.
type Presented struct {
	Hash Hash
	Link bool // a link cannot be guessed; a code can
}

var linkSecret = pastedSecret("", invitePrefix)

// linkStart matches a link up to its fragment, with the # escaped, or replaced by a slash.
var linkStart = regexp.MustCompile(`(?s)^.*?/j(?:/?(?:#|%(?:25)*23)|/)`)

// ReadInvite takes a link, its secret or a code, however it was typed or pasted.
func ReadInvite(typed string) Presented {
	if secret := findSecret(linkSecret, typed); secret != "" {
		return Presented{Hash: HashOf("link", secret), Link: true}
	}
	return Presented{Hash: HashOf("code", spoken.Fold(linkStart.ReplaceAllString(typed, "")))}
}

// InviteState says whether an invite can still be used.
type InviteState string

const (
	StateLive    InviteState = "live"
	StateUsed    InviteState = "used"
	StateInvalid InviteState = "invalid"
	StateEnded   InviteState = "ended"
)

// Peek returns the state of one of the room's invites and, if it is live, the
// minutes that it has left.
func (r *Room) Peek(p Presented, now time.Time) (state InviteState, minutesLeft int) {
	until := r.ClosesAt()
	if !p.Link {
		if !now.Before(r.Invite.CodeExpiresAt) {
			return StateInvalid, 0
		}
		until = earliest(until, r.Invite.CodeExpiresAt)
	}
	switch {
	case r.Status != RoomOpen:
		return StateEnded, 0
	case r.full() || (!p.Link && r.Invite.CodeUsed):
		return StateUsed, 0
	default:
		return StateLive, ceil(until.Sub(now), time.Minute)
	}
}

func (r *Room) full() bool { return r.Invite.Admitted >= r.Capacity-1 }

// InviteReason says why an invite that once worked is now invalid. It is empty
// for one that is unknown or was replaced.
type InviteReason string

const (
	codeTimedOut InviteReason = "code_timed_out" // and the room's link still admits
	RoomIsGone   InviteReason = "room_ended"
)

// WhyInvalid gives the reason that one of the room's invites is invalid, if there is one to give.
func (r *Room) WhyInvalid(p Presented, now time.Time) InviteReason {
	if state, _ := r.Peek(p, now); state == StateInvalid && r.Status == RoomOpen && !r.full() {
		return codeTimedOut
	}
	return ""
}

// Refusal is the answer to a join with an invite that is invalid for this reason.
func (reason InviteReason) Refusal() error {
	switch reason {
	case codeTimedOut:
		return Refuse(InviteInvalid, "That code is older than 15 minutes, but the room is open and its link still works. Ask the other side for the link.")
	case RoomIsGone:
		return Refuse(InviteInvalid, "That link was right, but its room has ended. Ask the other side to open a new one.")
	default:
		return NoSuchInvite()
	}
}

// NoSuchInvite is the answer for an invite that is unknown, replaced or timed out.
func NoSuchInvite() error {
	return Refuse(InviteInvalid, "That invite is unknown, was replaced, or is a code older than 15 minutes. Check it letter by letter (a link needs its part after #), or ask the other side for a new one.")
}

// Rejoined finds the unused seat that an earlier join with this id was given.
func (r *Room) Rejoined(retryID string) (Viewer, SeatSecrets, bool) {
	for i := range r.Seats {
		if s := &r.Seats[i]; r.Status == RoomOpen && s.Rejoin.ID == HashOf(retryID) {
			return Viewer{Seat: i}, r.seatSecrets(s.Rejoin.Salt, retryID), true
		}
	}
	return Viewer{}, SeatSecrets{}, false
}

// Join seats the holder of one of the room's invites.
func (r *Room) Join(p Presented, g Guest, retryID string, now time.Time) (Viewer, SeatSecrets, Entry, error) {
	if err := r.mustAdmit(p, now); err != nil {
		return Viewer{}, SeatSecrets{}, Entry{}, err
	}
	secrets, err := r.addSeat(g, retryID)
	if err != nil {
		return Viewer{}, SeatSecrets{}, Entry{}, err
	}
	r.Invite.Admitted++
	r.Invite.CodeUsed = r.Invite.CodeUsed || !p.Link
	r.ActiveAt = now
	v := Viewer{Seat: len(r.Seats) - 1}
	s := &r.Seats[v.Seat]
	arrival := r.newEvent(s.Label, s.Label+" joined", now)
	s.JoinedAt = arrival.N
	return v, secrets, arrival, nil
}

func (r *Room) mustAdmit(p Presented, now time.Time) error {
	switch state, _ := r.Peek(p, now); {
	case state == StateInvalid:
		return r.WhyInvalid(p, now).Refusal()
	case state != StateUsed:
		return r.mustBeOpen()
	case r.Capacity == 2:
		return Refuse(InviteUsed, "That invite has been used. If it was you, go on with the seat from that answer; if not, ask the opener for a new invite, which removes whoever used this one.")
	case r.full():
		return Refuse(RoomFull, "All %d seats of this room are taken. Ask the opener for a new invite or a new room.", r.Capacity)
	default:
		return Refuse(InviteUsed, "That code has been used, and a code works once. Ask the opener for the room's link, which still admits.")
	}
}

// Reinvite replaces the invite, and removes the seats that came in on the old one.
func (r *Room) Reinvite(v Viewer, invite InviteSecrets, caps Caps, now time.Time) (removed []string, log []Entry, err error) {
	if err := r.mustSpeak(v); err != nil {
		return nil, nil, err
	}
	if v.Seat != 0 {
		return nil, nil, Refuse(NotOpener, "Only seat A, which opened the room, can make a new invite. Ask it to.")
	}
	if r.Reinvites >= caps.Reinvites {
		return nil, nil, Refuse(NoMoreCodes, "This room has had its %s. Close it and open a new one.", plural(caps.Reinvites, "new invite"))
	}
	for i := 1; i < len(r.Seats); i++ {
		if s := &r.Seats[i]; s.State != SeatRemoved {
			r.depart(s, SeatRemoved, now)
			s.Token, s.Watch, s.Keys = Hash{}, Hash{}, publicKeys{}
			s.stopNudges()
			removed = append(removed, s.Label)
			log = append(log, r.newEvent(r.Seats[0].Label, s.Label+" was removed by a new invite", now))
		}
	}
	r.Outcomes = nil // only the seats that are now removed can have left one
	r.Invite, r.ActiveAt = invite.hashed(now), now
	r.Reinvites++
	return removed, log, nil
}
