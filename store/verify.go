package store

import (
	"bytes"
	"iter"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// This file holds the checks that a read makes. A value is returned only if it
// matches its checksum. A key is called absent only if the keys on both sides
// of its place are sound, since a damaged key can hide itself or lead a search
// astray.

// damageAt describes damage to one of the bucket's keys.
func (b bucket) damageAt(key []byte, cause string) error {
	keys := [][]byte{key}
	at := &b
	for ; at.parent != nil; at = at.parent {
		keys = append(keys, at.id[:])
	}
	keys = append(keys, []byte(b.name))
	slices.Reverse(keys)
	return &damageError{placeOf(keys...), cause}
}

// isWhole checks a pair as a cursor gives it, where a child bucket has no value.
func (b bucket) isWhole(key, stored []byte) bool {
	if stored == nil {
		return b.isNamed(b.Bucket.Bucket(key), key)
	}
	return checksumMatches(key, stored) || (b.name == meta && bytes.Equal(key, formatKey))
}

func (b bucket) isNamed(child *bolt.Bucket, name []byte) bool {
	return child != nil && (b.txn.untallied || tallyOf(child.Sequence()).name == checksum(name, nil))
}

// verified returns a pair's value, and faults if the pair is damaged.
func (b bucket) verified(key, stored []byte) []byte {
	if !b.isWhole(key, stored) {
		must(b.damageAt(key, wrongChecksum))
	}
	return withoutChecksum(stored)
}

// verifyKey checks a pair whose value is not wanted, and accepts the nil key
// at a bucket's end. Damage that is confined to the text of a record is only
// noted, so that its neighbours can still be used.
func (b bucket) verifyKey(key, stored []byte) {
	if key == nil || b.isWhole(key, stored) {
		return
	}
	damage := b.damageAt(key, wrongChecksum)
	if !bytes.HasSuffix(withoutChecksum(stored), []byte("}\n")) || hasFlippedBit(key, stored) {
		must(damage)
	}
	b.txn.store.noteDamage(damage)
}

// hasFlippedBit reports whether changing one bit of the key makes the pair whole.
func hasFlippedBit(key, stored []byte) bool {
	const longestKey = 256
	if len(key) > longestKey {
		return true
	}
	key = bytes.Clone(key)
	for bit := range 8 * len(key) {
		key[bit/8] ^= 1 << (bit % 8)
		if checksumMatches(key, stored) {
			return true
		}
		key[bit/8] ^= 1 << (bit % 8)
	}
	return false
}

// verifyGap checks that nothing is hidden between a key that was sought and the
// pair that the cursor found instead. It steps back, and returns the pair there.
func (b bucket) verifyGap(c *bolt.Cursor, sought, next, nextStored []byte) (previous, stored []byte) {
	b.verifyKey(next, nextStored)
	previous, stored = c.Prev()
	b.verifyKey(previous, stored)
	if (previous != nil && bytes.Compare(previous, sought) >= 0) || (next != nil && bytes.Compare(next, sought) <= 0) {
		must(b.damageAt(sought, "the keys around it are out of order"))
	}
	return previous, stored
}

// undamaged yields the pairs whose keys are above after, which may be nil.
// Unlike ascend, it notes a damaged pair and goes on. It is for a pass over
// everyone's records, where one person's damage must not stop the rest.
func (b bucket) undamaged(after []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		c := b.Cursor()
		for key, stored := c.Seek(after); key != nil; key, stored = c.Next() {
			if !b.isWhole(key, stored) {
				b.txn.store.noteDamage(b.damageAt(key, wrongChecksum))
			} else if bytes.Compare(key, after) > 0 && !yield(key, withoutChecksum(stored)) {
				return
			}
		}
	}
}
