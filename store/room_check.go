package store

import (
	"bytes"
	"iter"

	"parley/relay"
)

// savedRooms yields each room as its own bucket has it, without the journal.
func (t *txn) savedRooms() iter.Seq[*relay.Room] {
	return func(yield func(*relay.Room) bool) {
		for key := range t.bucket(rooms).all() {
			if !yield(load[relay.Room](t.bucket(rooms).child(relay.ID(key)), headerSection.key())) {
				return
			}
		}
	}
}

func checkRooms(c *checker) {
	for room := range c.savedRooms() {
		record, logLength := "room "+string(room.ID), room.Last
		if !room.KeepsLog() {
			logLength = 0
		}
		c.checkLog(record, c.bucket(rooms).child(room.Key), room.Key, logLength)
		c.checkIndexEntries(record, roomIndexEntries(room))
		c.census.Rooms++
		c.census.RoomEntries += int(logLength)
	}
}

// checkAddressBytes checks that each address is charged just what its rooms hold.
func checkAddressBytes(c *checker) {
	held := map[relay.Hash]int{}
	for room := range c.savedRooms() {
		if room.Held() > 0 {
			held[room.Address] += room.Held()
		}
	}
	for address, size := range held {
		if charged := c.savedBytesHeldBy(address); charged != size {
			c.problem("an address is charged %d bytes, and holds %d", charged, size)
		}
	}
	if c.bucket(addressBytes).Stats().KeyN > len(held) {
		c.problem("an address without rooms is still charged")
	}
}

func checkJournal(c *checker) {
	for _, value := range c.bucket(roomJournal).all() {
		if id, _, _ := bytes.Cut(value, []byte(" ")); !c.storedRoom(relay.RoomID(id)).KeepsLog() {
			c.problem("the journal still holds a message of the ended room %s", id)
		}
		c.census.RoomEntries++
	}
}
