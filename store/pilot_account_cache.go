package store

import (
	"sync"

	"parley/relay"
)

// The bounds on an accountCache. What does not fit is read from the file.
const (
	maxCachedAccounts = 1024
	maxCachedBytes    = 1024 // of one stored account
)

// accountCache holds accounts as they were decoded, since every Pilot call reads
// one several times. Snapshots share a cache until a commit changes an account,
// and then start an empty one, so nothing in it is ever out of date. A nil cache
// holds nothing.
type accountCache struct {
	mu       sync.RWMutex
	byHandle map[string]*relay.Account
	bySecret map[relay.Hash]*relay.Account // by token, and by desk link
}

func newAccountCache() *accountCache {
	return &accountCache{byHandle: map[string]*relay.Account{}, bySecret: map[relay.Hash]*relay.Account{}}
}

// withHandle and withSecret return a copy of a cached account, or nil.
func (c *accountCache) withHandle(handle string) *relay.Account {
	if c == nil {
		return nil
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.byHandle[handle].Clone()
}

func (c *accountCache) withSecret(secret relay.Hash) *relay.Account {
	if c == nil {
		return nil
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.bySecret[secret].Clone()
}

// add keeps a copy of an account that was decoded from so many bytes.
func (c *accountCache) add(a *relay.Account, size int) {
	if c == nil || size > maxCachedBytes || a.Token.IsZero() {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.byHandle) < maxCachedAccounts {
		a = a.Clone()
		c.byHandle[a.Handle], c.bySecret[a.Token], c.bySecret[a.Desk] = a, a, a
	}
}
