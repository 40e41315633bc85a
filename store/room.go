package store

import (
	"cmp"
	"time"

	"parley/relay"
)

// storedRoom returns a copy of the room, including its journaled messages and
// unsaved cursors, or nil. The step may change the copy.
func (t *txn) storedRoom(id relay.RoomID) *roomState {
	var room roomState
	if held := t.journaled.rooms[id]; held != nil {
		room = *held
	} else if key := t.bucket(roomIDs).get([]byte(id)); key != nil {
		room.saved = load[relay.Room](t.bucket(rooms).child(relay.ID(key)), headerSection.key())
		room.Room = room.saved
	} else {
		return nil
	}
	room.Room = room.Clone()
	t.store.progress.apply(room.Room)
	return &room
}

// room returns a room with its passed deadlines applied, or nil if it is gone.
// So a room expires on time even if the sweep is late.
func (t *txn) room(id relay.RoomID) *roomState {
	if room := t.storedRoom(id); room != nil && room.Settle(t.now) {
		return room
	}
	return nil
}

// Pass is a caller's credential for one room.
type Pass struct {
	Room   relay.RoomID
	Secret relay.Hash    // of a seat or a watch link
	Seed   relay.KeySeed // of the same secret; only a sealed copy needs it
}

// authorizeInRoom returns the room that a pass opens, and who holds the pass.
func (t *txn) authorizeInRoom(p Pass) (*roomState, relay.Viewer, error) {
	room := t.room(p.Room)
	viewer, err := t.identifyIn(room, p)
	return room, viewer, err
}

// identifyIn says who holds a pass to a room, which may be nil.
func (t *txn) identifyIn(room *roomState, p Pass) (relay.Viewer, error) {
	if room == nil {
		return relay.Viewer{}, relay.NoSuchRoom()
	}
	viewer, err := room.Identify(p.Secret)
	if err == nil && room.GoneFor(viewer, t.now) {
		err = relay.NoSuchRoom()
	}
	return viewer, err
}

// inRoom runs a writing step as the holder of a pass.
func inRoom[T any](s *Store, p Pass, step func(*txn, *roomState, relay.Viewer) (T, error)) (T, error) {
	return write(s, func(t *txn) (result T, err error) {
		room, viewer, err := t.authorizeInRoom(p)
		if err != nil {
			return result, err
		}
		return step(t, room, viewer)
	})
}

// saveRoom writes the room, its journaled messages and the new entries to its
// bucket. Of a room that has ended with no sealed copy it keeps only the header.
func (t *txn) saveRoom(room *roomState, entries ...relay.Entry) {
	t.reindexRoom(room, room.Room)
	all := t.bucket(rooms)
	if !room.KeepsLog() && room.saved.KeepsLog() {
		t.eraseRoomBucket(room)
	}
	t.erased = t.erased || (room.Ended() && !room.saved.Ended()) // even with a copy, the plain words and key must go
	b := all.createChild(room.Key)
	b.FillPercent = 1
	if room.KeepsLog() {
		for _, j := range room.inJournal {
			putEntry(b, room, j.entry, j.encoded)
		}
		for _, e := range entries {
			putEntry(b, room, &e, encode(&e))
		}
		t.eraseDroppedUploads(b, room)
	}
	b.save(headerSection.key(), room.Room)
	room.saved, room.inJournal = room.Clone(), nil
}

// changeRoom saves a room and wakes its waiters.
func (t *txn) changeRoom(room *roomState, entries ...relay.Entry) {
	t.saveRoom(room, entries...)
	t.wake(RoomTopic(room.ID))
}

func putEntry(b bucket, room *roomState, e *relay.Entry, encoded []byte) {
	key := logKey(room.Key, e.N)
	b.put(key, room.encryptEntry(key, encoded))
	for _, f := range e.Files {
		b.put(fileSection.key(f.ID[:]...), key)
	}
	if !e.RetryKey.IsZero() {
		b.put(retrySection.key(e.RetryKey[:]...), key)
	}
}

// eraseRoomBucket erases all that is saved of a room, its files included.
func (t *txn) eraseRoomBucket(room *roomState) {
	for _, id := range t.filesOf(room.saved) {
		t.bucket(files).eraseChild(id)
	}
	t.bucket(rooms).eraseChild(room.Key)
}

func (t *txn) deleteRoom(room *roomState) {
	t.reindexRoom(room, nil)
	t.eraseRoomBucket(room)
	t.rememberLink(room.Room)
	t.wake(RoomTopic(room.ID))
}

// sweepRoom handles a room's deadline: it ends or deletes the room if its time
// is up, logs the events that are due, and returns the nudges that are.
func (t *txn) sweepRoom(id []byte) []relay.Nudge {
	room := t.storedRoom(relay.RoomID(id))
	exists := room.Settle(t.now)
	events := room.DueEvents(t.now)
	nudges := room.Nudges(t.now)
	if !exists {
		t.deleteRoom(room)
		return nudges
	}
	t.changeRoom(room, events...)
	t.erased = t.erased || room.Status != relay.RoomOpen // where its last nudges went
	return nudges
}

