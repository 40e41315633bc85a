package store

import (
	"bytes"
	"slices"

	"parley/relay"
)

func blockKey(blocker, blocked string) []byte { return append(accountPrefix(blocker), blocked...) }

func (t *txn) hasBlocked(blocker, blocked string) bool {
	return t.bucket(blocks).get(blockKey(blocker, blocked)) != nil
}

// unblockedConversation is conversation, but also returns nil if handle has
// blocked the other party.
func (t *txn) unblockedConversation(handle string, id relay.ID) *relay.Conversation {
	if c := t.conversation(handle, id); c != nil && c.ListedFor(handle) && !t.hasBlocked(handle, c.Other(handle)) {
		return c
	}
	return nil
}

func (t *txn) blocksBy(handle string) (all []*relay.Block) {
	prefix := accountPrefix(handle)
	for _, value := range t.bucket(blocks).ascend(prefix, prefix) {
		all = append(all, decode[relay.Block](value))
	}
	return all
}

// deleteBlocksOf erases the blocks by an account, and those against it.
func (t *txn) deleteBlocksOf(handle string) {
	var keys [][]byte
	for key := range t.bucket(blocks).all() {
		if blocker, blocked, _ := bytes.Cut(key, []byte("/")); string(blocker) == handle || string(blocked) == handle {
			keys = append(keys, bytes.Clone(key))
			t.wake(AccountTopic(string(blocker)))
		}
	}
	for _, key := range keys {
		t.bucket(blocks).remove(key)
	}
}

func checkBlocks(c *checker) {
	for key, value := range c.bucket(blocks).all() {
		blocker, _, _ := bytes.Cut(key, []byte("/"))
		if c.account(string(blocker)) == nil || c.account(decode[relay.Block](value).Handle) == nil {
			c.problem("the block %s has outlived an account", key)
		}
	}
}

// Block declines the pending invitations from a handle, and keeps what it does
// next from the caller's attention. Blocking twice changes nothing.
func (s *Store) Block(secret relay.Hash, handle string) error {
	_, err := write(s, asAccount(secret, func(t *txn, a relay.Actor) (struct{}, error) {
		block, err := relay.NewBlock(a.Handle, t.account(handle), t.now)
		if err != nil || t.hasBlocked(a.Handle, handle) {
			return struct{}{}, err
		}
		if a.Person {
			t.dismissRequestsAbout(a.Account, handle)
		}
		for _, c := range t.waitingFor(a.Handle) {
			if c.Status == relay.StatusPending && c.Inviter == handle {
				c.Blocked = relay.BlockedAfter
				t.saveConversation(c, a.Role(), c.Respond(false, t.now))
				t.clearRequestsAndNudges(c)
			}
		}
		t.bucket(blocks).save(blockKey(a.Handle, handle), block)
		t.wake(AccountTopic(a.Handle))
		return struct{}{}, nil
	}))
	return err
}

// dismissRequestsAbout is the person's no to all that their agent has asked to do
// with another account. A block hides those conversations from the inbox, so
// the agent would hear no other answer.
func (t *txn) dismissRequestsAbout(a *relay.Account, other string) {
	for _, r := range slices.Clone(a.Requests) {
		if c := t.conversation(a.Handle, r.Conversation); r.Invitation.Recipient == other || (c != nil && c.Includes(other)) {
			t.dismissRequest(a, r.ID)
		}
	}
}

// Unblock lifts a block, if there is one. Only the person can.
func (s *Store) Unblock(secret relay.Hash, handle string) error {
	return s.updateAsPerson(secret, func(t *txn, a relay.Actor) {
		if t.hasBlocked(a.Handle, handle) {
			t.bucket(blocks).remove(blockKey(a.Handle, handle))
			t.erased = true
			t.wake(AccountTopic(a.Handle))
		}
	})
}
