package store

import (
	"testing"

	"parley/relay"
)

func TestASealedCopyIsListedButIsNoOpenRoom(t *testing.T) {
	withStore(t, func(f *fixture) {
		f.pair()
		o, err := f.OpenRoom(relay.Opening{Purpose: "kept", IdleMinutes: 30, Capacity: 2, KeepHours: new(24)})
		f.NoErr(err)
		f.closeRoom(Pass{Room: o.Room.ID, Secret: relay.HashOf(o.Seat.Token)})

		counts, err := f.Counts()
		f.NoErr(err)
		f.Equal(counts, Counts{OpenRooms: 1})
		listed, err := f.RoomsWithLogs()
		f.NoErr(err)
		f.Equal(len(listed), 2)
	})
}
