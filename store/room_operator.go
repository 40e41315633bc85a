package store

import (
	"encoding/hex"
	"iter"
	"slices"

	"parley/relay"
)

// roomsWithLogs yields the rooms that are open, frozen or kept as a sealed copy.
// It leaves out a damaged one.
func (t *txn) roomsWithLogs() iter.Seq[*relay.Room] {
	return func(yield func(*relay.Room) bool) {
		for id := range t.bucket(roomIDs).undamaged(nil) {
			var room *roomState
			t.findsWhole(func() { room = t.room(relay.RoomID(id)) })
			if room != nil && room.KeepsLog() && !yield(room.Room) {
				return
			}
		}
	}
}

// OpenerName is the start of the hash of an opener's address: enough for the
// operator to tell which rooms came from the same one.
func OpenerName(address relay.Hash) string { return hex.EncodeToString(address[:4]) }

// RoomsWithLogs lists the open and the frozen rooms and the sealed copies, oldest first.
func (s *Store) RoomsWithLogs() ([]*relay.Room, error) {
	return read(s, func(t *txn) ([]*relay.Room, error) {
		return slices.SortedFunc(t.roomsWithLogs(), func(a, b *relay.Room) int { return a.OpenedAt.Compare(b.OpenedAt) }), nil
	})
}

// CloseRoom closes and erases an open room, or erases a sealed copy, for the operator.
func (s *Store) CloseRoom(id relay.RoomID) error {
	return s.update(func(t *txn) error {
		room := t.room(id)
		if room == nil || !room.KeepsLog() {
			return relay.Refuse(relay.NotFound, "No open room has the id %q. -list-rooms lists them.", id)
		}
		err := room.CloseAsOperator(t.now)
		if err == nil {
			t.changeRoom(room)
		}
		return err
	})
}
