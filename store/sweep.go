package store

import (
	"encoding/binary"
	"errors"
	"time"

	"parley/relay"
)

// sweepBatch bounds how long one of the sweep's commits holds up others.
const sweepBatch = 32

type deadlineKind byte

const (
	roomDeadline         deadlineKind = 'r'
	conversationDeadline deadlineKind = 'c'
	accountDeadline      deadlineKind = 'a'
	setupDeadline        deadlineKind = 's'
)

func deadlineLink(at time.Time, kind deadlineKind, record string) link {
	return link{index: deadlines, key: string(uint64Key(uint64(at.UnixMilli()))) + string(kind) + record}
}

type deadline struct {
	at     time.Time
	kind   deadlineKind
	record []byte
}

func parseDeadline(key []byte) deadline {
	return deadline{time.UnixMilli(int64(binary.BigEndian.Uint64(key))), deadlineKind(key[8]), []byte(string(key[9:]))}
}

func (t *txn) due() (due []deadline) {
	for key := range t.bucket(deadlines).all() {
		d := parseDeadline(key)
		if d.at.After(t.now) || len(due) == sweepBatch {
			break
		}
		due = append(due, d)
	}
	return due
}

// Sweep reclaims what has expired, saves the cursors, and returns the nudges
// that are due. It costs what is due, not what is stored. Every other method
// checks deadlines itself, so only erasure and nudges depend on it.
func (s *Store) Sweep() ([]relay.Nudge, error) {
	s.sweeping <- struct{}{} // a second sweep would drop cursors that the first has yet to save
	defer func() { <-s.sweeping }()
	nudges, err := s.sweepDue()
	if err = errors.Join(err, s.saveProgress()); err == nil {
		s.sweptAt.Store(new(clock()))
	}
	return nudges, err
}

func (s *Store) sweepDue() (nudges []relay.Nudge, err error) {
	for {
		due, err := read(s, func(t *txn) ([]deadline, error) { return t.due(), nil })
		if err != nil || len(due) == 0 {
			return nudges, err
		}
		more, err := write(s, func(t *txn) (nudges []relay.Nudge, _ error) {
			for _, d := range t.due() {
				nudges = append(nudges, t.meet(d)...)
			}
			return nudges, nil
		})
		if err != nil {
			return nudges, err
		}
		nudges = append(nudges, more...)
	}
}

// meet deletes a deadline's record, or saves it with a later deadline.
func (t *txn) meet(d deadline) (nudges []relay.Nudge) {
	switch d.kind {
	case roomDeadline:
		room := t.storedRoom(relay.RoomID(d.record))
		if !room.Settle(t.now) {
			t.deleteRoom(room)
			return nil
		}
		nudges = room.Nudges(t.now)
		t.changeRoom(room)
	case accountDeadline:
		account := t.account(string(d.record))
		t.forgetEnded(account)
		nudges = account.Nudges(t.now)
		t.saveAccount(account)
	case conversationDeadline:
		t.deleteConversation(relay.ID(d.record))
	case setupDeadline:
		t.deleteSetup(load[relay.Setup](t.bucket(setups), d.record))
	}
	return nudges
}
