package main

import (
	"fmt"
	"log"
	"time"
)

const (
	manyRooms = 50_000
	fewRooms  = 5000

	// growthAllowed is how much more a turn may cost with ten times as much stored.
	growthAllowed = 1.3
)

// A stocked Parley holds rooms of two seats and one message.
type stocked struct {
	*parley
	rooms []parleyRoom
}

func (b *bench) stock(n int) (*stocked, error) {
	p, err := b.startParley()
	if err != nil {
		return nil, err
	}
	log.Printf("  storing %d rooms", n)
	rooms, err := collect(n, func(int) (parleyRoom, error) { return p.fillRoom(1, prose) })
	if err != nil {
		p.stop()
		return nil, err
	}
	return &stocked{p, rooms}, nil
}

// stored compares a full server with one that holds a tenth as much. Each is
// idle while the other is timed.
func (b *bench) stored() ([]row, error) {
	var servers []*stocked
	for _, n := range []int{manyRooms, fewRooms} {
		s, err := b.stock(n / b.shrink)
		if err != nil {
			return nil, err
		}
		defer s.stop()
		servers = append(servers, s)
	}
	time.Sleep(2 * time.Second) // the first sweep after filling still has cursors to save
	sweep, err := b.medians(microseconds, func() ([]float64, error) {
		return collect(len(servers), func(i int) (float64, error) { return servers[i].meanSweep(b.length) })
	})
	if err != nil {
		return nil, err
	}
	alone, err := mediansOf(b, milliseconds, servers, func(s *stocked) (float64, error) { return b.medianStoredTurn(s, 1) })
	if err != nil {
		return nil, err
	}
	busy, err := mediansOf(b, milliseconds, servers, func(s *stocked) (float64, error) { return b.medianStoredTurn(s, busyRooms) })
	if err != nil {
		return nil, err
	}

	many := count(float64(len(servers[0].rooms))) + " stored"
	few := count(float64(len(servers[1].rooms))) + " stored"
	return []row{
		compare("Median turn, one room, "+many, milliseconds, alone[0], few, alone[1], ratioAtMost(growthAllowed)),
		compare(fmt.Sprintf("Median turn, %d rooms, %s", busyRooms, many), milliseconds, busy[0], few, busy[1], ratioAtMost(growthAllowed)),
		// A sweep that read every room would cost 10x; one of microseconds varies too much for 1.3x.
		compare("A sweep with nothing due, "+many, microseconds, sweep[0], few, sweep[1], ratioAtMost(2)),
	}, nil
}

// medianStoredTurn talks in n rooms from all through the file, which share
// fewer pages than neighbours would.
func (b *bench) medianStoredTurn(s *stocked, n int) (float64, error) {
	defer s.hangUp()
	rooms, err := collect(n, func(i int) (room, error) {
		r := s.rooms[(2*i+1)*len(s.rooms)/(2*n)]
		return r, r.catchUp()
	})
	if err != nil {
		return 0, err
	}
	t, err := b.timeRooms(rooms)
	if err != nil {
		return 0, err
	}
	return t.medianTurn(), nil
}
