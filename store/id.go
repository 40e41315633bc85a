package store

import "parley/relay"

// nextID draws an id above every stored one. keepID must follow its use.
func (t *txn) nextID() relay.ID {
	var last relay.ID
	copy(last[:], t.bucket(meta).get(lastIDKey))
	return relay.NextID(last, t.now)
}

func (t *txn) keepID(id relay.ID) { t.bucket(meta).put(lastIDKey, id[:]) }
