package store

import (
	"time"

	"parley/relay"
)

// waitingKey sorts an account's conversations by expiry. Nothing is written when
// one expires, so a read starts at the present and never meets it.
func waitingKey(handle string, expiry time.Time) []byte {
	return append(accountPrefix(handle), uint64Key(uint64(expiry.UnixMilli()))...)
}

func waitingIndexEntry(handle string, c *relay.Conversation) indexEntry {
	return indexEntry{waiting, string(waitingKey(handle, c.ExpiresAt)) + string(c.ID[:]), string(c.ID[:])}
}

// waitingFor lists the conversations in which handle has something to decide.
func (t *txn) waitingFor(handle string) (found []*relay.Conversation) {
	for _, id := range t.bucket(waiting).ascend(accountPrefix(handle), waitingKey(handle, t.now)) {
		t.unlessDamaged(relay.ID(id), func() {
			if c := t.unblockedConversation(handle, relay.ID(id)); c != nil && c.WaitsFor(handle) {
				found = append(found, c)
			}
		})
	}
	return found
}

// needs lists what waits for an account's decision.
func (t *txn) needs(handle string) relay.Needs {
	var lists [][]relay.Item
	for _, c := range t.waitingFor(handle) {
		t.unlessDamaged(c.ID, func() { lists = append(lists, c.Needs(handle, t.proposals(c.ID))) })
	}
	return relay.CollectNeeds(lists)
}

// indexWaiting is a step of the upgrade to format 2. It finds what waits for
// each party in the conversations of format 1.
func (t *txn) indexWaiting() {
	var ids []relay.ID
	for key := range t.bucket(conversations).all() {
		ids = append(ids, relay.ID(key))
	}
	for _, id := range ids {
		c := t.storedConversation(id)
		c.CountUnapproved(t.proposals(id))
		t.conversationBucket(id).save(headerSection.key(), c)
		t.updateIndexes(nil, headerIndexEntries(c))
	}
}