// reindexRoom updates what is stored about a room outside its bucket: the
// journal, the indexes and its address's byte count. after is the room as it
// will be saved, or nil if it is being deleted.
func (t *txn) reindexRoom(room *roomState, after *relay.Room) {
	for _, j := range room.inJournal {
		removeFromJournal(t.bucket(roomJournal), j.key)
	}
	delete(t.journaled.rooms, room.ID)
	t.updateIndexes(roomIndexEntries(room.saved), roomIndexEntries(after))
	if room.saved != nil {
		change := -room.saved.Held()
		if after != nil {
			change += after.Held()
		}
		t.chargeAddress(room.saved.Address, change)
	}
}

func roomIndexEntries(r *relay.Room) []indexEntry {
	if r == nil {
		return nil
	}
	id := string(r.ID)
	entries := []indexEntry{{roomIDs, id, string(r.Key[:])}, deadlineIndexEntry(r.Deadline(), roomDeadline, id)}
	for _, hash := range r.Invite.Hashes() {
		entries = append(entries, indexEntry{invites, string(hash[:]), id})
	}
	for i := range r.Seats {
		if token := r.Seats[i].Token; !token.IsZero() {
			entries = append(entries, indexEntry{seatTokens, string(token[:]), id})
		}
	}
	if r.Report != nil {
		entries = append(entries, indexEntry{reports, r.Report.Receipt, id})
	}
	return entries
}

// Opened is a new room and the secrets that go with it.
type Opened struct {
	Room   *relay.Room
	Seat   relay.SeatSecrets
	Invite relay.InviteSecrets
}

// OpenRoom makes a room.
func (s *Store) OpenRoom(o relay.Opening) (Opened, error) {
	o, err := s.RoomPolicy().Apply(o)
	if err != nil {
		return Opened{}, err
	}
	return write(s, func(t *txn) (Opened, error) {
		if err := t.requireUnpaused(); err != nil {
			return Opened{}, err
		}
		s.weights.noteOpener(o)
		if err := t.requireRoomSpace(o.Origin(), newRoomShare, roomOverhead); err != nil {
			return Opened{}, err
		}
		invite := t.newInvite(o.WithCode)
		room, seat, err := relay.OpenRoom(t.nextID(), o, invite, t.bytesHeldBy(o.Origin()), s.config.Caps, t.now)
		if err != nil {
			return Opened{}, err
		}
		t.keepID(room.Key)
		t.saveRoom(&roomState{Room: room})
		return Opened{room, seat, invite}, nil
	})
}

// RoomPolicy is what the operator has chosen for all rooms.
func (s *Store) RoomPolicy() *relay.RoomPolicy {
	return cmp.Or(s.config.Rooms, relay.DefaultRoomPolicy())
}

// RoomOfSeat finds the room that a seat's token belongs to.
func (s *Store) RoomOfSeat(token relay.Hash) (relay.RoomID, error) {
	return read(s, func(t *txn) (relay.RoomID, error) {
		if id := lookUp(t, seatTokens, t.cached.seatTokens, token); id != "" {
			return id, nil
		}
		return "", relay.Refuse(relay.InvalidSeat, "No room has that seat: its room has ended, or the seat was removed or is mistyped. With a watch link, give room as well.")
	})
}

// CheckPass refuses a pass that does not open its room. On a seat's first use
// it also saves that the seat is used, after which its join cannot be retried.
func (s *Store) CheckPass(p Pass) error {
	unused, err := read(s, func(t *txn) (bool, error) {
		// Every call comes here, so it makes no copy of a room that is in memory and still open.
		room := t.journaled.rooms[p.Room]
		if room == nil || !t.now.Before(room.ClosesAt()) {
			room = t.room(p.Room)
		}
		viewer, err := t.identifyIn(room, p)
		return err == nil && room.Seats[viewer.Seat].Unused(), err
	})
	if unused {
		_, err := inRoom(s, p, func(t *txn, room *roomState, v relay.Viewer) (struct{}, error) {
			room.Seats[v.Seat].MarkUsed()
			t.saveRoom(room)
			return struct{}{}, nil
		})
		s.warnIfFailed("marking a seat as used", err)
	}
	return err
}

// applyToRoom runs a rule on a room as the holder of a pass, and saves the room
// with the log entries that the rule returns.
func (s *Store) applyToRoom(p Pass, rule func(*relay.Room, relay.Viewer, time.Time) ([]relay.Entry, error)) (*relay.Room, error) {
	return inRoom(s, p, func(t *txn, room *roomState, v relay.Viewer) (*relay.Room, error) {
		entries, err := rule(room.Room, v, t.now)
		if err != nil {
			return nil, err
		}
		t.changeRoom(room, entries...)
		return room.Room, nil
	})
}
