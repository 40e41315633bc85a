package store

import (
	"slices"

	"parley/relay"
)

// unlessDamaged runs look, which only reads the conversation id. If it meets
// damage, the id joins t.skipped and the step goes on, so that one damaged
// conversation does not fail a step that goes through all of an account's.
func (t *txn) unlessDamaged(id relay.ID, look func()) (whole bool) {
	if whole = t.findsWhole(look); !whole && !slices.Contains(t.skipped, id) {
		t.skipped = append(t.skipped, id)
	}
	return whole
}
