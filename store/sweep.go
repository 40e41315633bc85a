package store

import (
	"errors"
	"fmt"

	"parley/relay"
)

// sweepBatch bounds how long one of the sweep's commits holds up other writes.
const sweepBatch = 32

// Sweep deletes what has expired, saves the seats' cursors, and returns the
// nudges that are due, even with an error. Its cost depends on how much is due,
// not on how much is stored. Every other method checks deadlines itself, so
// only erasure and nudges wait for a sweep.
func (s *Store) Sweep() (nudges []relay.Nudge, err error) {
	s.sweeping <- struct{}{} // a second sweep would drop cursors that the first has yet to save
	defer func() { <-s.sweeping }()
	s.requireFile() // so that an idle server logs its loss too
	if !s.purgesHeld() {
		nudges, err = s.sweepDue()
	}
	if err = errors.Join(err, s.saveProgress()); err == nil {
		s.sweptAt.Store(new(clock()))
	}
	return nudges, err
}

// sweepState is how far a sweep has got, and what it has found.
type sweepState struct {
	last   []byte // the key of the latest deadline that it has looked at
	nudges []relay.Nudge
	stuck  error // about a deadline that it could not clear
}

// sweepDue handles the deadlines that have passed. It only moves forward through
// the index, so a deadline that it cannot clear is reported as an error, and
// neither makes it spin nor holds up those behind it.
func (s *Store) sweepDue() ([]relay.Nudge, error) {
	var state sweepState
	for batch := sweepBatch; ; {
		// Reading first spares an idle server a trip to the writer.
		due, err := read(s, func(t *txn) (*deadline, error) { return t.nextDue(state.last), nil })
		if err != nil || due == nil {
			return state.nudges, errors.Join(state.stuck, err)
		}
		next, err := write(s, func(t *txn) (sweepState, error) { return t.sweepSome(state, batch), nil })
		switch {
		case err == nil:
			state = next
		case !isDamage(err):
			return state.nudges, errors.Join(state.stuck, err)
		case batch > 1:
			batch = 1 // to find the record that is damaged
		default:
			state.last, state.stuck, batch = due.key, err, sweepBatch
		}
	}
}

// nextDue returns the first passed deadline whose key is above after, or nil.
func (t *txn) nextDue(after []byte) *deadline {
	for key := range t.bucket(deadlines).undamaged(after) {
		if d := parseDeadline(key); !d.at.After(t.now) {
			return &d
		}
		break
	}
	return nil
}

// sweepSome handles up to batch deadlines. It looks each one up afresh,
// because handling one may move or remove another.
func (t *txn) sweepSome(state sweepState, batch int) sweepState {
	for range batch {
		d := t.nextDue(state.last)
		if d == nil {
			break
		}
		state.last = d.key
		spec, ok := findDeadline(d.kind)
		if !ok {
			state.stuck = fmt.Errorf("the deadline kind %q is not declared", d.kind)
			continue
		}
		state.nudges = append(state.nudges, spec.handle(t, d.record)...)
		if t.bucket(deadlines).Get(d.key) != nil {
			state.stuck = fmt.Errorf("a deadline of kind %q is still due after it was handled", d.kind)
		}
	}
	return state
}
