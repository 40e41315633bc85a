package store

import (
	"errors"
	"fmt"
	"os"
	"time"

	bolt "go.etcd.io/bbolt"

	"parley/relay"
	"parley/store/internal/boltfile"
)

// Halted is closed when the store can no longer tell what the disk holds. It
// then refuses everything, and Close says why. The process should exit: the
// next Open finds out what was saved.
func (s *Store) Halted() <-chan struct{} { return s.halted }

func (s *Store) halt(cause error) {
	s.haltOnce.Do(func() {
		s.haltCause = fmt.Errorf("stopped, so that the next start can find out what the disk holds: %w", cause)
		close(s.halted)
	})
}

func (s *Store) isHalted() bool {
	select {
	case <-s.halted:
		return true
	default:
		return false
	}
}

func refuseUnsure() error {
	return relay.Postpone(relay.Restarting, 10*time.Second, "The server's disk failed, so it is not known whether this was saved. "+
		"The server is restarting. It is safe to repeat the request with the same id or idempotency_key.")
}

// beginTx begins a bbolt transaction, and halts the store unless that starts
// from a commit which the store has made. Otherwise a header that is damaged
// while the server runs would undo the last commit.
func (s *Store) beginTx(writable bool) (tx *bolt.Tx, err error) {
	if s.isHalted() {
		return nil, refuseClosed()
	}
	defer func() {
		if recover() != nil {
			s.boltStuck.Store(true)
			s.halt(errors.New("the database's header pages have become unreadable"))
			err = refuseClosed()
		}
	}()
	durable := s.snapshot.Load().txid
	if tx, err = s.db.Begin(writable); err != nil {
		return nil, err
	}
	last := tx.ID()
	if writable {
		last--
	}
	if last < durable || last > max(durable, int(s.committing.Load())) {
		tx.Rollback()
		s.halt(fmt.Errorf("the database file has been damaged or overwritten: its last commit is %d, not %d", last, durable))
		return nil, refuseClosed()
	}
	return tx, nil
}

// lastCommitIs reports whether the file's headers are whole, and the newer is
// that of the given commit.
func (s *Store) lastCommitIs(txid int) bool {
	header, broken, err := boltfile.ReadHeaders(s.file)
	return err == nil && broken == nil && header.Txid == uint64(txid)
}

// requireFile fails if the open file is no longer the one that the next start
// would open. The store goes on reading, since it may hold the only copy.
func (s *Store) requireFile() error {
	missing := false
	if !isStillAt(s.file.Name(), s.fileInfo) {
		info, err := os.Stat(s.file.Name())
		missing = err != nil || !os.SameFile(info, s.fileInfo)
	}
	if changed := s.fileMissing.Swap(missing) != missing; changed && missing {
		s.config.Log.Error("the database file has been deleted, moved or replaced, so writes are refused; put it back, or run -backup before you stop the server", "file", Path(s.config.Dir))
	} else if changed {
		s.config.Log.Info("the database file is back")
	}
	if missing {
		return relay.Postpone(relay.Paused, time.Minute, "This server's database file has been deleted or replaced, so nothing was saved. Reading still works. Tell the operator.")
	}
	return nil
}
