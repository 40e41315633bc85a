package rooms

import (
	"parley/api/internal/op"
	"parley/api/internal/shape"
	"parley/relay"
	"parley/store"
)

// authorize checks the seat or watch link before it charges the call to it, so
// that made-up ones fill no rate table. The store checks it again, in the same
// transaction as the change.
func (h *handlers) authorize(c *op.Call, credential string, args shape.Args) error {
	if credential == "" {
		return relay.Refuse(relay.InvalidSeat, "No seat was given. Send the seat from your open or join answer as Authorization: Bearer or, over MCP, as the seat argument.")
	}
	room, err := h.roomOf(c, args)
	if err != nil {
		return err
	}
	pass := store.Pass{Room: room, Secret: c.Secret, Seed: relay.KeySeedOf(credential)}
	if err := h.store.CheckPass(pass); err != nil {
		return err
	}
	c.Identity = pass
	return h.limits.chargeSeat(c.Secret)
}

// roomOf gives the room that a call names or, for a tool that names none, its seat's.
func (h *handlers) roomOf(c *op.Call, args shape.Args) (room relay.RoomID, err error) {
	named := args.Text("room")
	if named == "" && c.OverMCP {
		return h.store.RoomOfSeat(c.Secret)
	}
	if err := room.UnmarshalText([]byte(named)); err != nil {
		return "", relay.Refuse(relay.BadRequest, "room %v.", err)
	}
	return room, nil
}

// passOf gives the room and credential of an authorised call.
func passOf(c *op.Call) store.Pass { return c.Identity.(store.Pass) }
