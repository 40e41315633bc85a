package store

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"

	"parley/relay"
)

// maxGroup is the most writes that share one commit.
const maxGroup = 256

// queuedWrite is a step that waits for the writer.
type queuedWrite struct {
	step func(*txn) error
	err  error
	done chan struct{}
}

// write runs a step in the writer's next transaction, and returns once that is
// on disk. The step runs again if another in its group fails, so it must change
// nothing outside its txn.
func write[T any](s *Store, step func(*txn) (T, error)) (result T, err error) {
	err = s.update(func(t *txn) (err error) {
		result, err = step(t)
		return err
	})
	return result, err
}

// update is write for a step without a result.
func (s *Store) update(step func(*txn) error) error {
	r := &queuedWrite{step: step, done: make(chan struct{})}
	select {
	case s.queue <- r:
	case <-s.closing:
		return refuseClosed()
	}
	select {
	case <-r.done:
		return r.err
	case <-s.closing:
	}
	s.workers.Wait() // only then is it certain whether the step ran
	select {
	case <-r.done:
		return r.err
	default:
		return refuseClosed()
	}
}

func refuseClosed() error {
	return relay.Postpone(relay.Restarting, 2*time.Second, "The server is restarting, and nothing was changed.")
}

// writeLoop is the only goroutine that commits. The writes that queued up
// during one commit share the next, so a lone write is not delayed and many
// share one sync.
func (s *Store) writeLoop() {
	for {
		select {
		case <-s.closing:
			return
		case first := <-s.queue:
			// The runtime runs a woken goroutine next, so on one core every
			// group would be of one unless the other handlers go first.
			runtime.Gosched()
			group := []*queuedWrite{first}
			for range min(len(s.queue), maxGroup-1) {
				group = append(group, <-s.queue)
			}
			s.commitOrSplit(group)
			for _, r := range group {
				close(r.done)
			}
		}
	}
}

// commitOrSplit commits a group of writes. If one of them faults, it runs each
// again in a transaction of its own, so that the others still succeed. bbolt
// cannot roll back part of a transaction.
func (s *Store) commitOrSplit(group []*queuedWrite) {
	err := s.commit(group)
	for err == errCommitAgain {
		err = s.commit(group)
	}
	if err == nil {
		return
	}
	// A commit that has halted the store may be in the file, and must not run again.
	if len(group) > 1 && !s.isHalted() {
		for i := range group {
			s.commitOrSplit(group[i : i+1])
		}
		return
	}
	s.noteDamage(err)
	if isDiskFull(err) {
		err = refuseDiskFull()
	}
	for _, r := range group {
		r.err = err
	}
}

func isDiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// errCommitAgain is a fault whose cause the next attempt will avoid.
var errCommitAgain = errors.New("the commit must run again")

// commit runs the steps in one transaction, syncs it, and then wakes the
// waiters.
func (s *Store) commit(group []*queuedWrite) (err error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	defer catch(&err)
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	tx, err := s.beginTx(true)
	must(err)
	defer tx.Rollback()

	last := s.snapshot.Load()
	t := &txn{store: s, now: clock(), tx: tx, journaled: last.journaled.clone(), cached: last.cached}
	txid := tx.ID()
	var deleted [][]int // until the commit, only deleting a bucket frees pages
	deletedPages := 0
	for _, r := range group {
		if r.err = r.step(t); !t.erased {
			continue
		}
		if pages := freedPages(s.db, txid, deletedPages); pages != nil {
			deleted, deletedPages = append(deleted, pages), deletedPages+len(pages)
		}
	}
	if !t.changed {
		return nil // an empty commit would still write
	}
	must(s.requireFile())
	t.flushFullJournals()

	next := stamp{uint64(txid), s.stamp.Format, s.stamp.Sum + t.sumChange, t.now.UnixMilli(), s.clockWatch.jumpedAt.Load()}
	next.put(tx)
	s.committing.Store(int64(txid))
	if err := commitTx(tx); err != nil {
		return s.commitFailed(txid, err)
	}
	s.stamp = next
	s.publish(txid, t.journaled, t.cached)
	s.waiters.wake(t.topics)
	s.eraser.note(freedPages(s.db, txid, deletedPages), deleted)
	if t.erased {
		signal(s.eraser.due)
	}
	return nil
}

func commitTx(tx *bolt.Tx) (err error) {
	defer catch(&err)
	return tx.Commit()
}

// commitFailed returns the error for a commit's writers. If the commit got as
// far as its header, there is no telling whether the disk has it.
func (s *Store) commitFailed(txid int, cause error) error {
	if !s.lastCommitIs(txid - 1) {
		s.halt(fmt.Errorf("the disk failed at the end of a commit: %w", cause))
		return refuseUnsure()
	}
	s.eraser.everything = true // pages were written that no commit accounts for
	return cause
}

// warnIfFailed logs the failure of a write that a read makes on the side. The
// read still succeeds, so that reading works on a full disk.
func (s *Store) warnIfFailed(doing string, err error) {
	if err != nil {
		s.config.Log.Warn(doing+" failed", "error", err)
	}
}
