package store

import (
	"slices"

	"parley/relay"
)

// Everything in the database is declared once, in a table: Rooms' part in
// room_buckets.go, Pilot's in pilot_buckets.go and the rest in buckets.go.
// Migration, backup, Check and Sweep work from these tables, and Check reports
// whatever is stored without being declared.
var (
	allBuckets   = slices.Concat(engineBuckets, roomBuckets, pilotBuckets)
	allDeadlines = slices.Concat(roomDeadlines, pilotDeadlines)
)

// bucketName is the stored name of a top-level bucket.
type bucketName string

// bucketSpec declares a top-level bucket.
type bucketSpec struct {
	name  bucketName
	since int // the format whose migration creates it

	// backup says which keys go into a backup. For someKeys, backupKeeps picks them.
	backup      backupRule
	backupKeeps func(key []byte) bool

	// index marks a bucket that holds only the index entries of other records.
	// Check compares it with the entries that those records list.
	index bool

	// check verifies the bucket's records. Only an index may go without one.
	check func(*checker)

	// sections is set if the bucket holds a child bucket for each record, and
	// lists what such a child may contain.
	sections []sectionSpec

	// erasedBy names the function that removes the bucket's records, or is
	// neverErased.
	erasedBy string
}

const neverErased = "never erased"

// backupRule has no valid zero value, so that a new bucket has to choose.
type backupRule int

const (
	noKeys backupRule = iota + 1
	someKeys
	everyKey
)

// section is the first byte of a key in a room's or a conversation's bucket.
// It says what kind of value the key has.
type section byte

func (s section) key(rest ...byte) []byte { return append([]byte{byte(s)}, rest...) }

// sectionSpec declares a section. A section is backed up and erased together
// with the bucket that it is in.
type sectionSpec struct {
	section section

	// check verifies one of the section's values, which is in bucket b.
	check func(b bucket, value []byte) error
}

// deadlineKind is the byte in a deadline's key that says what kind of record
// the deadline belongs to.
type deadlineKind byte

// deadlineSpec declares a kind of deadline.
type deadlineSpec struct {
	kind     deadlineKind
	backedUp bool // true exactly if its records are

	// handle runs when the deadline has passed. It deletes the record that has
	// this key, or saves it with a later deadline or none.
	handle func(t *txn, record []byte) []relay.Nudge
}

func findBucket(name bucketName) (bucketSpec, bool) {
	for _, spec := range allBuckets {
		if spec.name == name {
			return spec, true
		}
	}
	return bucketSpec{}, false
}

func findDeadline(kind deadlineKind) (deadlineSpec, bool) {
	for _, spec := range allDeadlines {
		if spec.kind == kind {
			return spec, true
		}
	}
	return deadlineSpec{}, false
}
