package store

import (
	"iter"
	"slices"

	"parley/relay"
)

// upgradeRoomsToFormat2 indexes each room afresh, since seats now have an index
// and a warning brings each deadline forward. It also fills in what a seat that
// has left now keeps in the header.
func upgradeRoomsToFormat2(t *txn) {
	var stale [][]byte
	for key := range t.bucket(deadlines).all() {
		if d := parseDeadline(key); d.kind == roomDeadline {
			stale = append(stale, d.key)
		}
	}
	for _, key := range stale {
		t.bucket(deadlines).remove(key)
	}
	for _, room := range slices.Collect(t.savedRooms()) {
		t.updateIndexes(nil, roomIndexEntries(room))
		if room.Status == relay.RoomOpen {
			fillInLeftSeats(room, t.entries(&roomState{Room: room, saved: room}, 0))
			t.bucket(rooms).child(room.Key).save(headerSection.key(), room)
		}
	}
}

// fillInLeftSeats takes from the log the last message and the summary of each
// seat that has left.
func fillInLeftSeats(room *relay.Room, log iter.Seq[relay.Entry]) {
	var lastMessage uint64
	for e := range log {
		if e.Event == "" {
			lastMessage = e.N
		}
		for i := range room.Seats {
			if s := &room.Seats[i]; s.State == relay.SeatLeft && s.LeftAt == e.N {
				if s.LastMessage = lastMessage; e.Text != "" {
					room.Outcomes = append(room.Outcomes, relay.Outcome{Seat: s.Label, Person: s.Person, Summary: e.Text})
				}
			}
		}
	}
}
