package main

import "fmt"

func (b *bench) throughput() ([]row, error) {
	what := fmt.Sprintf("Turns a second, %d rooms", busyRooms)
	return b.againstPeers(what, count, b.timeNewRooms(busyRooms, timing.turnsPerSecond), ratioAtLeast(10), ratioAtLeast(2))
}

func (b *bench) latency() ([]row, error) {
	return b.againstPeers("Median turn, one room", milliseconds, b.timeNewRooms(1, timing.medianTurn), ratioAtMost(0.4), target{})
}

func (b *bench) longPoll() ([]row, error) {
	return b.sameWork("by long poll", b.parleyBy((*parley).openPolledRoom))
}

func (b *bench) pilot() ([]row, error) {
	return b.sameWork("over Pilot", b.parleyBy((*parley).openConversation))
}

// sameWork measures throughput and latency by a way that the peers lack.
func (b *bench) sameWork(way string, sys system) ([]row, error) {
	rate, err := b.measure([]system{sys}, count, b.timeNewRooms(busyRooms, timing.turnsPerSecond))
	if err != nil {
		return nil, err
	}
	turn, err := b.measure([]system{sys}, milliseconds, b.timeNewRooms(1, timing.medianTurn))
	if err != nil {
		return nil, err
	}
	return []row{
		{what: fmt.Sprintf("Turns a second, %d rooms, %s", busyRooms, way), parley: count(rate[0])},
		{what: "Median turn, one room, " + way, parley: milliseconds(turn[0])},
	}, nil
}

func (b *bench) timeNewRooms(n int, figure func(timing) float64) gauge {
	return func(s *server) (float64, error) {
		rooms, err := s.newRooms(n)
		if err != nil {
			return 0, err
		}
		t, err := b.timeRooms(rooms)
		if err != nil {
			return 0, err
		}
		return figure(t), nil
	}
}
