package store

import (
	"maps"

	"parley/relay"
)

// A message first goes to a journal: one bucket that all rooms share, and one
// that all conversations share. A group of sends then writes a few neighbouring
// pages rather than several for each room or conversation. The messages move to
// their owner's bucket when the owner is next saved, or the journal is full.
//
// The limits bound the memory that a journal takes, and the time for which
// emptying it holds up writes.
const (
	maxJournalMessages = 1024
	maxJournalOwners   = 128 // rooms, or conversations
	maxJournalBytes    = 1 << 20
)

// journaled holds, decoded, the rooms and conversations that have messages in a
// journal. Once published it never changes, so readers share it without a lock.
type journaled struct {
	rooms         map[relay.RoomID]*roomState
	conversations map[relay.ID]*conversationState
}

func newJournaled() journaled {
	return journaled{map[relay.RoomID]*roomState{}, map[relay.ID]*conversationState{}}
}

func (j journaled) clone() journaled {
	return journaled{maps.Clone(j.rooms), maps.Clone(j.conversations)}
}

// journalWriter is what the writer knows about one journal. Owner is the id of
// a room or of a conversation.
type journalWriter[Owner comparable] struct {
	lastKey uint64
	damaged map[Owner]bool // their messages cannot be moved
}

// add stores a value at the end of the journal's bucket, and returns its key.
func (w *journalWriter[Owner]) add(b bucket, value []byte) []byte {
	b.FillPercent = 1
	w.lastKey++
	key := uint64Key(w.lastKey)
	b.put(key, value)
	return key
}

// removeFromJournal faults if damage has hidden the key. Nothing has read it since
// it was written, and a deletion must not report success while the text remains.
func removeFromJournal(b bucket, key []byte) {
	if b.Get(key) == nil {
		must(b.damageAt(key, "it is missing"))
	}
	b.remove(key)
}

// journalOwner is a room or a conversation with messages in a journal.
type journalOwner interface {
	journalSize() (messages, bytes int)
}

// flushIfFull moves every message out of a journal that has reached a limit.
func flushIfFull[Owner comparable, State journalOwner](t *txn, w *journalWriter[Owner], held map[Owner]State, flush func(Owner)) {
	owners, messages, size := 0, 0, 0
	for id, state := range held {
		if !w.damaged[id] {
			n, bytes := state.journalSize()
			owners, messages, size = owners+1, messages+n, size+bytes
		}
	}
	if owners < maxJournalOwners && messages < maxJournalMessages && size < maxJournalBytes {
		return
	}
	for id := range held {
		// What damage keeps from being saved stays in the journal from then on, or
		// it would fail everyone's commits.
		if !w.damaged[id] && !t.findsWhole(func() { flush(id) }) {
			w.damaged[id] = true
			must(errCommitAgain)
		}
	}
}

func (t *txn) flushFullJournals() {
	flushIfFull(t, &t.store.roomJournal, t.journaled.rooms, func(id relay.RoomID) { t.saveRoom(t.storedRoom(id)) })
	flushIfFull(t, &t.store.pilotJournal, t.journaled.conversations, t.flushConversation)
}

// replayJournals makes the first snapshot, from the file.
func (s *Store) replayJournals() (err error) {
	defer catch(&err)
	tx, err := s.db.Begin(false)
	must(err)
	defer tx.Rollback()
	t := &txn{store: s, tx: tx, journaled: newJournaled()}
	s.roomJournal = journalWriter[relay.RoomID]{t.replayRoomJournal(), map[relay.RoomID]bool{}}
	s.pilotJournal = journalWriter[relay.ID]{t.replayPilotJournal(mustFollowOn), map[relay.ID]bool{}}
	s.publish(tx.ID(), t.journaled, caches{})
	return nil
}

// mustFollowOn faults for a journal's message that is not the next of any room or conversation.
func mustFollowOn(b bucket, key []byte) {
	must(b.damageAt(key, "it does not follow on from the messages before it"))
}
