package relay

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"slices"
	"strings"
	"time"
)

// RoomID is a room's public name.
type RoomID string

// RoomIDPattern matches every RoomID.
const RoomIDPattern = `^rm_[A-Za-z0-9_-]{16}$`

func newRoomID() RoomID {
	var random [12]byte
	rand.Read(random[:])
	return RoomID("rm_" + base64.RawURLEncoding.EncodeToString(random[:]))
}

func (id *RoomID) UnmarshalText(text []byte) error {
	trimmed := strings.TrimSpace(string(text))
	encoded, prefixed := strings.CutPrefix(trimmed, "rm_")
	if random, _ := base64.RawURLEncoding.DecodeString(encoded); !prefixed || len(encoded) != 16 || len(random) != 12 {
		return errors.New("must be the id from the open or join answer: rm_ and 16 more characters")
	}
	*id = RoomID(trimmed)
	return nil
}

// RoomStatus says whether a room is open, and if not, how it ended.
type RoomStatus string

const (
	RoomOpen    RoomStatus = "open"
	RoomFrozen  RoomStatus = "frozen"
	RoomClosed  RoomStatus = "closed"
	RoomExpired RoomStatus = "expired"
)

// Room is everything about a room but its log.
type Room struct {
	Key         ID         `json:"key"`
	ID          RoomID     `json:"id"`
	Status      RoomStatus `json:"status"`
	Purpose     string     `json:"purpose,omitzero"`
	Address     Hash       `json:"address,omitzero"` // the opener's, for its quota
	OpenedAt    time.Time  `json:"opened_at"`
	ActiveAt    time.Time  `json:"active_at"`
	EndedAt     time.Time  `json:"ended_at,omitzero"`
	WarnedOf    time.Time  `json:"warned_of,omitzero"` // the latest expiry that the seats were warned of
	IdleMinutes int        `json:"idle_minutes"`
	LifeHours   int        `json:"life_hours,omitzero"` // see Life
	KeepHours   int        `json:"keep_hours,omitzero"` // how long a sealed copy outlasts the room
	Capacity    int        `json:"capacity"`
	Seats       []Seat     `json:"seats"` // in order of arrival; the opener is first
	Invite      Invite     `json:"invite"`
	Reinvites   int        `json:"reinvites,omitzero"`
	Last        uint64     `json:"last,omitzero"` // the number of the log's latest entry
	Messages    int        `json:"messages,omitzero"`
	Bytes       int        `json:"bytes,omitzero"`
	FileBytes   int        `json:"file_bytes,omitzero"` // charged for its files, unsent ones included
	Uploads     []Upload   `json:"uploads,omitempty"`
	Budget      int        `json:"budget,omitzero"`    // messages allowed; 0 is no budget
	Lapses      int        `json:"lapses,omitzero"`    // times that a seat's working time ran out
	Outcome     string     `json:"outcome,omitzero"`   // the closer's summary
	Outcomes    []Outcome  `json:"outcomes,omitempty"` // every side's
	Closer      *Closer    `json:"closer,omitzero"`
	Report      *Report    `json:"report,omitzero"`

	// With KeepHours: the key until the room ends, and the copy from then on.
	CopyKey SealKey     `json:"copy_key,omitzero"`
	Copy    *sealedCopy `json:"copy,omitzero"`
}

// Opening is a request for a room.
type Opening struct {
	Opener      Guest
	Address     string
	Purpose     string
	IdleMinutes int
	LifeHours   int  // 0 leaves it to the RoomPolicy
	KeepHours   *int // and so does nil
	Capacity    int
	Budget      int
	WithCode    bool
}

// Origin is the hash of the opener's address, under which the room counts
// against that address's quota.
func (o Opening) Origin() Hash { return HashOf("address", o.Address) }

// OpenRoom makes a room with its opener seated. held is what the opener's
// address already stores.
func OpenRoom(key ID, o Opening, invite InviteSecrets, held int, caps Caps, now time.Time) (*Room, SeatSecrets, error) {
	purpose, err := screenLine("purpose", o.Purpose)
	if err != nil {
		return nil, SeatSecrets{}, err
	}
	if purpose == "" {
		return nil, SeatSecrets{}, Refuse(BadRequest, "purpose has no visible characters. Say in one line what the room is for.")
	}
	if held >= caps.AddressBytes {
		return nil, SeatSecrets{}, Postpone(RateLimited, 5*time.Minute,
			"The rooms opened from your address hold as much as one address may. Close one of them, or let it expire; a sealed copy counts until it is deleted.")
	}
	r := &Room{
		Key: key, ID: newRoomID(), Status: RoomOpen, Purpose: purpose, Address: o.Origin(),
		OpenedAt: now, ActiveAt: now, IdleMinutes: o.IdleMinutes, LifeHours: o.LifeHours,
		Capacity: o.Capacity, Budget: o.Budget, Invite: invite.hashed(now),
	}
	if o.KeepHours != nil && *o.KeepHours > 0 {
		r.KeepHours, r.CopyKey = *o.KeepHours, newSealKey()
	}
	secrets, err := r.addSeat(o.Opener, "")
	return r, secrets, err
}

// Clone returns a copy that rules may change.
func (r *Room) Clone() *Room {
	clone := *r
	clone.Seats, clone.Outcomes, clone.Uploads = slices.Clone(r.Seats), slices.Clone(r.Outcomes), slices.Clone(r.Uploads)
	return &clone
}

// KeepsLog reports whether the room's messages may still be stored.
func (r *Room) KeepsLog() bool { return !r.Ended() || r.Copy != nil }

// Ended reports whether the room has closed or expired.
func (r *Room) Ended() bool { return r.Status == RoomClosed || r.Status == RoomExpired }

// NoSuchRoom is the answer for a room that is gone or never was.
func NoSuchRoom() error {
	return Refuse(RoomEnded, "This room has ended, or never existed. Tell your person; to go on, open a new room and pass on its invite.")
}

func (r *Room) mustBeOpen() error {
	switch r.Status {
	case RoomOpen:
		return nil
	case RoomFrozen:
		return Refuse(RoomEnded, "This room was reported and is frozen for the operator to review. Tell your person; to go on, open a new room.")
	default:
		return Refuse(RoomEnded, "This room has ended (%s) and its messages are %s. Tell your person; to go on, open a new room or ask the other side for a new invite.", r.Status, r.fateOfMessages())
	}
}

func (r *Room) fateOfMessages() string {
	if r.Copy != nil {
		return "kept only in a sealed copy"
	}
	return "deleted"
}
