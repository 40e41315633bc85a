package store

import (
	"errors"
	"slices"
	"time"

	"parley/relay"
)

func grantKey(handle string, id relay.ID) []byte { return append(accountPrefix(handle), id[:]...) }

func grantIndexEntries(g *relay.Grant) []indexEntry {
	if g == nil {
		return nil
	}
	key := string(grantKey(g.Handle, g.ID))
	entries := []indexEntry{deadlineIndexEntry(g.ExpiresAt, grantDeadline, key)}
	for _, secret := range []relay.Hash{g.Code, g.Family, g.Current.Access, g.Previous.Access} {
		if !secret.IsZero() {
			entries = append(entries, indexEntry{grantSecrets, string(secret[:]), key})
		}
	}
	return entries
}

// grant returns the grant at a key, or nil.
func (t *txn) grant(key []byte) *relay.Grant { return load[relay.Grant](t.bucket(grants), key) }

// grantWith returns the unexpired grant that has this hash among its secrets, or nil.
func (t *txn) grantWith(secret relay.Hash) *relay.Grant {
	if key := t.bucket(grantSecrets).get(secret[:]); key != nil {
		if g := t.grant(key); t.now.Before(g.ExpiresAt) {
			return g
		}
	}
	return nil
}

// grantsOf lists an account's grants, oldest first.
func (t *txn) grantsOf(handle string) (all []*relay.Grant) {
	prefix := accountPrefix(handle)
	for _, value := range t.bucket(grants).ascend(prefix, prefix) {
		all = append(all, decode[relay.Grant](value))
	}
	return all
}

func (t *txn) saveGrant(g *relay.Grant) {
	key := grantKey(g.Handle, g.ID)
	t.updateIndexes(grantIndexEntries(t.grant(key)), grantIndexEntries(g))
	t.bucket(grants).save(key, g)
	t.keepClient(g.ClientID, g.ExpiresAt)
}

// deleteGrant erases a grant, and wakes its waits so that they end.
func (t *txn) deleteGrant(g *relay.Grant) {
	t.updateIndexes(grantIndexEntries(g), nil)
	t.bucket(grants).remove(grantKey(g.Handle, g.ID))
	t.erased = true
	t.wake(AccountTopic(g.Handle))
}

func (t *txn) deleteGrantsOf(handle string) {
	for _, g := range t.grantsOf(handle) {
		t.deleteGrant(g)
	}
}

// sweepGrant deletes a grant that has expired.
func (t *txn) sweepGrant(key []byte) []relay.Nudge {
	t.deleteGrant(t.grant(key))
	return nil
}

func checkGrants(c *checker) {
	for _, value := range c.bucket(grants).all() {
		g := decode[relay.Grant](value)
		c.checkIndexEntries("grant "+g.ID.String(), grantIndexEntries(g))
		if c.account(g.Handle) == nil {
			c.problem("grant %s has outlived its account", g.ID)
		}
	}
}

// grantActor finds the holder of an access token, who is always an agent. It
// leaves the token's expiry to Identify, so that a wait which began in time may finish.
func (t *txn) grantActor(secret relay.Hash) (relay.Actor, error) {
	g := t.grantWith(secret)
	if g == nil || !g.Holds(secret) {
		return relay.Actor{}, relay.NoSuchToken()
	}
	return relay.Actor{Account: t.account(g.Handle)}, nil
}

// admitAccessToken refuses an access token that has expired, and reports whether
// its use should be recorded.
func (t *txn) admitAccessToken(secret relay.Hash) (record bool, err error) {
	g := t.grantWith(secret)
	if g == nil {
		return false, nil
	}
	if err := g.Admit(secret, t.now); err != nil {
		return false, err
	}
	return g.NoteUse(secret, t.now), nil
}

func (s *Store) recordUse(access relay.Hash) {
	s.warnIfFailed("recording an assistant's last use", s.update(func(t *txn) error {
		if g := t.grantWith(access); g != nil && g.NoteUse(access, t.now) {
			t.saveGrant(g)
		}
		return nil
	}))
}

// Allow records a person's consent, and returns the authorisation code.
func (s *Store) Allow(desk relay.Hash, consent relay.Consent) (code string, err error) {
	return write(s, asPerson(desk, func(t *txn, a relay.Actor) (string, error) {
		g, code, err := relay.NewGrant(t.nextID(), a.Handle, consent, len(t.grantsOf(a.Handle)), t.now)
		if err == nil {
			err = t.requireSpace(wholeShare)
		}
		if err != nil {
			return "", err
		}
		t.keepID(g.ID)
		t.saveGrant(g)
		return code, nil
	}))
}

// ExchangeCode trades an authorisation code, once, for tokens.
func (s *Store) ExchangeCode(client relay.ClientProof, code, verifier, redirect string) (relay.Tokens, error) {
	secret := relay.HashOf(code)
	return write(s, func(t *txn) (relay.Tokens, error) {
		g := t.grantWith(secret)
		if g == nil || g.Code != secret {
			return relay.Tokens{}, relay.NoSuchGrant()
		}
		return t.issueTokens(g, client, func(now time.Time) (relay.Tokens, error) { return g.Exchange(verifier, redirect, now) })
	})
}

// RefreshTokens trades a refresh token for the next tokens.
func (s *Store) RefreshTokens(client relay.ClientProof, token string) (relay.Tokens, error) {
	family := relay.FamilyOf(token)
	return write(s, func(t *txn) (relay.Tokens, error) {
		g := t.grantWith(family)
		if g == nil || g.Family != family {
			return relay.Tokens{}, relay.NoSuchGrant()
		}
		return t.issueTokens(g, client, func(now time.Time) (relay.Tokens, error) { return g.Refresh(token, now) })
	})
}

// issueTokens runs one of the grant's rules for its own client. It saves the
// grant, or ends it if a secret was reused.
func (t *txn) issueTokens(g *relay.Grant, client relay.ClientProof, rule func(time.Time) (relay.Tokens, error)) (relay.Tokens, error) {
	if err := g.MustBelongTo(client); err != nil {
		return relay.Tokens{}, err
	}
	tokens, err := rule(t.now)
	if errors.Is(err, relay.ErrReused) {
		t.deleteGrant(g)
	} else if err == nil {
		t.saveGrant(g)
	}
	return tokens, err
}

// RevokeGrant ends the grant of an access or refresh token. An unknown token is
// no error, since it does not work either way.
func (s *Store) RevokeGrant(client relay.ClientProof, token string) error {
	return s.update(func(t *txn) error {
		g := t.grantWith(relay.FamilyOf(token))
		if g == nil {
			return nil
		}
		if err := g.MustBelongTo(client); err != nil {
			return err
		}
		t.deleteGrant(g)
		return nil
	})
}

// Assistants lists a person's connected grants, oldest first.
func (s *Store) Assistants(desk relay.Hash) ([]*relay.Grant, error) {
	return read(s, asPerson(desk, func(t *txn, a relay.Actor) ([]*relay.Grant, error) {
		return slices.DeleteFunc(t.grantsOf(a.Handle), func(g *relay.Grant) bool {
			return !g.Connected() || !t.now.Before(g.ExpiresAt)
		}), nil
	}))
}

// Disconnect ends one of a person's grants, if it is still there.
func (s *Store) Disconnect(desk relay.Hash, id relay.ID) error {
	return s.updateAsPerson(desk, func(t *txn, a relay.Actor) {
		if g := t.grant(grantKey(a.Handle, id)); g != nil {
			t.deleteGrant(g)
		}
	})
}
