package store

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"parley/store/internal/boltfile"
)

// Salvaged says what went into a salvage, and what did not.
type Salvaged struct {
	Kept    Census
	Damage  []string // each thing that is wrong with the file
	LeftOut []string // what that has cost
}

// Salvage writes a backup of all that is whole in a damaged database, which no
// server may have open. It never writes to the database. It reads only what the
// last commit leads to, since free pages hold revoked tokens and deleted text.
// It works in a temporary file in the folder scratch.
func Salvage(config Config, scratch string, w io.Writer) (_ Salvaged, err error) {
	defer catch(&err)
	file, err := os.Open(Path(config.Dir))
	must(err)
	defer file.Close()
	lock, err := bolt.Open(file.Name(), 0, &bolt.Options{ReadOnly: true, Timeout: lockTimeout})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return Salvaged{}, fmt.Errorf("%w; stop the server first", cannotOpen(config.Dir, err))
	} else if err == nil { // any other error would have stopped a server too
		defer lock.Close()
	}

	work, err := os.CreateTemp(scratch, "parley-salvage-")
	must(err)
	os.Remove(work.Name()) // so that a kill leaves no text behind
	defer os.Remove(work.Name())
	db, err := bolt.Open(work.Name(), 0, &bolt.Options{NoSync: true, NoFreelistSync: true,
		OpenFile: func(string, int, os.FileMode) (*os.File, error) { return work, nil }})
	must(err)
	s := &salvage{loader: loader{db: db}, doubtful: map[bucketName]bool{}, harmed: map[bucketName]bool{}}
	defer s.close()

	s.copyWhole(s.findCommit(file))
	config.Log = slog.New(slog.DiscardHandler)
	s.mend(&txn{store: &Store{config: config}, now: clock(), tx: s.begin(), untallied: true})
	s.commit()
	header, _, err := boltfile.ReadHeaders(work)
	must(err)
	mended, err := readCommit(work, header)
	must(err)
	return s.Salvaged, writeBackup(w, mended)
}

// salvage is the state of one Salvage. Its loader holds the working copy.
type salvage struct {
	Salvaged
	loader
	format int

	// A whole record can still be outdated, if damage has led to a page of an
	// earlier commit. So one in a doubtful bucket is kept only if the indexes agree.
	doubtful map[bucketName]bool // no tally vouches for what was found there
	harmed   map[bucketName]bool // damage was found there
	outdated bool                // the last commit may be lost, and this be an earlier one
}

func (s *salvage) leaveOut(format string, args ...any) {
	s.LeftOut = append(s.LeftOut, fmt.Sprintf(format, args...))
}

// findCommit is findLastCommit for a file that may lack both headers, or its format.
func (s *salvage) findCommit(file *os.File) commitInFile {
	in := inspection{file: file}
	err := in.findLastCommit()
	if err != nil && !isDamage(err) {
		must(err)
	} else if err != nil {
		s.Damage = append(s.Damage, err.Error())
	}
	if in.last.file == nil {
		for _, c := range stampedCommits(file, uint32(os.Getpagesize())) {
			if c.Txid > in.last.Txid {
				in.last = c
			}
		}
		if in.last.file == nil {
			must(fmt.Errorf("nothing can be salvaged: %w", err))
		}
	}
	if in.unsure {
		s.Damage = append(s.Damage, lastCommitUnsure)
	}
	_, _, noHeader := boltfile.ReadHeaders(file)
	s.outdated = in.unsure || noHeader != nil
	if err != nil {
		in.last.format = guessFormat(in.last)
	}
	return in.last
}

// guessFormat tells the format of a commit whose own record of it is damaged.
func guessFormat(c commitInFile) int {
	if c.stamp != nil {
		return int(c.stamp.Format)
	}
	tree := boltfile.NewTree(c.file, c.Header)
	for entry := range tree.Entries(tree.Root()) {
		if entry.Child != nil && tallyOf(entry.Child.Sequence).name == checksum(entry.Key, nil) {
			return len(migrations)
		}
	}
	return 1
}

