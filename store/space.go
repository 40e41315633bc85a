package store

import (
	"time"

	"parley/relay"
)

// The percentage of MaxData at which each kind of content stops. Rooms, which
// anyone can open, stop first, and so cannot crowd out Pilot. See also lightShare.
const (
	newRoomShare     = 70
	roomMessageShare = 80
	wholeShare       = 100
)

// diskReserve is kept free because on a full disk even a delete fails.
const diskReserve = 64 << 20

// requireSpace refuses new content once the database has reached the given
// percentage of MaxData, or the disk is nearly full. Stopping early leaves the
// space that deleting needs.
func (t *txn) requireSpace(share int64) error {
	if t.diskFree == 0 {
		free, err := diskFree(t.store.config.Dir)
		must(err)
		t.diskFree = free
	}
	if t.diskFree < diskReserve {
		return refuseDiskFull()
	}
	if t.bytesInUse()+t.admitted >= t.store.config.MaxData/100*share {
		return relay.Postpone(relay.Paused, time.Minute, "This server is storing as much as it may, so nothing was saved. Reading and deleting still work.")
	}
	return nil
}

func refuseDiskFull() error {
	return relay.Postpone(relay.Paused, time.Minute, "This server's disk is full, so nothing was saved. Reading still works.")
}

// bytesInUse is the size of the database without its free pages. The file's own
// size would not do, since it never shrinks.
func (t *txn) bytesInUse() int64 {
	if t.tx == nil {
		t.begin()
	}
	stats := t.store.db.Stats()
	return t.tx.Size() - int64(stats.FreePageN+stats.PendingPageN)*int64(t.store.db.Info().PageSize)
}

// Space is how much more the store can take.
type Space struct {
	MaxData  int64
	DiskLeft int64 // free on the disk, beyond the reserve that deleting needs
}

// Space measures the disk.
func (s *Store) Space() (Space, error) {
	free, err := diskFree(s.config.Dir)
	return Space{s.config.MaxData, max(0, free-diskReserve)}, err
}
