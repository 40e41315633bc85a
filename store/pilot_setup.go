package store

import "parley/relay"

func setupIndexEntries(s *relay.Setup) []indexEntry {
	return []indexEntry{deadlineIndexEntry(s.ExpiresAt, setupDeadline, string(s.Code[:]))}
}

func (t *txn) setups() (all []*relay.Setup) {
	for _, value := range t.bucket(setups).undamaged(nil) {
		all = append(all, decode[relay.Setup](value))
	}
	return all
}

// deleteSetup erases a setup code, and remembers only its fate.
func (t *txn) deleteSetup(s *relay.Setup, fate relay.Spent) {
	t.spend(s.Code, s.Handle, fate)
	t.updateIndexes(setupIndexEntries(s), nil)
	t.bucket(setups).remove(s.Code[:])
	t.erased = true
}

// sweepSetup deletes a setup code that has expired.
func (t *txn) sweepSetup(code []byte) []relay.Nudge {
	setup := load[relay.Setup](t.bucket(setups), code)
	t.deleteSetup(setup, relay.Spent{Fate: relay.FateExpired, At: setup.ExpiresAt})
	return nil
}

func (t *txn) deleteSetupsOf(handle string) (found bool) {
	for _, setup := range t.setups() {
		if setup.Handle == handle {
			t.deleteSetup(setup, relay.Spent{Fate: relay.FateCancelled, At: t.now})
			found = true
		}
	}
	return found
}

// SetupPreview is how a setup code stands and, if it works, what it would do.
type SetupPreview struct {
	Standing
	Handle, Label string
	Existing      *relay.Account // whose secrets it would replace, or nil
}

// PeekSetup looks at a setup code without spending it.
func (s *Store) PeekSetup(code relay.Hash) (SetupPreview, error) {
	return read(s, func(t *txn) (SetupPreview, error) {
		switch setup := load[relay.Setup](t.bucket(setups), code[:]); {
		case setup == nil:
			return SetupPreview{Standing: t.standingOfSpent(code)}, nil
		case !t.now.Before(setup.ExpiresAt):
			return SetupPreview{Standing: Standing{Fate: relay.FateExpired, Since: setup.ExpiresAt}}, nil
		default:
			existing := t.account(setup.Handle)
			return SetupPreview{Standing{Works: true}, setup.Handle, setup.LabelFor(existing), existing}, nil
		}
	})
}

// Redeemed is an account and its new secrets.
type Redeemed struct {
	Account  *relay.Account
	Secrets  relay.AccountSecrets
	Replaced bool // the account had other secrets before
	Again    bool // an earlier request with this retry id redeemed the code
}

// Redeem is RedeemWith for a request that has only the code.
func (s *Store) Redeem(code relay.Hash) (Redeemed, error) {
	return s.RedeemWith(relay.Redemption{Code: code})
}

// RedeemWith trades a setup code, once, for a token and a desk link.
func (s *Store) RedeemWith(r relay.Redemption) (Redeemed, error) {
	return write(s, func(t *txn) (Redeemed, error) {
		setup := load[relay.Setup](t.bucket(setups), r.Code[:])
		if setup == nil {
			return t.redeemAgain(r)
		}
		before := t.account(setup.Handle)
		account, secrets, err := setup.RedeemWith(r, t.account(setup.Handle), t.now)
		if err == nil {
			err = t.requireSpace(wholeShare)
		}
		if err != nil {
			return Redeemed{}, err
		}
		t.deleteSetup(setup, relay.Spent{Fate: relay.FateUsed, At: t.now, Replaced: before != nil})
		t.spendCredentials(before, relay.FateReplaced)
		t.saveAccount(account)
		return Redeemed{Account: account, Secrets: secrets, Replaced: before != nil}, nil
	})
}

// redeemAgain answers for a code that is gone. Only a retry of the request that
// used it arrives at secrets that work.
func (t *txn) redeemAgain(r relay.Redemption) (Redeemed, error) {
	spent := t.spent(r.Code)
	if spent == nil {
		return Redeemed{}, relay.NoSuchSetup()
	}
	a, err := t.actor(relay.HashOf(r.Secrets.Token))
	if err != nil || !spent.AllowsRetry(t.now) {
		return Redeemed{}, spent.Refusal()
	}
	return Redeemed{Account: a.Account, Secrets: r.Secrets, Replaced: spent.Replaced, Again: true}, nil
}
