package store

import "parley/relay"

// Sent is a message in a room's log.
type Sent struct {
	Entry relay.Entry
	Again bool // an earlier send with this id made it
}

// Send adds a screened message to a room. Speech that only says that its seat is
// working makes no entry, so the Entry that comes back has no number.
func (s *Store) Send(p Pass, speech relay.Speech) (Sent, error) {
	return inRoom(s, p, func(t *txn, room *roomState, v relay.Viewer) (Sent, error) {
		if earlier, err := t.resend(room, speech); earlier.Again {
			return earlier, err
		}
		if !speech.IsMessage() {
			e := relay.Entry{At: t.now, Speech: speech}
			err := room.Work(v, e, s.config.Caps)
			if err == nil {
				t.changeRoom(room)
			}
			return Sent{Entry: e}, err
		}
		e, err := room.Send(v, speech, s.config.Caps, t.now)
		if err == nil {
			err = t.requireRoomSpace(room.Address, roomMessageShare, len(e.Text)+len(e.Data)+entryOverhead)
		}
		if err != nil {
			return Sent{}, err
		}
		if len(e.Files) > 0 || room.WantsNudges() || room.Deadline().Before(room.saved.Deadline()) {
			t.changeRoom(room, e) // the journal would leave the uploads and the deadline index as they are
		} else {
			t.journalRoomMessage(room, e)
		}
		return Sent{Entry: e}, nil
	})
}

// Resend looks for an earlier send with the same id, and writes nothing. If
// there is none, it returns a zero Sent.
func (s *Store) Resend(p Pass, speech relay.Speech) (Sent, error) {
	return read(s, func(t *txn) (Sent, error) {
		room, _, err := t.authorizeInRoom(p)
		if err != nil {
			return Sent{}, err
		}
		return t.resend(room, speech)
	})
}

func (t *txn) resend(room *roomState, speech relay.Speech) (Sent, error) {
	earlier := t.entryWithKey(room, speech.RetryKey)
	if earlier == nil {
		return Sent{}, nil
	}
	e, err := room.Resend(*earlier, speech)
	return Sent{Entry: e, Again: true}, err
}

func (t *txn) entryWithKey(room *roomState, retryKey relay.Hash) *relay.Entry {
	if retryKey.IsZero() || room.Ended() {
		return nil
	}
	for _, j := range room.inJournal {
		if j.entry.RetryKey == retryKey {
			return j.entry
		}
	}
	return t.entryNamedBy(room, retrySection.key(retryKey[:]...))
}

// entryNamedBy returns the entry whose key is stored under name, or nil.
func (t *txn) entryNamedBy(room *roomState, name []byte) *relay.Entry {
	b := t.bucket(rooms).child(room.Key)
	key := b.get(name)
	if key == nil {
		return nil
	}
	return room.decodeEntry(key, b.get(key))
}
