package store

import (
	"time"

	"parley/relay"
)

// Extend asks that a conversation last some hours from now. That takes effect
// once both parties have asked.
func (s *Store) Extend(secret relay.Hash, id relay.ID, hours int) (*relay.Conversation, error) {
	return write(s, asParty(secret, id, relay.NotActive, func(t *txn, a relay.Actor, c *relay.Conversation) (*relay.Conversation, error) {
		ask := relay.Extension{Hours: hours, At: t.now}
		if c.RepeatsExtension(a.Handle, ask) {
			return c, nil
		}
		err := t.decide(a, func(request relay.ID, _ time.Time) error { return a.MayExtend(c, ask, request) })
		if err == nil {
			err = t.requireSpace(wholeShare)
		}
		if err != nil {
			return nil, err
		}
		t.saveConversation(c, a.Role(), c.Extend(a.Handle, ask))
		t.forgetExtension(c, a.Handle)
		return c, nil
	}))
}

// DeclineExtension is a person's no to the extension that waits, if one does.
func (s *Store) DeclineExtension(secret relay.Hash, id relay.ID) error {
	_, err := write(s, asPersonIn(secret, id, func(t *txn, a relay.Actor, c *relay.Conversation) (struct{}, error) {
		if event, ok := c.DeclineExtension(a.Handle, t.now); ok {
			t.saveConversation(c, a.Role(), event)
			t.forgetExtension(c, a.Handle)
		}
		return struct{}{}, nil
	}))
	return err
}

// forgetExtension drops the requests and nudges about extending c: those of the
// party that has just acted and, if that settled it, the other's too.
func (t *txn) forgetExtension(c *relay.Conversation, actor string) {
	for _, handle := range c.Parties() {
		if handle == actor || c.Extending == "" {
			t.changeAccount(handle, func(a *relay.Account) bool { return a.ForgetExtension(c.ID) })
		}
	}
}
