package store

import (
	"cmp"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	bolt "go.etcd.io/bbolt"

	"parley/relay"
)

// ErrBusy means that another process has the database open.
var ErrBusy = errors.New("another parley process has it open")

// Path is the database's place in a data folder.
func Path(dir string) string { return filepath.Join(dir, "parley.db") }

// Config is what a Store needs to know.
type Config struct {
	Dir     string
	Caps    relay.Caps
	Rooms   *relay.RoomPolicy // nil for the default
	MaxData int64             // bytes of pages in use
	Log     *slog.Logger
}

// Store is an open database. It is safe for concurrent use.
type Store struct {
	config   Config
	db       *bolt.DB
	file     *os.File
	fileInfo os.FileInfo // tells the file from one that has taken its place
	stamp    stamp       // of the last commit; writing guards it

	queue      chan *queuedWrite
	committing atomic.Int64 // the latest commit to have begun writing
	snapshot   atomic.Pointer[snapshot]
	fileBytes  atomic.Int64 // read or written so far: see unmapEvery
	sweptAt    atomic.Pointer[time.Time]

	// The locks, in the order in which they must be taken. The two channels
	// have one slot each, and a send takes the lock.
	//
	// bbolt's own write lock is taken only under writing. progress.mu,
	// waiters.mu and damage.mu come last, and nothing else is taken under them.
	// A step already holds writing or reading, so it must never call read or write.
	sweeping      chan struct{} // held for a whole Sweep
	backupOrErase chan struct{} // held for a whole backup or pass of erasure, since a backup reads freed pages
	writing       sync.Mutex    // held for a commit, a Check, and each batch of an erasure
	reading       sync.RWMutex  // shared by reads; erasure takes it briefly to wait for those under way

	eraser   eraser
	progress unsavedProgress
	waiters  waiters
	weights  weights

	roomJournal  journalWriter[relay.RoomID]
	pilotJournal journalWriter[relay.ID]

	damage      damageFound
	clockWatch  clockWatch
	fileMissing atomic.Bool

	halted    chan struct{}
	haltOnce  sync.Once
	haltCause error
	boltStuck atomic.Bool // it has panicked with its locks held

	closing chan struct{}
	workers sync.WaitGroup
	close   func() error
}

// Open opens the database in config.Dir, or creates it. A damaged file, or one
// in a newer format, is refused untouched.
func Open(config Config) (*Store, error) {
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	s := &Store{
		config:        config,
		queue:         make(chan *queuedWrite, maxGroup),
		backupOrErase: make(chan struct{}, 1),
		sweeping:      make(chan struct{}, 1),
		closing:       make(chan struct{}),
		halted:        make(chan struct{}),
		eraser:        eraser{due: make(chan struct{}, 1), freed: map[int]bool{}, batch: eraseBatch},
	}
	s.close = sync.OnceValue(s.shutDown)
	if err := s.open(); err != nil {
		if s.db != nil {
			s.db.Close()
		}
		s.eraser.file.Close()
		return nil, cannotOpen(config.Dir, err)
	}
	s.workers.Go(s.writeLoop)
	s.workers.Go(s.eraseLoop)
	return s, nil
}

// Close saves the cursors, finishes any erasure and closes the file.
func (s *Store) Close() error { return s.close() }

func (s *Store) shutDown() error {
	if s.boltStuck.Load() {
		close(s.closing)
		return s.haltCause
	}
	saveErr := s.saveProgress()
	close(s.closing)
	s.workers.Wait()
	s.backupOrErase <- struct{}{}
	err := errors.Join(saveErr, s.erase())
	if s.isHalted() {
		err = s.haltCause // which is why neither could run
	}
	return errors.Join(err, s.eraser.file.Close(), s.db.Close())
}
