package store

import (
	"crypto/ed25519"
	"time"
)

// Status is the state of the store as a whole.
type Status struct {
	URL            string // as the server last stored it
	Paused         bool
	BytesInUse     int64
	BytesAllocated int64
	SweptAt        time.Time // zero before the first sweep
}

// Status reads the database, so an error means that it cannot be read.
func (s *Store) Status() (Status, error) {
	return read(s, func(t *txn) (Status, error) {
		status := Status{URL: string(t.bucket(meta).get(urlKey)), Paused: t.paused(), BytesInUse: t.bytesInUse(), BytesAllocated: t.tx.Size()}
		if at := s.sweptAt.Load(); at != nil {
			status.SweptAt = *at
		}
		return status, nil
	})
}

func (t *txn) paused() bool { return string(t.bucket(meta).get(pausedKey)) == "true" }

// SetPaused stops or resumes the opening and joining of rooms.
func (s *Store) SetPaused(paused bool) error {
	if paused {
		return s.setMeta(pausedKey, "true")
	}
	return s.setMeta(pausedKey, "false")
}

// SetURL stores the base of links, for the actions that run without a server.
func (s *Store) SetURL(url string) error { return s.setMeta(urlKey, url) }

func (s *Store) setMeta(key []byte, value string) error {
	return s.update(func(t *txn) error {
		// Writing only a change lets the server start on a full disk.
		if b := t.bucket(meta); string(b.get(key)) != value {
			b.put(key, []byte(value))
		}
		return nil
	})
}

// SigningKey is the key that signs receipts. It is made with the database.
func (s *Store) SigningKey() (ed25519.PrivateKey, error) {
	return read(s, func(t *txn) (ed25519.PrivateKey, error) {
		return ed25519.NewKeyFromSeed(t.bucket(meta).get(signingKey)), nil
	})
}
