package store

import "parley/relay"

// Counts says how much the store holds, leaving out what is damaged.
type Counts struct {
	OpenRooms, Reports, Accounts, Conversations int
}

// Counts reads every room's header, so it is for the operator, not for each request.
func (s *Store) Counts() (Counts, error) {
	return read(s, func(t *txn) (c Counts, _ error) {
		for room := range t.roomsWithLogs() {
			switch room.Status {
			case relay.RoomOpen:
				c.OpenRooms++
			case relay.RoomFrozen:
				c.Reports++
			}
		}
		for range t.bucket(accounts).undamaged(nil) {
			c.Accounts++
		}
		for range t.bucket(conversations).undamaged(nil) {
			c.Conversations++
		}
		return c, nil
	})
}
