package store

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"

	bolt "go.etcd.io/bbolt"

	"parley/relay"
)

type bucketName string

// The buckets that hold records, as JSON.
const (
	meta          bucketName = "meta"
	rooms         bucketName = "rooms"         // ULID → a bucket with the sections below
	journal       bucketName = "journal"       // sequence → a room's message, not yet filed
	holdings      bucketName = "holdings"      // address hash → bytes in its rooms
	accounts      bucketName = "accounts"      // handle → account
	setups        bucketName = "setups"        // code hash → setup code
	conversations bucketName = "conversations" // ULID → a bucket with the sections below
)

// The indexes, which follow from the records.
const (
	roomIDs        bucketName = "room_ids"        // public id → ULID
	invites        bucketName = "invites"         // invite hash → public id
	reports        bucketName = "reports"         // receipt → public id
	credentials    bucketName = "credentials"     // token or desk hash → handle
	memberships    bucketName = "memberships"     // handle, "/", conversation → its expiry, for the inviter
	invitationKeys bucketName = "invitation_keys" // idempotency hash → conversation
	proposalIDs    bucketName = "proposal_ids"    // proposal → conversation
	deadlines      bucketName = "deadlines"       // time, kind, the record's key → nothing
)

var indexes = []bucketName{roomIDs, invites, reports, credentials, memberships, invitationKeys, proposalIDs, deadlines}

// section is the first byte of a key in a room's or a conversation's bucket.
// The header sorts straight after the log, so that both share a page.
type section byte

const (
	logSection      section = 'e' // see logKey → entry or event
	headerSection   section = 'h' // → the room or conversation
	retrySection    section = 'k' // idempotency hash → the key of what it made
	messageSection  section = 'm' // ULID → Pilot message
	proposalSection section = 'p' // ULID → proposal
)

func (s section) key(rest ...byte) []byte { return append([]byte{byte(s)}, rest...) }

// logKey is a ULID that counts within its parent, so a cursor is one Seek.
func logKey(parent relay.ID, n uint64) []byte {
	return binary.BigEndian.AppendUint64(logSection.key(parent[:8]...), n)
}

// The keys of the meta bucket.
var (
	formatKey  = []byte("format")
	lastIDKey  = []byte("last_id")
	urlKey     = []byte("url")
	pausedKey  = []byte("paused")
	signingKey = []byte("signing_key")
)

// migrations[i] turns format i into format i+1. A released one never changes.
var migrations = []func(*txn){createFormat1}

func createFormat1(t *txn) {
	for _, name := range []bucketName{
		meta, rooms, journal, holdings, accounts, setups, conversations,
		roomIDs, invites, reports, credentials, memberships, invitationKeys, proposalIDs, deadlines,
	} {
		_, err := t.tx.CreateBucket([]byte(name))
		must(err)
	}
	seed := make([]byte, ed25519.SeedSize)
	rand.Read(seed)
	t.bucket(meta).put(signingKey, seed)
}

// formatOf reads the format version, which is 0 in a file with nothing in it.
// It is plain digits, so that every release can read it.
func formatOf(tx *bolt.Tx) (int, error) {
	if first, _ := tx.Cursor().First(); first == nil {
		return 0, nil
	}
	b := tx.Bucket([]byte(meta))
	if b == nil {
		return 0, errors.New("it is not a Parley database")
	}
	format, err := strconv.Atoi(string(b.Get(formatKey)))
	if err != nil || format < 1 {
		return 0, damaged("its format version is unreadable")
	}
	return format, mustKnowFormat(format)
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

// migrate brings the file to the current format in one transaction.
func (s *Store) migrate() error {
	tx, err := s.db.Begin(true)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	format, err := formatOf(tx)
	if err != nil || format == len(migrations) {
		return err
	}
	for _, migration := range migrations[format:] {
		migration(&txn{store: s, now: clock(), tx: tx})
	}
	must(setFormat(tx, len(migrations)))
	return tx.Commit()
}
