package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"parley/store/internal/boltfile"
)

const lockTimeout = time.Second

// cannotOpen words the reason why the database in dir was refused.
func cannotOpen(dir string, err error) error {
	if errors.Is(err, bolterrors.ErrTimeout) {
		err = ErrBusy
	} else if isDamage(err) {
		err = fmt.Errorf("it is damaged: %w. It is untouched; %s", err, wayOut)
	}
	path, _ := filepath.Abs(Path(dir))
	return fmt.Errorf("cannot open %s: %w", path, err)
}

func (s *Store) open() (err error) {
	defer catch(&err)
	path := Path(s.config.Dir)
	must(makeFolder(s.config.Dir))
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		must(create(path))
	}
	must(s.inspectAndSync(path))
	s.db, err = bolt.Open(path, 0o600, &bolt.Options{
		Timeout:         lockTimeout,
		NoFreelistSync:  true, // or each commit rewrites the whole list
		FreelistType:    bolt.FreelistMapType,
		InitialMmapSize: mapSize(s.config.MaxData),
		OpenFile:        keepFile(&s.file),
	})
	must(err)
	s.db.AllocSize = 4 << 20
	s.fileInfo, err = s.file.Stat()
	must(err)
	last, err := s.lastCommit() // another process may have made one since the inspection
	must(err)
	if last.stamp != nil {
		s.stamp = *last.stamp
	}
	must(s.migrate(last.format))
	removeDrafts(s.config.Dir)
	must(SyncFolder(s.config.Dir))
	must(s.replayJournals())
	must(s.watchClock())
	s.eraseAtStart()
	return nil
}

// lastCommit reads from the file what its last commit is. No commit may be
// under way.
func (s *Store) lastCommit() (commitInFile, error) {
	header, _, err := boltfile.ReadHeaders(s.file)
	if err != nil {
		return commitInFile{}, damaged(err.Error())
	}
	if snap := s.snapshot.Load(); snap != nil && header.Txid != uint64(snap.txid) {
		return commitInFile{}, damaged("the last commit's header page is wrong")
	}
	return readCommit(s.file, header)
}

// inspectAndSync refuses a damaged file, and otherwise makes sure that its last
// commit is on disk before anything relies on it.
func (s *Store) inspectAndSync(path string) error {
	in, err := openToInspect(path)
	if err != nil {
		return err
	}
	defer in.db.Close()
	if err := in.verify(); err != nil {
		return err
	}
	if s.eraser.file, err = os.OpenFile(path, os.O_RDWR, 0); err != nil {
		return err
	}
	// After a sync has failed, the system may show a header that it will never
	// write unless it is given it again.
	if err = in.last.Write(s.eraser.file); err == nil {
		err = s.eraser.file.Sync()
	}
	if err != nil && (in.rebuilt || !isDiskFull(err)) {
		return err
	}
	switch log := s.config.Log; {
	case in.rebuilt:
		log.Warn("the database's newest header page was damaged, by a power cut or a failing disk; it has been rebuilt, and nothing was lost")
	case in.olderLost:
		log.Warn("the database's older header page is damaged; nothing was lost, but the disk may be failing")
	case in.unsure:
		log.Error(lastCommitUnsure)
	}
	return nil
}

const lastCommitUnsure = "one of the database's two header pages is damaged, so THE LAST CHANGE BEFORE THE SERVER STOPPED MAY HAVE BEEN UNDONE; " +
	"if that could have been a revocation or a deletion, repeat it"

// create makes an empty database. It gets its name only once it is on disk, so
// that a power cut cannot leave a file that the next start would refuse.
func create(path string) error {
	draft, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+newSuffix)
	if err != nil {
		return err
	}
	draft.Close()
	defer os.Remove(draft.Name())
	db, err := bolt.Open(draft.Name(), 0o600, nil)
	if err != nil {
		return err
	}
	// A link, unlike a rename, leaves alone a database that another process has
	// just made. Some file systems have no links.
	if err = db.Close(); err == nil && os.Link(draft.Name(), path) != nil {
		if _, err = os.Stat(path); err != nil {
			err = os.Rename(draft.Name(), path)
		}
	}
	return err
}

// The endings of a database's name while it is being made.
const (
	newSuffix       = ".new-"
	restoringSuffix = ".restoring"
)

// removeDrafts clears up after a process that was killed while it made a
// database. Erasure would not reach the text in a restore's draft.
func removeDrafts(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name := filepath.Join(dir, entry.Name()); name == Path(dir)+restoringSuffix || strings.HasPrefix(name, Path(dir)+newSuffix) {
			os.Remove(name)
		}
	}
}

// makeFolder creates the data folder, readable only by its owner. An existing
// empty folder is made private too. One with files in it may be shared on
// purpose, and is left as it is.
func makeFolder(dir string) error {
	entries, err := os.ReadDir(dir)
	if err == nil {
		if len(entries) == 0 {
			os.Chmod(dir, 0o700) // someone else's folder still gets a private database
		}
		return nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	SyncFolder(filepath.Join(dir, "..")) // which we may have no right to read
	return nil
}

// mapSize is the initial size of bbolt's memory map. It is generous because
// growing the map waits for every reader, including a running backup. On
// Windows it is 0, since the file itself would grow to this size, and on 32-bit
// systems too.
func mapSize(maxData int64) int {
	if runtime.GOOS == "windows" || strconv.IntSize == 32 {
		return 0
	}
	return int(min(maxData, 32<<30)*2 + 64<<20)
}
