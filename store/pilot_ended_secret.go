package store

import (
	"bytes"
	"time"

	"parley/relay"
)

func spentIndexEntries(secret []byte, s *relay.Spent) []indexEntry {
	return []indexEntry{deadlineIndexEntry(s.ForgetAt(), spentDeadline, string(secret))}
}

// spend remembers why one of a handle's secrets no longer works.
func (t *txn) spend(secret relay.Hash, handle string, s relay.Spent) {
	s.Owner = relay.HashOf(handle)
	t.bucket(spentSecrets).save(secret[:], s)
	t.updateIndexes(nil, spentIndexEntries(secret[:], &s))
}

// spent returns what is remembered of a secret, or nil.
func (t *txn) spent(secret relay.Hash) *relay.Spent {
	if s := load[relay.Spent](t.bucket(spentSecrets), secret[:]); s != nil && t.now.Before(s.ForgetAt()) {
		return s
	}
	return nil
}

// spendCredentials remembers the fate of an account's token and desk link, if
// it has them.
func (t *txn) spendCredentials(a *relay.Account, fate relay.Fate) {
	if a != nil && !a.Token.IsZero() {
		t.spend(a.Token, a.Handle, relay.Spent{Fate: fate, At: t.now})
		t.spend(a.Desk, a.Handle, relay.Spent{Fate: fate, At: t.now})
	}
}

func (t *txn) deleteSpent(secret []byte) []relay.Nudge {
	t.updateIndexes(spentIndexEntries(secret, load[relay.Spent](t.bucket(spentSecrets), secret)), nil)
	t.bucket(spentSecrets).remove(secret)
	return nil
}

func (t *txn) deleteSpentOf(handle string) {
	var secrets [][]byte
	for secret, value := range t.bucket(spentSecrets).all() {
		if decode[relay.Spent](value).Owner == relay.HashOf(handle) {
			secrets = append(secrets, bytes.Clone(secret))
		}
	}
	for _, secret := range secrets {
		t.deleteSpent(secret)
	}
}

func checkSpent(c *checker) {
	for secret, value := range c.bucket(spentSecrets).all() {
		c.checkIndexEntries("a spent secret", spentIndexEntries(secret, decode[relay.Spent](value)))
	}
}

// Standing says whether a secret works and, if it no longer does, why and since
// when. The zero Standing is that of a secret of which nothing is known.
type Standing struct {
	Works bool
	Fate  relay.Fate
	Since time.Time
}

func (t *txn) standingOfSpent(secret relay.Hash) Standing {
	if s := t.spent(secret); s != nil {
		return Standing{Fate: s.Fate, Since: s.At}
	}
	return Standing{}
}

// PeekCredential says how a token or desk link stands.
func (s *Store) PeekCredential(secret relay.Hash) (Standing, error) {
	return read(s, func(t *txn) (Standing, error) {
		if t.bucket(credentials).get(secret[:]) != nil {
			return Standing{Works: true}, nil
		}
		return t.standingOfSpent(secret), nil
	})
}
