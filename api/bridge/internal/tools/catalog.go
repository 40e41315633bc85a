package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path"
	"time"

	"parley/api/bridge/internal/remote"
	"parley/api/bridge/internal/state"
)

// listTime is how long a client's start may be held up by a server that does not answer.
const listTime = 3 * time.Second

func (t *Tools) doors() []remote.Door {
	if t.Server.Token == "" {
		return []remote.Door{remote.Rooms}
	}
	return []remote.Door{remote.Rooms, remote.Pilot}
}

// Prepare fetches and saves the server's tools, which shows that it can be used.
func (t *Tools) Prepare(ctx context.Context) error {
	offered := 0
	for _, door := range t.doors() {
		listed, err := t.fetch(ctx, door)
		if err != nil {
			return err
		}
		offered += len(listed)
	}
	if offered == 0 {
		return fmt.Errorf("%s offers no tools. It is not a Parley server, or it has only Pilot, which needs PARLEY_TOKEN or -token-file", t.Server.URL)
	}
	return nil
}

// whenListed gives add the tools of each door: the server's list, or else the
// one saved last time. With neither, it keeps asking in the background.
func (t *Tools) whenListed(ctx context.Context, add func([]offer)) {
	for _, door := range t.doors() {
		listed, err := t.fetch(ctx, door)
		if err != nil {
			fmt.Fprintln(t.Log, "parley:", err)
			saved, _ := os.ReadFile(t.savedList(door))
			if json.Unmarshal(saved, &listed) != nil {
				go t.keepAsking(ctx, door, add)
			}
		}
		add(offersOf(door, listed))
	}
}

func (t *Tools) keepAsking(ctx context.Context, door remote.Door, add func([]offer)) {
	for since := time.Now(); remote.Sleep(ctx, remote.Pause(time.Since(since))); {
		if listed, err := t.fetch(ctx, door); err == nil {
			add(offersOf(door, listed))
			return
		} else if !remote.Temporary(err) {
			return
		}
	}
}

// fetch lists a door's tools and saves them. A product that is switched off has none.
func (t *Tools) fetch(ctx context.Context, door remote.Door) ([]remote.Tool, error) {
	ctx, cancel := context.WithTimeout(ctx, listTime)
	defer cancel()
	listed, err := t.Server.Tools(ctx, door)
	if refusal, ok := errors.AsType[*remote.Refusal](err); ok && refusal.Status == http.StatusNotFound {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot list the tools of %s%s: %w", t.Server.URL, door, err)
	}
	content, err := json.Marshal(listed)
	if err != nil {
		return nil, err
	}
	return listed, state.WriteFile(t.savedList(door), content, 0o600)
}

func (t *Tools) savedList(door remote.Door) string {
	return t.Store.Path("tools-" + path.Base(string(door)) + ".json")
}
