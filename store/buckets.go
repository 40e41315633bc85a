package store

import (
	"bytes"
	"crypto/ed25519"
	"encoding/binary"

	"parley/relay"
)

// The buckets that belong to neither product.
const (
	meta      bucketName = "meta"      // one of the keys below → its value
	deadlines bucketName = "deadlines" // time, kind, the record's key → nothing

	// Every commit rewrites the stamp. This name puts it in the page that lists
	// the journal, which a message rewrites anyway.
	stamps bucketName = "journal_stamp" // stampKey → stamp
)

var engineBuckets = []bucketSpec{
	{name: meta, since: 1, backup: someKeys, backupKeeps: metaIsBackedUp, check: checkMeta, erasedBy: neverErased},
	{name: deadlines, since: 1, backup: someKeys, backupKeeps: deadlineIsBackedUp, index: true, check: checkDeadlines, erasedBy: "updateIndexes"},
	{name: stamps, since: 2, backup: noKeys, check: checkStamps, erasedBy: neverErased},
}

// The keys of the meta bucket.
var (
	formatKey  = []byte("format")
	lastIDKey  = []byte("last_id")
	urlKey     = []byte("url")
	pausedKey  = []byte("paused")
	signingKey = []byte("signing_key")
)

// metaIsBackedUp leaves out a pause, so that a restored server starts unpaused.
func metaIsBackedUp(key []byte) bool { return !bytes.Equal(key, pausedKey) }

func checkMeta(c *checker) {
	if len(c.bucket(meta).get(signingKey)) != ed25519.SeedSize {
		c.problem("the signing key is missing or malformed")
	}
}

// The sections that both a room's and a conversation's bucket have. The header
// sorts straight after the log, so that adding to the log rewrites one page.
const (
	logSection    section = 'e' // logKey → a room's entry or a conversation's event
	headerSection section = 'h' // → the room or conversation itself
	retrySection  section = 'k' // idempotency hash → the key of what that request made
)

// logKey is the key of a log's nth item. It is computed from n, so reading from
// a cursor takes one Seek.
func logKey(parent relay.ID, n uint64) []byte {
	return binary.BigEndian.AppendUint64(logSection.key(parent[:8]...), n)
}
