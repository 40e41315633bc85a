package store

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"

	"parley/relay"
)

// roomState is a room and the messages that it has in the journal.
type roomState struct {
	*relay.Room             // with the journaled messages applied
	saved       *relay.Room // as its bucket has it; nil for a new room
	inJournal   []journaledEntry
}

// journaledEntry is one of a room's messages in the journal, with its key there and its JSON.
type journaledEntry struct {
	entry   *relay.Entry
	key     []byte
	encoded []byte
}

func (r *roomState) journalSize() (messages, bytes int) {
	return len(r.inJournal), r.Bytes - r.saved.Bytes
}

// journalRoomMessage stores a message that the room has just recorded.
func (t *txn) journalRoomMessage(room *roomState, e relay.Entry) {
	encoded := encode(&e)
	key := t.store.roomJournal.add(t.bucket(roomJournal), slices.Concat([]byte(room.ID), []byte(" "), encoded))
	room.inJournal = append(room.inJournal, journaledEntry{&e, key, encoded})
	t.journaled.rooms[room.ID] = room
	t.wake(RoomTopic(room.ID))
}

// replayRoomJournal reads the journal into t.journaled, and returns its last key.
func (t *txn) replayRoomJournal() (lastKey uint64) {
	b := t.bucket(roomJournal)
	for key, value := range b.all() {
		lastKey = binary.BigEndian.Uint64(key)
		id, encoded, _ := bytes.Cut(value, []byte(" "))
		room, e := t.storedRoom(relay.RoomID(id)), decode[relay.Entry](encoded)
		if room == nil || e.N != room.Last+1 {
			mustFollowOn(b, key)
		}
		room.Record(*e)
		room.inJournal = append(room.inJournal, journaledEntry{e, bytes.Clone(key), bytes.Clone(encoded)})
		t.journaled.rooms[room.ID] = room
	}
	return lastKey
}

// entries yields a room's log entries above after. The latest come from the
// journal's copy in memory, so a reader who keeps up never touches the file.
func (t *txn) entries(room *roomState, after uint64) iter.Seq[relay.Entry] {
	return func(yield func(relay.Entry) bool) {
		if after < room.saved.Last {
			for key, value := range t.bucket(rooms).child(room.Key).ascend(logSection.key(), logKey(room.Key, after)) {
				if !yield(*room.decodeEntry(key, value)) {
					return
				}
			}
			after = room.saved.Last
		}
		for _, j := range room.inJournal[after-room.saved.Last:] {
			if !yield(*j.entry) {
				return
			}
		}
	}
}

// entriesNewestFirst yields a room's whole log backwards. It is for reads.
func (t *txn) entriesNewestFirst(room *roomState) iter.Seq[relay.Entry] {
	return func(yield func(relay.Entry) bool) {
		for _, j := range slices.Backward(room.inJournal) {
			if !yield(*j.entry) {
				return
			}
		}
		for key, value := range t.bucket(rooms).child(room.Key).descend(logSection.key(), logKey(room.Key, room.saved.Last+1)) {
			if !yield(*room.decodeEntry(key, value)) {
				return
			}
		}
	}
}
