package admin

import (
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"parley/api/internal/op"
	"parley/relay"
	"parley/store"
)

// roomRow holds nothing that anyone wrote: the operator reads only what is reported.
type roomRow struct {
	Room     relay.RoomID     `json:"room"`
	Status   relay.RoomStatus `json:"status"`
	Opener   string           `json:"opener"`
	OpenedAt time.Time        `json:"opened_at"`
	Messages int              `json:"messages"`
	Bytes    int              `json:"bytes"`
}

func (l local) listRooms(r Request) (result, error) {
	rooms, err := l.RoomsWithLogs()
	if err != nil {
		return result{}, err
	}
	rows := op.Each(rooms, func(room *relay.Room) roomRow {
		return roomRow{room.ID, room.Status, store.OpenerName(room.Address), room.OpenedAt, room.Messages, room.Bytes}
	})
	return list(r, rows, "ROOM\tSTATUS\tOPENER\tOPENED\tMESSAGES\tSIZE", func(r roomRow) []string {
		return []string{string(r.Room), string(r.Status), r.Opener, stamp(r.OpenedAt), strconv.Itoa(r.Messages), humanize.Bytes(uint64(r.Bytes))}
	}, "There are no open or reported rooms.\n")
}

func (l local) closeRoom(r Request) (result, error) {
	return done(l.CloseRoom(relay.RoomID(strings.TrimSpace(r.Target))), "Closed the room, and erased what was said in it.\n")
}
