package store

import (
	"sync"

	"parley/relay"
)

// The bounds on a cache. What does not fit is read from the file.
const (
	maxCached            = 2048
	maxCachedAccountSize = 1024 // bytes, as it is stored
)

// caches hold what nearly every call looks up. Snapshots share a cache until a
// commit changes its bucket, and then start an empty one, so nothing in it is
// ever out of date.
type caches struct {
	accounts    *cache[string, *relay.Account] // shared, so hand out only copies
	credentials *cache[relay.Hash, string]
	seatTokens  *cache[relay.Hash, relay.RoomID]
}

// forget does without a bucket's cache for the rest of the transaction.
func (c *caches) forget(changed bucketName) {
	switch changed {
	case accounts:
		c.accounts = nil
	case credentials:
		c.credentials = nil
	case seatTokens:
		c.seatTokens = nil
	}
}

// renewed has an empty cache in place of each that was forgotten.
func (c caches) renewed() caches {
	return caches{c.accounts.orEmpty(), c.credentials.orEmpty(), c.seatTokens.orEmpty()}
}

// cache is some of one bucket's records. A nil cache holds nothing, and keeps nothing.
type cache[K comparable, V any] struct {
	mu   sync.RWMutex
	held map[K]V
}

func (c *cache[K, V]) orEmpty() *cache[K, V] {
	if c == nil {
		return &cache[K, V]{held: map[K]V{}}
	}
	return c
}

func (c *cache[K, V]) get(key K) (value V, ok bool) {
	if c != nil {
		c.mu.RLock()
		defer c.mu.RUnlock()
		value, ok = c.held[key]
	}
	return value, ok
}

func (c *cache[K, V]) add(key K, value V) {
	if c != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		if len(c.held) < maxCached {
			c.held[key] = value
		}
	}
}

// lookUp reads an index of secrets through its cache. It returns "" for a secret
// that is not there, and does not remember that, since anyone can make one up.
func lookUp[V ~string](t *txn, index bucketName, c *cache[relay.Hash, V], secret relay.Hash) V {
	value, ok := c.get(secret)
	if !ok {
		if value = V(t.bucket(index).get(secret[:])); value != "" {
			c.add(secret, value)
		}
	}
	return value
}
