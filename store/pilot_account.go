package store

import (
	"slices"

	"parley/relay"
)

// account returns the account with the handle, or nil.
func (t *txn) account(handle string) *relay.Account {
	if a, ok := t.cached.accounts.get(handle); ok {
		return a.Clone()
	}
	return t.storedAccount(handle)
}

// storedAccount is account from the file itself. Whatever replaces or deletes an
// account reads it this way first, since the cache would hide damage to its key.
func (t *txn) storedAccount(handle string) *relay.Account {
	value := t.bucket(accounts).get([]byte(handle))
	if value == nil {
		return nil
	}
	a := decode[relay.Account](value)
	if len(value) <= maxCachedAccountSize {
		t.cached.accounts.add(handle, a.Clone())
	}
	return a
}

// accountPrefix starts the keys that belong to an account, in the buckets that
// hold several for each.
func accountPrefix(handle string) []byte { return []byte(handle + "/") }

// actor finds the holder of a token or desk link.
func (t *txn) actor(secret relay.Hash) (relay.Actor, error) {
	handle := lookUp(t, credentials, t.cached.credentials, secret)
	if handle == "" {
		if spent := t.spent(secret); spent != nil {
			return relay.Actor{}, spent.Refusal()
		}
		return t.grantActor(secret)
	}
	account := t.account(handle)
	return relay.Actor{Account: account, Person: account.Desk == secret}, nil
}

// asAccount wraps a step so that it runs as the holder of a token or desk link.
// The secret is checked in the step's own transaction, so a revocation cannot
// slip in between.
func asAccount[T any](secret relay.Hash, step func(*txn, relay.Actor) (T, error)) func(*txn) (T, error) {
	return func(t *txn) (result T, err error) {
		actor, err := t.actor(secret)
		if err != nil {
			return result, err
		}
		return step(t, actor)
	}
}

// saveAccount writes an account and its index entries, and wakes its waiters.
func (t *txn) saveAccount(a *relay.Account) {
	before := t.storedAccount(a.Handle)
	if before != nil && before.Desk != a.Desk {
		t.deleteGrantsOf(a.Handle) // they were given with the old desk link
	}
	if before != nil && slices.ContainsFunc(before.Requests, func(r relay.Request) bool {
		return r.Kind == relay.RequestInvite && !slices.Contains(a.Requests, r)
	}) {
		t.erased = true // only such a request holds text
	}
	t.updateIndexes(accountIndexEntries(before), accountIndexEntries(a))
	t.bucket(accounts).save([]byte(a.Handle), a)
	t.wake(AccountTopic(a.Handle))
}

// changeAccount saves an account if change reports that it changed it.
func (t *txn) changeAccount(handle string, change func(*relay.Account) bool) {
	if a := t.account(handle); change(a) {
		t.saveAccount(a)
	}
}

func accountIndexEntries(a *relay.Account) (entries []indexEntry) {
	if a == nil {
		return nil
	}
	if !a.Token.IsZero() {
		entries = append(entries, indexEntry{credentials, string(a.Token[:]), a.Handle}, indexEntry{credentials, string(a.Desk[:]), a.Handle})
	}
	if a.Inbox.Floor > 0 {
		entries = append(entries, newsIndexEntry(a.Handle, a.Inbox.Floor, ""))
	}
	if deadline := a.Deadline(); !deadline.IsZero() {
		entries = append(entries, deadlineIndexEntry(deadline, accountDeadline, a.Handle))
	}
	return entries
}

// Identify returns whoever holds a token, a desk link or an unexpired access token.
func (s *Store) Identify(secret relay.Hash) (relay.Actor, error) {
	var record bool
	actor, err := read(s, asAccount(secret, func(t *txn, a relay.Actor) (_ relay.Actor, err error) {
		if secret != a.Token && secret != a.Desk {
			record, err = t.admitAccessToken(secret)
		}
		return a, err
	}))
	if record {
		s.recordUse(secret)
	}
	return actor, err
}

// DeleteOwnAccount erases the caller's account and all its conversations.
func (s *Store) DeleteOwnAccount(secret relay.Hash) error {
	_, err := write(s, asAccount(secret, func(t *txn, a relay.Actor) (struct{}, error) {
		if err := t.decide(a, a.MayDeleteAccount); err != nil {
			return struct{}{}, err
		}
		t.deleteAccount(a.Handle)
		return struct{}{}, nil
	}))
	return err
}

// deleteAccount erases an account with all that belongs to it, and leaves the
// other party of each conversation a notice. It faults at any damaged record that
// could be the account's, rather than leave that behind and report success.
func (t *txn) deleteAccount(handle string) {
	t.bucket(setups).size() // checks those that deleteSetupsOf would skip
	for _, id := range t.conversationsOf(handle) {
		other := t.storedConversation(id).Other(handle)
		c := t.unblockedConversation(other, id)
		t.deleteConversation(id)
		if c != nil {
			t.changeAccount(other, func(a *relay.Account) bool { return a.NoteDeleted(c, t.latestNews(other)+1, t.now) })
		}
	}
	t.deleteSetupsOf(handle)
	t.deleteSpentOf(handle)
	t.deleteBlocksOf(handle)
	t.deleteGrantsOf(handle)
	t.updateIndexes(accountIndexEntries(t.storedAccount(handle)), nil)
	t.bucket(accounts).remove([]byte(handle))
	t.erased = true
	t.wake(AccountTopic(handle))
}

// Roster is every account, and every setup code that could still be redeemed.
type Roster struct {
	Accounts []*relay.Account
	Setups   []*relay.Setup
}

// Roster lists the accounts, for the operator.
func (s *Store) Roster() (Roster, error) {
	return read(s, func(t *txn) (roster Roster, _ error) {
		for _, value := range t.bucket(accounts).all() {
			roster.Accounts = append(roster.Accounts, decode[relay.Account](value))
		}
		roster.Setups = slices.DeleteFunc(t.setups(), func(s *relay.Setup) bool { return !t.now.Before(s.ExpiresAt) })
		return roster, nil
	})
}

// RevokeToken ends a handle's token, desk link and unused setup code, and
// withdraws the invitations that it has pending.
func (s *Store) RevokeToken(handle string) error {
	return s.changeHandle(handle, func(t *txn, a *relay.Account) {
		t.spendCredentials(a, relay.FateRevoked)
		a.Revoke()
		t.saveAccount(a)
		for _, id := range t.conversationsOf(handle) {
			var c *relay.Conversation
			t.findsWhole(func() { c = t.conversation(handle, id) }) // a damaged one must not keep the token alive
			if c != nil && c.Status == relay.StatusPending && c.Inviter == handle {
				must(t.revoke(c, handle, relay.AsOperator))
			}
		}
	})
}

// DeleteAccount erases a handle's account, conversations and unused setup code.
func (s *Store) DeleteAccount(handle string) error {
	return s.changeHandle(handle, func(t *txn, _ *relay.Account) { t.deleteAccount(handle) })
}

// changeHandle cancels a handle's setup code, and acts on its account if it has one.
func (s *Store) changeHandle(handle string, act func(*txn, *relay.Account)) error {
	return s.update(func(t *txn) error {
		hadCode := t.deleteSetupsOf(handle)
		if account := t.account(handle); account != nil {
			act(t, account)
		} else if !hadCode {
			return relay.Refuse(relay.NotFound, "No account or setup code has the handle %s. -accounts lists them.", handle)
		}
		return nil
	})
}
