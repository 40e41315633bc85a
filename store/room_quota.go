package store

import (
	"encoding/binary"

	"parley/relay"
)

// bytesHeldBy is the size of the files and messages, journaled ones too, in the
// rooms that an address opened.
func (t *txn) bytesHeldBy(address relay.Hash) int {
	held := t.savedBytesHeldBy(address)
	for _, room := range t.journaled.rooms {
		if room.Address == address {
			held += room.Held() - room.saved.Held()
		}
	}
	return held
}

func (t *txn) savedBytesHeldBy(address relay.Hash) int {
	held, _ := binary.Varint(t.bucket(addressBytes).get(address[:]))
	return int(held)
}

func (t *txn) chargeAddress(address relay.Hash, change int) {
	if change == 0 {
		return
	}
	if held := t.savedBytesHeldBy(address) + change; held == 0 {
		t.bucket(addressBytes).remove(address[:])
	} else {
		t.bucket(addressBytes).put(address[:], binary.AppendVarint(nil, int64(held)))
	}
}
