package main

import (
	"fmt"
	"runtime"
	"time"
)

const parkedListeners = 5000

func (b *bench) memory() ([]row, error) {
	n := parkedListeners / b.shrink
	what := fmt.Sprintf("Anonymous memory, %s parked listeners", count(float64(n)))
	if runtime.GOOS != "linux" {
		return []row{{what: what, parley: "needs Linux", result: "not measured"}}, nil
	}
	park := func(s *server) (float64, error) { return b.parkedMemory(s, n) }
	return b.againstPeers(what, megabytes, park, ratioAtMost(0.75), target{})
}

func (b *bench) parkedMemory(s *server, n int) (float64, error) {
	rooms, err := s.newRooms(n)
	if err != nil {
		return 0, err
	}
	listeners, err := collect(n, func(i int) (listener, error) { return rooms[i].newListener() })
	if err != nil {
		return 0, err
	}
	time.Sleep(b.length / 2)
	used, err := procBytes(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid), "RssAnon")
	if err != nil {
		return 0, err
	}
	// Dropping listeners would save memory, so a sample must still hear a text.
	const sample = 100
	_, err = collect(sample, func(i int) (float64, error) {
		p, err := addSender(rooms[i*n/sample], listeners[i*n/sample])
		if err != nil {
			return 0, err
		}
		return p.turn()
	})
	return used, err
}
