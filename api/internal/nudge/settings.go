package nudge

import (
	"context"
	"errors"
	"sync"

	"parley/relay"
)

// testText is what "Send a test" sends.
const testText = "Parley: this is a test. Nudges will reach you here."

// Settings tells a page where its person is nudged.
type Settings struct {
	URL     string   `json:"url"`
	PushKey string   `json:"push_key,omitzero" doc:"The key to subscribe with, if the server has -web-push."`
	Devices []string `json:"devices" doc:"The SHA-256 of each device's endpoint, in hex."`
}

// SettingsOf describes the places that one person's nudges are addressed to.
func (n *Sender) SettingsOf(nudges []relay.Nudge) Settings {
	settings := Settings{Devices: []string{}}
	if n.push != nil {
		settings.PushKey = n.push.options.VAPIDPublicKey
	}
	for _, nudge := range nudges {
		if isForDevice(nudge) {
			settings.Devices = append(settings.Devices, nudge.Device.ID())
		} else {
			settings.URL = nudge.URL
		}
	}
	return settings
}

// Tested says how a test went at each place.
type Tested struct {
	Results []TestResult `json:"results"`
}

// TestResult is one place's part of Tested.
type TestResult struct {
	Host    string `json:"host"`
	Device  string `json:"device,omitzero" doc:"Its id; absent for the nudge URL."`
	Problem string `json:"problem,omitzero" doc:"Why it was not delivered, for a person to read."`
}

// Test posts once to each target and waits for the answers, so that a person can
// be told what is wrong. address is the caller's, which is charged for it.
func (n *Sender) Test(ctx context.Context, address string, nudges []relay.Nudge) (Tested, error) {
	if len(nudges) == 0 {
		return Tested{}, relay.Refuse(relay.BadRequest, "There is nowhere to send a test. Turn nudges on first.")
	}
	if t := n.tests.Take(address); !t.OK {
		return Tested{}, relay.Postpone(relay.RateLimited, t.Delay(), "One address may send %d tests in 10 minutes.", n.tests.Limit)
	}
	tested := Tested{make([]TestResult, len(nudges))}
	var posts sync.WaitGroup
	for i, nudge := range nudges {
		nudge.Text = testText
		posts.Go(func() { tested.Results[i] = n.testOne(ctx, nudge) })
	}
	posts.Wait()
	return tested, nil
}

func (n *Sender) testOne(ctx context.Context, nudge relay.Nudge) (result TestResult) {
	if isForDevice(nudge) {
		result.Device = nudge.Device.ID()
	}
	var allowed bool
	if result.Host, allowed = n.hostOf(nudge); !allowed {
		result.Problem = "this server no longer posts there"
		return result
	}
	_, err := n.post(ctx, nudge)
	if _, refused := errors.AsType[refusedError](err); refused || errors.Is(err, errDeviceGone) {
		result.Problem = err.Error()
	} else if err != nil {
		result.Problem = "it could not be reached" // the error itself may name addresses inside the operator's network
	}
	return result
}
