package store

import (
	"time"

	"parley/relay"
)

func clientIndexEntries(c *relay.Client) []indexEntry {
	return []indexEntry{deadlineIndexEntry(c.ExpiresAt, clientDeadline, c.ID)}
}

// client returns the registered client with the id, or nil.
func (t *txn) client(id string) *relay.Client {
	return load[relay.Client](t.bucket(clients), []byte(id))
}

func (t *txn) saveClient(c *relay.Client) {
	t.bucket(clients).save([]byte(c.ID), c)
	t.updateIndexes(nil, clientIndexEntries(c))
}

// keepClient makes a client's registration, if it has one, last until the given time.
func (t *txn) keepClient(id string, until time.Time) {
	if c := t.client(id); c != nil && c.ExpiresAt.Before(until) {
		t.updateIndexes(clientIndexEntries(c), nil)
		c.ExpiresAt = until
		t.saveClient(c)
	}
}

// deleteClient ends a registration. The client's grants go on, as they hold
// all that they need of it.
func (t *txn) deleteClient(id []byte) []relay.Nudge {
	t.updateIndexes(clientIndexEntries(t.client(string(id))), nil)
	t.bucket(clients).remove(id)
	t.erased = true
	return nil
}

// makeRoomForClient deletes the registration nearest its end once there are too
// many, which is the oldest unused one. Refusing instead would let strangers
// keep everyone from signing in.
func (t *txn) makeRoomForClient() {
	stored := 0
	for range t.bucket(clients).undamaged(nil) {
		stored++
	}
	if stored < relay.MaxClients {
		return
	}
	for key := range t.bucket(deadlines).undamaged(nil) {
		if d := parseDeadline(key); d.kind == clientDeadline {
			t.deleteClient(d.record)
			return
		}
	}
}

func checkClients(c *checker) {
	for id, value := range c.bucket(clients).all() {
		c.checkIndexEntries("client "+string(id), clientIndexEntries(decode[relay.Client](value)))
	}
}

// RegisterClient stores a client under a new id. It returns a secret too, if the
// client is confidential.
func (s *Store) RegisterClient(c relay.Client, confidential bool) (_ relay.Client, secret string, err error) {
	err = s.update(func(t *txn) error {
		if err := t.requireSpace(wholeShare); err != nil {
			return err
		}
		t.makeRoomForClient()
		secret = c.Register(confidential, t.now)
		t.saveClient(&c)
		return nil
	})
	return c, secret, err
}

// Client returns a registered client.
func (s *Store) Client(id string) (relay.Client, error) {
	return read(s, func(t *txn) (relay.Client, error) {
		c := t.client(id)
		if c == nil || !t.now.Before(c.ExpiresAt) {
			return relay.Client{}, relay.NoSuchClient()
		}
		return *c, nil
	})
}
