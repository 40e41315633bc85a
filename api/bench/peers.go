package main

import (
	"fmt"
	"slices"
)

// A system is something to measure. Every run starts it afresh.
type system struct {
	name  string
	start func() (*server, error)
}

// A gauge takes one figure from a fresh server.
type gauge func(*server) (float64, error)

// parleyBy is Parley with one kind of room.
func (b *bench) parleyBy(open func(*parley) (room, error)) system {
	return system{"Parley", func() (*server, error) {
		p, err := b.startParley()
		if err != nil {
			return nil, err
		}
		p.newRoom = func() (room, error) { return open(p) }
		return p.server, nil
	}}
}

// measure returns each system's median, with only one of them running at a time.
func (b *bench) measure(systems []system, show unit, read gauge) ([]float64, error) {
	return mediansOf(b, show, systems, func(sys system) (float64, error) {
		s, err := sys.start()
		if err != nil {
			return 0, err
		}
		defer s.stop()
		figure, err := read(s)
		if err != nil {
			return 0, fmt.Errorf("%s: %w", sys.name, err)
		}
		return figure, nil
	})
}

// againstPeers gives a row for each peer, found or not.
func (b *bench) againstPeers(what string, show unit, read gauge, ntfyTarget, natsTarget target) ([]row, error) {
	systems := []system{b.parleyBy(func(p *parley) (room, error) { return p.openRoom() })}
	if b.programs.ntfy != "" {
		systems = append(systems, system{"ntfy", b.startNtfy})
	}
	if b.programs.nats != "" {
		systems = append(systems, system{"NATS", b.startNATS})
	}
	figures, err := b.measure(systems, show, read)
	if err != nil {
		return nil, err
	}
	against := func(peer string, want target) row {
		i := slices.IndexFunc(systems, func(s system) bool { return s.name == peer })
		if i < 0 {
			return row{what: what, parley: show(figures[0]), against: peer + ": not found", target: want.words, result: "not measured"}
		}
		return compare(what, show, figures[0], peer, figures[i], want)
	}
	return []row{against("ntfy", ntfyTarget), against("NATS", natsTarget)}, nil
}
