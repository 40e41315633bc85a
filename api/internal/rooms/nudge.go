package rooms

import (
	"parley/api/internal/nudge"
	"parley/api/internal/op"
	"parley/relay"
)

// nudgeOperations serve the nudge form of the watch and chat pages.
func (h *handlers) nudgeOperations() []*op.Operation {
	return []*op.Operation{{
		ID: "readRoomNudges", Route: "GET /rooms/{room}/nudge", Handler: op.Typed(h.readNudges), Schema: "NudgeSettings",
		Traits: op.ForPeople,
	}, {
		ID: "testRoomNudges", Route: "POST /rooms/{room}/nudge/test", Handler: op.Typed(h.testNudges), Schema: "NudgesTested",
		Traits: op.ForPeople,
	}, {
		ID: "addRoomDevice", Route: "POST /rooms/{room}/nudge/devices", Handler: op.Typed(h.addDevice), Schema: "NudgeSettings",
		Traits: op.ForPeople,
	}, {
		ID: "removeRoomDevice", Route: "DELETE /rooms/{room}/nudge/devices/{device}", Handler: op.Typed(h.removeDevice), Schema: "NudgeSettings",
		Traits: op.ForPeople,
	}}
}

type nudgeInput struct {
	inRoom
	URL string `json:"url" max:"500"`
}

type nudgeSet struct {
	URL string `json:"url"`
}

func (h *handlers) setNudge(c *op.Call, in *nudgeInput) (nudgeSet, error) {
	url, err := h.env.Nudger.Allow(in.URL)
	if err == nil {
		err = h.store.SetNudge(passOf(c), url)
	}
	return nudgeSet{url}, err
}

func (h *handlers) readNudges(c *op.Call, _ *inRoom) (nudge.Settings, error) {
	nudges, err := h.store.RoomNudgeTargets(passOf(c))
	return h.env.Nudger.SettingsOf(nudges), err
}

func (h *handlers) testNudges(c *op.Call, _ *inRoom) (nudge.Tested, error) {
	nudges, err := h.store.RoomNudgeTargets(passOf(c))
	if err != nil {
		return nudge.Tested{}, err
	}
	return h.env.Nudger.Test(c.Ctx, h.env.Callers.Address(c.Request), nudges)
}

type addDeviceInput struct {
	inRoom
	nudge.DeviceInput
}

func (h *handlers) addDevice(c *op.Call, in *addDeviceInput) (nudge.Settings, error) {
	device, err := h.env.Nudger.AllowDevice(in.DeviceInput)
	if err != nil {
		return nudge.Settings{}, err
	}
	nudges, err := h.store.ChangeRoomDevices(passOf(c), relay.DeviceChange{Add: device})
	return h.env.Nudger.SettingsOf(nudges), err
}

type removeDeviceInput struct {
	inRoom
	nudge.DeviceID
}

func (h *handlers) removeDevice(c *op.Call, in *removeDeviceInput) (nudge.Settings, error) {
	nudges, err := h.store.ChangeRoomDevices(passOf(c), relay.DeviceChange{Remove: in.Device})
	return h.env.Nudger.SettingsOf(nudges), err
}
