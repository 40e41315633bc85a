package store

import "parley/relay"

// RoomNudgeTargets lists the places where the holder of a watch link is nudged.
func (s *Store) RoomNudgeTargets(p Pass) ([]relay.Nudge, error) {
	return read(s, func(t *txn) ([]relay.Nudge, error) {
		room, viewer, err := t.authorizeInRoom(p)
		if err != nil {
			return nil, err
		}
		return room.NudgeTargets(viewer)
	})
}

// DeskNudgeTargets is RoomNudgeTargets for the holder of a desk link.
func (s *Store) DeskNudgeTargets(secret relay.Hash) ([]relay.Nudge, error) {
	return read(s, asPerson(secret, func(_ *txn, a relay.Actor) ([]relay.Nudge, error) { return a.NudgeTargets(), nil }))
}

// ChangeRoomDevices adds or removes a device of the holder of a watch link. It
// returns where they are nudged now.
func (s *Store) ChangeRoomDevices(p Pass, change relay.DeviceChange) ([]relay.Nudge, error) {
	return inRoom(s, p, func(t *txn, room *roomState, v relay.Viewer) ([]relay.Nudge, error) {
		if err := room.ChangeDevices(v, change, t.now); err != nil {
			return nil, err
		}
		t.saveRoom(room)
		t.erased = true // adding a device may push the oldest out
		return room.NudgeTargets(v)
	})
}

// ChangeDeskDevices is ChangeRoomDevices for the holder of a desk link.
func (s *Store) ChangeDeskDevices(secret relay.Hash, change relay.DeviceChange) ([]relay.Nudge, error) {
	return write(s, asPerson(secret, func(t *txn, a relay.Actor) ([]relay.Nudge, error) {
		t.changeAccountDevices(a.Account, change)
		return a.NudgeTargets(), nil
	}))
}

func (t *txn) changeAccountDevices(a *relay.Account, change relay.DeviceChange) {
	a.ChangeDevices(change)
	t.saveAccount(a)
	t.erased = true
}

// DropDevice erases the device of a nudge, once its push service has said that
// it is gone. Its room or account may have gone first.
func (s *Store) DropDevice(n relay.Nudge) error {
	return s.update(func(t *txn) error {
		if n.Handle != "" {
			if account := t.account(n.Handle); account != nil {
				t.changeAccountDevices(account, relay.DeviceChange{Remove: n.Device.ID()})
			}
		} else if room := t.storedRoom(n.Room); room != nil {
			room.DropDevice(n.Device)
			t.saveRoom(room)
			t.erased = true
		}
		return nil
	})
}
