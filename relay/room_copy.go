package relay

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

// A room with KeepHours stores its log and its files encrypted from the start,
// under a CopyKey that lies in its header. When the room ends, that key is
// wrapped for each side and erased. So sealing takes the same short time whatever
// the room holds, and needs no free space.

// sealedCopy is what opens an ended room's log and files. It never changes once
// it is made, so copies of a Room may share it.
type sealedCopy struct {
	Header []byte        `json:"header"` // a sealedHeader, encrypted
	Keys   []wrappedKeys `json:"keys"`
}

// publicKeys are the public halves of the key pairs of one side's two secrets.
type publicKeys struct {
	Token SealKey `json:"token"`
	Watch SealKey `json:"watch"`
}

// wrappedKeys is the CopyKey, wrapped for each of one side's publicKeys.
type wrappedKeys struct {
	Seat  int    `json:"seat"`
	Token []byte `json:"token"`
	Watch []byte `json:"watch"`
}

// sealedHeader is what the seats wrote in the room's header.
type sealedHeader struct {
	Purpose  string    `json:"purpose"`
	Members  []Seat    `json:"members"`
	Outcome  string    `json:"outcome,omitzero"`
	Outcomes []Outcome `json:"outcomes,omitempty"`
}

// seal makes the copy, if any side wants one, and drops the plain key.
func (r *Room) seal() {
	var keys []wrappedKeys
	header := sealedHeader{Purpose: r.Purpose, Outcome: r.Outcome, Outcomes: r.Outcomes}
	for i, s := range r.Seats {
		header.Members = append(header.Members, Seat{Name: s.Name, NameNote: s.NameNote, Via: s.Via, Person: s.Person, JoinedAt: s.JoinedAt, LeftAt: s.LeftAt})
		if s.Keys != (publicKeys{}) {
			keys = append(keys, wrappedKeys{i, r.CopyKey.wrap(s.Keys.Token, r.ID), r.CopyKey.wrap(s.Keys.Watch, r.ID)})
		}
	}
	if keys != nil {
		r.Copy = &sealedCopy{r.CopyKey.Encrypt(infallible(json.Marshal(header)), []byte(r.ID)), keys}
		r.Outcome, r.Outcomes = "", nil
	}
	r.CopyKey = SealKey{}
}

// wrappedKey is the viewer's way into the sealed copy, or nil.
func (r *Room) wrappedKey(v Viewer) []byte {
	if r.Copy == nil {
		return nil
	}
	i := slices.IndexFunc(r.Copy.Keys, func(k wrappedKeys) bool { return k.Seat == v.Seat })
	switch {
	case i < 0:
		return nil
	case v.Watching:
		return r.Copy.Keys[i].Watch
	default:
		return r.Copy.Keys[i].Token
	}
}

// Unseal puts the key and the words of the sealed copy back into the room, if
// the viewer has a key. The room is then for reading, and must never be saved.
func (r *Room) Unseal(v Viewer, seed KeySeed) error {
	wrapped := r.wrappedKey(v)
	if wrapped == nil {
		return nil
	}
	key, err := seed.unwrap(wrapped, r.ID)
	if err != nil {
		return fmt.Errorf("unwrapping the key of room %s: %w", r.ID, err)
	}
	plain, err := key.Decrypt(r.Copy.Header, []byte(r.ID))
	if err != nil {
		return fmt.Errorf("decrypting the header of room %s: %w", r.ID, err)
	}
	var header sealedHeader
	if err := json.Unmarshal(plain, &header); err != nil {
		return err
	}
	r.CopyKey, r.Purpose, r.Outcome, r.Outcomes = key, header.Purpose, header.Outcome, header.Outcomes
	for i, m := range header.Members {
		s := &r.Seats[i]
		s.Name, s.NameNote, s.Via, s.Person, s.JoinedAt, s.LeftAt = m.Name, m.NameNote, m.Via, m.Person, m.JoinedAt, m.LeftAt
	}
	return nil
}

// KeptUntil is when the sealed copy is erased, or zero if there is none.
func (r *Room) KeptUntil() time.Time {
	if r.Copy == nil {
		return time.Time{}
	}
	return r.EndedAt.Add(time.Duration(r.KeepHours) * time.Hour)
}

// KeptUntil is zero unless the page's reader has a key to a sealed copy.
func (p *Page) KeptUntil() time.Time {
	if p.Room.wrappedKey(p.Viewer) == nil {
		return time.Time{}
	}
	return p.Room.KeptUntil()
}

// GoneFor reports whether the viewer must be told that the room no longer
// exists, since it is stored only for the other sides' sealed copy.
func (r *Room) GoneFor(v Viewer, now time.Time) bool {
	return r.Copy != nil && r.wrappedKey(v) == nil && !now.Before(r.EndedAt.Add(outcomeKept))
}

// MustHaveLog refuses unless the viewer can read the log: in an open room, or in
// a sealed copy.
func (r *Room) MustHaveLog(v Viewer) error {
	switch {
	case r.wrappedKey(v) != nil:
		return nil
	case r.Ended():
		return Refuse(RoomEnded, "This room has ended (%s), and no copy of it is kept for you. Tell your person.", r.Status)
	default:
		return r.mustBeOpen()
	}
}

// DropCopy gives up the keys of the viewer's side, before the end or after it.
// With the last side's keys the copy goes too.
func (r *Room) DropCopy(v Viewer) error {
	switch {
	case r.Status == RoomFrozen:
		return r.mustBeOpen()
	case r.Status == RoomOpen && r.KeepHours == 0:
		return Refuse(BadRequest, "This room keeps no copy, so there is none to delete. Its messages are deleted when it closes.")
	}
	r.Seats[v.Seat].Keys = publicKeys{}
	if r.Copy == nil {
		return nil
	}
	rest := slices.DeleteFunc(slices.Clone(r.Copy.Keys), func(k wrappedKeys) bool { return k.Seat == v.Seat })
	if r.Copy = (&sealedCopy{r.Copy.Header, rest}); len(rest) == 0 {
		r.eraseCopy()
	}
	return nil
}

func (r *Room) eraseCopy() {
	r.Copy = nil
	r.releaseShare()
}
