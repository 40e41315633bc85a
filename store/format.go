package store

import (
	"crypto/ed25519"
	"crypto/rand"
	"fmt"
	"strconv"

	bolt "go.etcd.io/bbolt"
)

// migrations[i] turns format i into format i+1. It runs after the buckets that
// are declared as new in that format have been created. A released migration
// never changes.
var migrations = []func(*txn){createFormat1, upgradeToFormat2}

func createFormat1(t *txn) {
	seed := make([]byte, ed25519.SeedSize)
	rand.Read(seed)
	t.bucket(meta).put(signingKey, seed)
}

// upgradeToFormat2 fills in what format 2 adds to the records of format 1.
func upgradeToFormat2(t *txn) {
	upgradeRoomsToFormat2(t)
	t.indexWaiting()
}

func mustKnowFormat(format int) error {
	if format > len(migrations) {
		return fmt.Errorf("it is in format %d, and this release reads up to format %d; run a newer parley (the file is untouched)", format, len(migrations))
	}
	return nil
}

func setFormat(tx *bolt.Tx, format int) error {
	return tx.Bucket([]byte(meta)).Put(formatKey, []byte(strconv.Itoa(format)))
}

// migrate brings the file from a format to the current one, in one transaction.
func (s *Store) migrate(format int) error {
	if format == len(migrations) {
		return nil
	}
	tx, err := s.db.Begin(true)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	t := &txn{store: s, now: clock(), tx: tx, untallied: true}
	t.migrateFrom(format)
	s.stamp = tallyAndStamp(tx, len(migrations))
	// Until now only the records themselves could show an outdated page, and the
	// new tallies would vouch for it.
	if format > 0 && format < firstTalliedFormat {
		if _, err := t.check(len(migrations)); err != nil {
			return damaged(err.Error())
		}
	}
	return tx.Commit()
}

func (t *txn) migrateFrom(format int) {
	for ; format < len(migrations); format++ {
		for _, spec := range allBuckets {
			if spec.since == format+1 {
				_, err := t.tx.CreateBucketIfNotExists([]byte(spec.name))
				must(err)
			}
		}
		migrations[format](t)
	}
	must(setFormat(t.tx, len(migrations)))
}
