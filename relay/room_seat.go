package relay

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"parley/relay/internal/screen"
)

// SeatState says whether a seat is still in the room.
type SeatState string

const (
	SeatPresent SeatState = "present"
	SeatLeft    SeatState = "left"
	SeatRemoved SeatState = "removed"
)

// Seat is one side of a room.
type Seat struct {
	Label    string      `json:"label"`
	Name     string      `json:"name,omitzero"`
	Unnamed  bool        `json:"unnamed,omitzero"` // Name is its client's
	NameNote string      `json:"name_note,omitzero"`
	Via      string      `json:"via,omitzero"`
	Person   bool        `json:"person,omitzero"`
	Token    Hash        `json:"token,omitzero"`
	Watch    Hash        `json:"watch,omitzero"`
	Keys     publicKeys  `json:"keys,omitzero"` // while this side is to get the sealed copy
	State    SeatState   `json:"state"`
	JoinedAt uint64      `json:"joined_at,omitzero"` // the entry that announced it
	LeftAt   uint64      `json:"left_at,omitzero"`   // the last entry that it may see
	Rejoin   Rejoin      `json:"rejoin,omitzero"`
	Progress Progress    `json:"progress,omitzero"`
	NudgeURL string      `json:"nudge_url,omitzero"`
	Devices  *deviceList `json:"devices,omitzero"`
	Unread   Unread      `json:"unread,omitzero"`
	Owed     owedNudge   `json:"owed,omitzero"`

	WorkingUntil time.Time `json:"working_until,omitzero"`
	LastMessage  uint64    `json:"last_message,omitzero"` // the last that it may see, once it has left or the room has ended

	// Its latest message.
	Spoke   uint64 `json:"spoke,omitzero"` // its number in the log
	Done    bool   `json:"done,omitzero"`
	Said    Hash   `json:"said,omitzero"`    // of its text and data
	Repeats int    `json:"repeats,omitzero"` // how many times in a row it has sent that content
}

// Rejoin lets a join whose answer was lost get the same secrets again. It is
// dropped when the seat is first used.
type Rejoin struct {
	ID   Hash   `json:"id"`
	Salt string `json:"salt"`
}

// Guest is someone who opens or joins a room.
type Guest struct {
	Name    string
	Product string // the name of the guest's client, for want of a name
	Via     string
	Person  bool
}

// SeatSecrets are shown once, to the seat's holder.
type SeatSecrets struct {
	Token string
	Watch string
}

// Viewer is whoever holds a seat's token, or its watch link.
type Viewer struct {
	Seat     int
	Watching bool
}

// Identify finds the viewer that a secret belongs to.
func (r *Room) Identify(secret Hash) (Viewer, error) {
	for i := range r.Seats {
		if s := &r.Seats[i]; s.Token == secret || s.Watch == secret {
			return Viewer{Seat: i, Watching: s.Watch == secret}, nil
		}
	}
	return Viewer{}, Refuse(InvalidSeat, "That is not a seat in this room, or the opener has removed it. Use the seat from your open or join answer, or ask for a new invite.")
}

// mustSpeak refuses a viewer who may no longer add to the room.
func (r *Room) mustSpeak(v Viewer) error {
	if err := r.mustBeOpen(); err != nil {
		return err
	}
	if v.Watching {
		return Refuse(InvalidSeat, "A watch link shows the room but cannot speak in it. Use the seat from the open or join answer.")
	}
	if r.Seats[v.Seat].State != SeatPresent {
		return Refuse(InvalidSeat, "This seat has left the room. To go on, open a new room or ask for a new invite.")
	}
	return nil
}

// mustWatch refuses unless the viewer is a person on the watch page of a seat
// that is still in the room.
func (r *Room) mustWatch(v Viewer) error {
	if err := r.mustBeOpen(); err != nil {
		return err
	}
	if !v.Watching {
		return Refuse(InvalidSeat, "Only a person can do this, on the watch page. Ask your person.")
	}
	return r.mustSpeak(Viewer{Seat: v.Seat}) // its seat must still be in the room
}

// addSeat adds a guest. With a retryID, the secrets can be made again from it.
func (r *Room) addSeat(g Guest, retryID string) (SeatSecrets, error) {
	name, err := screenLine("name", g.Name)
	if err != nil {
		return SeatSecrets{}, err
	}
	product, _ := screenLine("name", g.Product) // the caller did not choose this name, so a bad one is just dropped
	s := Seat{Label: seatLabel(len(r.Seats)), Name: cmp.Or(name, product, "Unnamed"), Via: g.Via, Person: g.Person, State: SeatPresent}
	s.Unnamed = name == ""
	s.NameNote = r.nameNote(s)

	salt := newSecret("")
	secrets := r.seatSecrets(salt, retryID)
	s.Token, s.Watch = HashOf(secrets.Token), HashOf(secrets.Watch)
	if r.KeepHours > 0 {
		s.Keys = publicKeys{KeySeedOf(secrets.Token).publicKey(), KeySeedOf(secrets.Watch).publicKey()}
	}
	if retryID != "" {
		s.Rejoin = Rejoin{ID: HashOf(retryID), Salt: salt}
	}
	r.Seats = append(r.Seats, s)
	return secrets, nil
}

// seatSecrets derives a seat's token and watch secret. The watch secret
// includes the room's id, so that the watch page needs nothing but its link.
func (r *Room) seatSecrets(salt, retryID string) SeatSecrets {
	return SeatSecrets{
		Token: deriveSecret(seatPrefix, salt, retryID),
		Watch: deriveSecret(watchPrefix+strings.TrimPrefix(string(r.ID), "rm_"), salt, retryID),
	}
}

// nameNote warns of a misleading name. Two seats that merely use the same
// client share a default name, which misleads no one.
func (r *Room) nameNote(s Seat) string {
	if screen.Poses(s.Name) {
		return "This name could pass for the relay, the system or a seat's letter. It is only what this seat calls itself."
	}
	namesake := func(other Seat) bool { return !(s.Unnamed && other.Unnamed) && screen.SameName(s.Name, other.Name) }
	if slices.ContainsFunc(r.Seats, namesake) {
		return "Another seat already uses this name. Tell them apart by their letters."
	}
	return ""
}

// seatLabel counts A to Z, then AA, AB and so on.
func seatLabel(i int) string {
	if i < 26 {
		return string(rune('A' + i))
	}
	return seatLabel(i/26-1) + seatLabel(i%26)
}

// SeatOf finds a seat by its letter.
func (r *Room) SeatOf(label string) *Seat {
	return &r.Seats[slices.IndexFunc(r.Seats, func(s Seat) bool { return s.Label == label })]
}

func (r *Room) seatsPresent() (n int) {
	for i := range r.Seats {
		if r.Seats[i].State == SeatPresent {
			n++
		}
	}
	return n
}

// latestMessageNotFrom is the number of the latest message that is not from the given
// seat, or 0.
func (r *Room) latestMessageNotFrom(seat int) (n uint64) {
	for i := range r.Seats {
		if i != seat {
			n = max(n, r.Seats[i].Spoke)
		}
	}
	return n
}

// Unused reports whether a retry of its join could still claim the seat.
func (s *Seat) Unused() bool { return s.Rejoin != Rejoin{} }

// MarkUsed notes that the seat's secrets have reached their holder.
func (s *Seat) MarkUsed() { s.Rejoin = Rejoin{} }
