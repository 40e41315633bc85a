package main

import (
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// busyRooms is how many rooms talk at once under load.
const busyRooms = 64

// A room is a Parley room or conversation, an ntfy topic or a NATS subject.
// Its sender and its listener each have a connection of their own.
type room interface {
	newSender() (sender, error)
	newListener() (listener, error)
}

type sender interface {
	send(text []byte) error
	awaitAck() error
}

type listener interface {
	awaitDelivery(text []byte) error
}

// A pair is the sender and the listener of one room.
type pair struct {
	sender
	listener
	text []byte
}

func connect(r room) (*pair, error) {
	l, err := r.newListener()
	if err != nil {
		return nil, err
	}
	return addSender(r, l)
}

func addSender(r room, l listener) (*pair, error) {
	s, err := r.newSender()
	return &pair{s, l, []byte(prose)}, err
}

// turn returns the seconds until a new text is both acknowledged and
// delivered. Whichever comes first waits in its socket, so one goroutine does.
func (p *pair) turn() (float64, error) {
	stamp(p.text)
	start := time.Now()
	if err := p.send(p.text); err != nil {
		return 0, fmt.Errorf("send: %w", err)
	}
	if err := p.awaitAck(); err != nil {
		return 0, fmt.Errorf("acknowledgement: %w", err)
	}
	if err := p.awaitDelivery(p.text); err != nil {
		return 0, fmt.Errorf("delivery: %w", err)
	}
	return time.Since(start).Seconds(), nil
}

// A timing is the outcome of a timed run.
type timing struct {
	turns []float64 // the seconds that each took
	rate  float64   // turns a second
}

func (t timing) turnsPerSecond() float64 { return t.rate }
func (t timing) medianTurn() float64     { return median(t.turns) }

// talk has every pair take one turn after another for length.
func talk(pairs []*pair, length time.Duration) (timing, error) {
	start := time.Now()
	turns := make([][]float64, len(pairs))
	var group errgroup.Group
	for i, p := range pairs {
		group.Go(func() error {
			for {
				took, err := p.turn()
				turns[i] = append(turns[i], took)
				if err != nil || time.Since(start) >= length {
					return err
				}
			}
		})
	}
	err := group.Wait()
	all := slices.Concat(turns...)
	// Each pair's last turn ends too late to count. Counting the time until the
	// slowest ends would understate a server that leaves a few waiting long.
	return timing{all, float64(len(all)-len(pairs)) / length.Seconds()}, err
}

// warmUp connects to the rooms and talks in them briefly, untimed.
func (b *bench) warmUp(rooms []room) ([]*pair, error) {
	pairs, err := collect(len(rooms), func(i int) (*pair, error) { return connect(rooms[i]) })
	if err != nil {
		return nil, err
	}
	_, err = talk(pairs, b.length/10)
	return pairs, err
}

func (b *bench) timeRooms(rooms []room) (timing, error) {
	pairs, err := b.warmUp(rooms)
	if err != nil {
		return timing{}, err
	}
	return talk(pairs, b.length)
}

func (s *server) newRooms(n int) ([]room, error) {
	return collect(n, func(int) (room, error) { return s.newRoom() })
}
