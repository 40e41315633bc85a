package store

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
)

// A backup is gzipped JSON lines: a header, then one line for each bucket and
// each live key. Copying pages would copy deleted text too.
type backupHeader struct {
	Format int `json:"parley_backup"`
}

type backupLine struct {
	Bucket [][]byte `json:"bucket"`
	Key    []byte   `json:"key,omitzero"`
	Value  []byte   `json:"value,omitzero"`
}

// Backup writes the accounts, conversations and keys as of one moment, and
// fails if any of that is damaged. Writes go on meanwhile; erasure waits for
// its end.
func (s *Store) Backup(w io.Writer) (err error) {
	select {
	case s.backupOrErase <- struct{}{}:
		defer func() { <-s.backupOrErase }()
	case <-s.closing:
		return refuseClosed()
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	s.writing.Lock()            // between commits, all that the file holds is durable
	tx, err := s.beginTx(false) // which keeps the commit's pages from being used again
	var last commitInFile
	if err == nil {
		defer tx.Rollback()
		last, err = s.lastCommit()
	}
	s.writing.Unlock()
	if err == nil {
		err = writeBackup(w, last)
	}
	s.noteDamage(err)
	return withWayOut(err)
}

// BackupFile is Backup for a database that no server has open. It only reads,
// so it works on a read-only disk, and leaves an older format as it is.
func BackupFile(config Config, w io.Writer) error {
	in, err := openToInspect(Path(config.Dir))
	if err != nil {
		return cannotOpen(config.Dir, err)
	}
	defer in.db.Close()
	if in.unsure {
		return withWayOut(damaged(lastCommitUnsure))
	}
	return withWayOut(writeBackup(w, in.last))
}

func writeBackup(w io.Writer, c commitInFile) (err error) {
	defer catch(&err)
	if c.format == 0 {
		return errors.New("the database is empty, as no server has started on it")
	}
	zipped := gzip.NewWriter(w)
	lines := json.NewEncoder(zipped)
	must(lines.Encode(backupHeader{c.format}))
	var listed []bucketName
	copier := walk{
		damage: stopAtDamage,
		skip: func(name bucketName) bool {
			if _, ok := findBucket(name); !ok {
				must(fmt.Errorf("the bucket %q is not declared, so the backup could be incomplete", name))
			}
			listed = append(listed, name)
			must(lines.Encode(backupLine{Bucket: [][]byte{[]byte(name)}}))
			return neverBackedUp(name)
		},
		enter: func(path [][]byte) {
			if len(path) > 1 && isBackedUp(path) {
				must(lines.Encode(backupLine{Bucket: path}))
			}
		},
		record: func(path [][]byte, key, stored []byte) {
			if isBackedUp(append(slices.Clip(path), key)) {
				must(lines.Encode(backupLine{path, key, stored}))
			}
		},
	}
	copier.run(c)
	for _, spec := range allBuckets {
		if spec.since <= c.format && !slices.Contains(listed, spec.name) {
			return &damageError{string(spec.name), "the bucket is missing"}
		}
	}
	return zipped.Close()
}

// neverBackedUp reports whether a backup holds nothing of a bucket, so that
// damage there is no reason to refuse one.
func neverBackedUp(name bucketName) bool {
	spec, ok := findBucket(name)
	return !ok || spec.backup == noKeys
}

// isBackedUp takes the keys that lead to a record or a child bucket. A child
// goes in whole or not at all.
func isBackedUp(keys [][]byte) bool {
	spec, _ := findBucket(bucketName(keys[0]))
	return spec.backup == everyKey || (spec.backup == someKeys && spec.backupKeeps(keys[1]))
}
