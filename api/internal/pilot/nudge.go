package pilot

import (
	"parley/api/internal/nudge"
	"parley/api/internal/op"
	"parley/relay"
)

// nudgeOperations serve the desk's nudge form. Its URL is among the desk's settings.
func (h *handlers) nudgeOperations() []*op.Operation {
	deskOnly := []relay.Code{relay.DeskOnly}
	return []*op.Operation{{
		ID: "readDeskNudges", Route: "GET /desk/nudge", Handler: op.Typed(h.readNudges), Schema: "NudgeSettings",
		Traits: op.ForPeople, Refusals: deskOnly,
	}, {
		ID: "testDeskNudges", Route: "POST /desk/nudge/test", Handler: op.Typed(h.testNudges), Schema: "NudgesTested",
		Traits: op.ForPeople, Refusals: deskOnly,
	}, {
		ID: "addDeskDevice", Route: "POST /desk/nudge/devices", Handler: op.Typed(h.addDevice), Schema: "NudgeSettings",
		Traits: op.ForPeople, Refusals: deskOnly,
	}, {
		ID: "removeDeskDevice", Route: "DELETE /desk/nudge/devices/{device}", Handler: op.Typed(h.removeDevice), Schema: "NudgeSettings",
		Traits: op.ForPeople, Refusals: deskOnly,
	}}
}

func (h *handlers) readNudges(c *op.Call, _ *struct{}) (nudge.Settings, error) {
	nudges, err := h.store.DeskNudgeTargets(c.Secret)
	return h.env.Nudger.SettingsOf(nudges), err
}

func (h *handlers) testNudges(c *op.Call, _ *struct{}) (nudge.Tested, error) {
	nudges, err := h.store.DeskNudgeTargets(c.Secret)
	if err != nil {
		return nudge.Tested{}, err
	}
	return h.env.Nudger.Test(c.Ctx, h.env.Callers.Address(c.Request), nudges)
}

func (h *handlers) addDevice(c *op.Call, in *nudge.DeviceInput) (nudge.Settings, error) {
	device, err := h.env.Nudger.AllowDevice(*in)
	if err != nil {
		return nudge.Settings{}, err
	}
	nudges, err := h.store.ChangeDeskDevices(c.Secret, relay.DeviceChange{Add: device})
	return h.env.Nudger.SettingsOf(nudges), err
}

func (h *handlers) removeDevice(c *op.Call, in *nudge.DeviceID) (nudge.Settings, error) {
	nudges, err := h.store.ChangeDeskDevices(c.Secret, relay.DeviceChange{Remove: in.Device})
	return h.env.Nudger.SettingsOf(nudges), err
}
