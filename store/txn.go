package store

import (
	"errors"
	"runtime/debug"
	"time"

	bolt "go.etcd.io/bbolt"

	"parley/relay"
)

// txn is one transaction: a read's own, or the one that a group of writes
// shares. A function that runs in it is called a step. A step's error is a
// refusal, and rolls nothing back, so a step must refuse before it writes.
// Storage failures panic instead: see fault.
type txn struct {
	store     *Store
	now       time.Time
	snapshot  *snapshot
	tx        *bolt.Tx // a read begins it on first use
	journaled journaled
	cached    caches

	untallied bool // the file is in a format before tallies, or is being migrated

	skipped []relay.ID // the conversations found damaged: see unlessDamaged

	sumChange uint32  // what the writes have added to the stamp's sum
	changed   bool    // something was written, so there is a commit to make
	erased    bool    // text was deleted, so the freed pages must be zeroed
	topics    []Topic // woken after the commit
	marks     readMarks
	diskFree  int64 // once measured
	admitted  int64 // bytes added to rooms, which bytesInUse shows only after the commit
}

// snapshot identifies the latest commit that is on disk, and holds what
// is kept in memory as of that commit.
type snapshot struct {
	txid       int
	journaled  journaled
	cached     caches
	superseded chan struct{}
}

// publish makes a commit visible to readers. Call it only once the commit is on
// disk.
func (s *Store) publish(txid int, j journaled, cached caches) {
	if old := s.snapshot.Swap(&snapshot{txid, j, cached.renewed(), make(chan struct{})}); old != nil {
		close(old.superseded)
	}
}

// errAhead means that a read met a commit that is not yet known to be on disk.
var errAhead = errors.New("the file is ahead of the snapshot")

// read runs a step on the latest snapshot. If a commit is under way, the step
// may run again once that is published.
func read[T any](s *Store, step func(*txn) (T, error)) (T, error) {
	for {
		snap := s.snapshot.Load()
		result, err := tryRead(&txn{store: s, now: clock(), snapshot: snap, journaled: snap.journaled, cached: snap.cached}, step)
		if err != errAhead {
			s.noteDamage(err)
			return result, err
		}
		select {
		case <-snap.superseded:
		case <-s.halted:
		}
	}
}

func tryRead[T any](t *txn, step func(*txn) (T, error)) (result T, err error) {
	if t.store.isHalted() {
		return result, refuseClosed()
	}
	defer catch(&err)
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if t.tx != nil {
			t.tx.Rollback()
			t.store.reading.RUnlock()
		}
	}()
	return step(t)
}

// begin opens a read's bbolt transaction. bbolt shows a commit to readers
// before its last sync, so begin fails with errAhead rather than show what a
// crash could still undo.
func (t *txn) begin() {
	t.store.reading.RLock()
	tx, err := t.store.beginTx(false)
	if err != nil {
		t.store.reading.RUnlock()
		must(err)
	}
	if t.tx = tx; tx.ID() != t.snapshot.txid {
		must(errAhead)
	}
}
