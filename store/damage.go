package store

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"sync"

	"parley/relay"
)

// damageError means that the file does not hold what was written to it.
type damageError struct {
	place string // empty for the file as a whole
	cause string
}

func (e *damageError) Error() string {
	if e.place == "" {
		return e.cause
	}
	return e.place + ": " + e.cause
}

func damaged(cause string) error { return &damageError{cause: cause} }

func isDamage(err error) bool {
	_, ok := errors.AsType[*damageError](err)
	return ok
}

// wayOut follows a report of damage.
const wayOut = `-salvage FILE, with the server stopped, puts all that is whole into a backup for -restore (see "When the disk fails" in the manual's hosting page)`

// withWayOut adds to an error, if it is damage, what the operator can do.
func withWayOut(err error) error {
	if isDamage(err) {
		return fmt.Errorf("the database is damaged: %w\n%s", err, wayOut)
	}
	return err
}

const wrongChecksum = "it does not match its checksum"

// placeOf names a bucket or a record by the keys that lead to it, as in
// accounts/ana or conversations/ID/m ID.
func placeOf(keys ...[]byte) string {
	const longest = 64 // only damage makes a longer key, and it may then hold someone's text
	notPlain := func(r rune) bool { return r <= ' ' || r > '~' }
	var names []string
	for _, key := range keys {
		switch id := len(relay.ID{}); {
		case len(key) > longest:
			names = append(names, "?")
		case !bytes.ContainsFunc(key, notPlain):
			names = append(names, string(key))
		case len(key) == id:
			names = append(names, relay.ID(key).String())
		case len(key) == 1+id && !notPlain(rune(key[0])):
			names = append(names, fmt.Sprintf("%c %s", key[0], relay.ID(key[1:])))
		default:
			names = append(names, fmt.Sprintf("%x", key))
		}
	}
	return strings.Join(names, "/")
}

// damageFound remembers the damage that an open store has met, for Status.
type damageFound struct {
	mu    sync.Mutex
	first string
	all   map[string]bool
}

// maxDamageFound bounds the memory and the log lines that damage can take.
const maxDamageFound = 1000

// noteDamage logs an error the first time that it is met, if it is damage.
func (s *Store) noteDamage(err error) {
	damage, ok := errors.AsType[*damageError](err)
	if !ok {
		return
	}
	d, name := &s.damage, damage.Error()
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.all[name] || len(d.all) == maxDamageFound {
		return
	}
	if d.all == nil {
		d.first, d.all = name, map[string]bool{}
	}
	d.all[name] = true
	s.config.Log.Error("the database is damaged; requests that need this part fail, and the next start will be refused", "damage", name, "fix", wayOut)
}

func (d *damageFound) summary() (count int, first string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.all), d.first
}

func (d *damageFound) forget() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.first, d.all = "", nil
}

// findsWhole runs look, and reports whether it met no damage. If it did, whatever
// it has written must not be committed.
func (t *txn) findsWhole(look func()) bool {
	err := func() (err error) {
		defer catch(&err)
		look()
		return nil
	}()
	if !isDamage(err) {
		must(err)
	}
	t.store.noteDamage(err)
	return err == nil
}
