package store

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"

	bolt "go.etcd.io/bbolt"
)

// bbolt has checksums only for its two headers, so the store adds its own:
//
//   - Each value ends with a checksum of its key and itself.
//   - From format 2, each bucket has a tally: a checksum of its name, and the
//     sum of all the checksums inside it. That shows a record which has gone
//     missing, and an outdated page which has taken the place of a current one.
//   - The stamp, which each commit writes, ties the sum of everything to that
//     commit's header.
//
// A read checks the records that it uses. A walk checks all three.

// firstTalliedFormat is the format that brought tallies and the stamp.
const firstTalliedFormat = 2

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(key, value []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, value)
}

// withChecksum returns a value as it is stored: followed by a CRC-32C of its
// key and itself.
func withChecksum(key, value []byte) []byte {
	stored := append(make([]byte, 0, len(value)+crc32.Size), value...)
	return binary.BigEndian.AppendUint32(stored, checksum(key, value))
}

// withoutChecksum and storedChecksum take a stored value apart. One that is too
// short gives nil and 0.
func withoutChecksum(stored []byte) []byte {
	if len(stored) < crc32.Size {
		return nil
	}
	return stored[:len(stored)-crc32.Size]
}

func storedChecksum(stored []byte) uint32 {
	if len(stored) < crc32.Size {
		return 0
	}
	return binary.BigEndian.Uint32(stored[len(stored)-crc32.Size:])
}

func checksumMatches(key, stored []byte) bool {
	return len(stored) >= crc32.Size && storedChecksum(stored) == checksum(key, withoutChecksum(stored))
}

// tally is kept in the number that bbolt stores with each bucket, its sequence.
// That is rewritten whenever the bucket changes, so it costs no further page.
type tally struct{ name, contents uint32 }

func tallyOf(sequence uint64) tally { return tally{uint32(sequence >> 32), uint32(sequence)} }

func (t tally) sequence() uint64 { return uint64(t.name)<<32 | uint64(t.contents) }

// sum is what a bucket adds to the tallies above it.
func (t tally) sum() uint32 { return t.name + t.contents }

// addToTallies adds a change in the bucket's contents to its tally and to those
// above it. Sums wrap round, so a removal is an addition too.
func (b bucket) addToTallies(change uint32) {
	for at := &b; at != nil; at = at.parent {
		t := tallyOf(at.Sequence())
		t.contents += change
		must(at.SetSequence(t.sequence()))
	}
	b.txn.sumChange += change
	b.txn.changed = true
	b.txn.cached.forget(b.name)
}

// outsideTallies reports whether a key is the format or the stamp, which no
// tally counts.
func outsideTallies(name bucketName, key []byte) bool {
	return name == stamps || (name == meta && bytes.Equal(key, formatKey))
}

// tallyAll gives every bucket below b its tally, and returns the sum of b's
// contents. It is for records that were not stored through put.
func tallyAll(b *bolt.Bucket, name []byte) (sum uint32) {
	c := b.Cursor()
	for key, stored := c.First(); key != nil; key, stored = c.Next() {
		if stored == nil {
			child := b.Bucket(key)
			t := tally{checksum(key, nil), tallyAll(child, key)}
			must(child.SetSequence(t.sequence()))
			sum += t.sum()
		} else if !outsideTallies(bucketName(name), key) {
			sum += storedChecksum(stored)
		}
	}
	return sum
}

// stamp is what each commit says about itself.
type stamp struct {
	Txid     uint64
	Format   uint32
	Sum      uint32 // of the top-level buckets
	At       int64  // in Unix milliseconds
	JumpedAt int64  // when the clock last jumped ahead, or 0: see clockWatch
}

var stampKey = []byte("last")

func checkStamps(c *checker) {
	if n := c.bucket(stamps).size(); n > 1 {
		c.problem("there are %d stamps", n)
	}
}

func (s stamp) put(tx *bolt.Tx) {
	encoded, err := binary.Append(nil, binary.BigEndian, s)
	must(err)
	must(tx.Bucket([]byte(stamps)).Put(stampKey, withChecksum(stampKey, encoded)))
}

// parseStamp returns nil for a stamp that is missing or damaged.
func parseStamp(stored []byte) *stamp {
	s := new(stamp)
	if _, err := binary.Decode(stored, binary.BigEndian, s); err != nil || !checksumMatches(stampKey, stored) {
		return nil
	}
	return s
}

// tallyAndStamp finishes a transaction that has migrated or restored the file.
func tallyAndStamp(tx *bolt.Tx, format int) stamp {
	s := stamp{Txid: uint64(tx.ID()), Format: uint32(format), Sum: tallyAll(tx.Cursor().Bucket(), nil), At: clock().UnixMilli()}
	s.put(tx)
	return s
}