// copyWhole fills the working copy with every record that is whole, and every
// child bucket that is whole throughout.
func (s *salvage) copyWhole(c commitInFile) {
	s.format = c.format
	for _, spec := range allBuckets {
		if spec.since <= s.format {
			s.bucket([][]byte{[]byte(spec.name)})
			s.doubtful[spec.name] = !neverBackedUp(spec.name)
		}
	}
	harmedChildren, found := map[[2]string]bool{}, false
	harmChild := func(path [][]byte) { harmedChildren[[2]string{string(path[0]), string(path[1])}] = true }
	copier := walk{
		skip: neverBackedUp,
		enter: func(path [][]byte) {
			found = true
			s.add(backupLine{Bucket: path})
		},
		record: func(path [][]byte, key, stored []byte) { s.add(backupLine{path, key, stored}) },
		damage: func(path [][]byte, err error) {
			s.Damage = append(s.Damage, err.Error())
			if len(path) > 0 {
				s.harmed[bucketName(path[0])] = true
			}
			if len(path) > 1 {
				harmChild(path)
			}
		},
		leave: func(path [][]byte, current bool) {
			if len(path) == 1 {
				s.doubtful[bucketName(path[0])] = !current
			} else if !current && s.format >= firstTalliedFormat {
				harmChild(path)
			}
		},
	}
	// The top of the file is outdated unless the stamp vouches for it, or other
	// damage explains why it cannot.
	stampDamaged := c.stamp == nil && c.listsStamp
	if current := copier.run(c); s.format >= firstTalliedFormat && !current && !stampDamaged && !copier.garbledTop {
		must(errors.New("nothing can be salvaged, since the file shows an earlier moment than its last commit, and so may hold what has been revoked or deleted; restore a backup"))
	}
	if !found {
		must(fmt.Errorf("nothing can be salvaged, since the page that leads to all the rest is lost; restore a backup (%s)", strings.Join(s.Damage, "; ")))
	}
	for path := range harmedChildren {
		if parent := s.begin().Bucket([]byte(path[0])); parent != nil && parent.Bucket([]byte(path[1])) != nil {
			must(parent.DeleteBucket([]byte(path[1])))
		}
	}
	s.commit()
}

// mend makes the working copy a consistent database in the current format.
func (s *salvage) mend(t *txn) {
	if t.bucket(meta).get(signingKey) == nil {
		createFormat1(t)
		s.leaveOut("the key that signs receipts: there is a new one, so earlier receipts verify only with a saved jwks.json, or after restoring an older backup")
	}
	finish := s.mendPilot(t)
	t.migrateFrom(s.format)
	for _, spec := range allBuckets {
		if spec.index {
			t.empty(spec.name)
		}
	}
	(&checker{txn: t, format: len(migrations), indexed: map[bucketName]int{}, rebuilding: true}).checkBuckets()
	finish()
	var err error
	if s.Kept, err = t.check(len(migrations)); err != nil {
		must(fmt.Errorf("what is left of the database does not fit together:\n%w", err))
	}
	tallyAndStamp(t.tx, len(migrations))
	slices.Sort(s.LeftOut)
}

// empty removes all that a top-level bucket of the working copy holds.
func (t *txn) empty(name bucketName) {
	must(t.tx.DeleteBucket([]byte(name)))
	_, err := t.tx.CreateBucket([]byte(name))
	must(err)
}

// unsound reports whether something is known to be wrong with a bucket.
func (s *salvage) unsound(name bucketName) bool {
	return s.harmed[name] || (s.doubtful[name] && s.format >= firstTalliedFormat)
}

// isCurrent reports whether a record of a bucket, which lists these index
// entries, is sure to be current.
func (s *salvage) isCurrent(t *txn, name bucketName, entries []indexEntry) bool {
	if !s.doubtful[name] {
		return true
	}
	return !slices.ContainsFunc(entries, func(e indexEntry) bool {
		index := t.bucket(e.index)
		// Without tallies every bucket is doubtful, and damage to an index would
		// otherwise cost the records too.
		if index.Bucket == nil || (s.format < firstTalliedFormat && s.harmed[e.index]) {
			return false
		}
		value := index.get([]byte(e.key))
		return value == nil || string(value) != e.value
	})
}
