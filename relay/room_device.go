package relay

import "time"

// ChangeDevices adds or removes one of the viewer's devices.
func (r *Room) ChangeDevices(v Viewer, change DeviceChange, now time.Time) error {
	if err := r.mustManageNudges(v); err != nil {
		return err
	}
	r.Seats[v.Seat].changeDevices(change)
	r.trackUnread(now)
	return nil
}

// DropDevice takes a device that has gone from every seat that has it.
func (r *Room) DropDevice(d Device) {
	for i := range r.Seats {
		r.Seats[i].changeDevices(DeviceChange{Remove: d.ID()})
	}
}

func (s *Seat) changeDevices(change DeviceChange) {
	if s.Devices = change.applyTo(s.Devices); !s.wantsNudges() {
		s.Unread = Unread{}
	}
}
