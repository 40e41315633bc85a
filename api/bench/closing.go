package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	fileBytes       = 500e6
	closesPerSecond = 20
	messagesPerRoom = 20
)

// closing times busy rooms while others close and are erased from a large file.
func (b *bench) closing() ([]row, error) {
	// Erasure may trail a close by 5 s, so by default a run is longer than that.
	length := 3 * b.length
	closesPerRun := int(length.Seconds() * closesPerSecond)

	p, err := b.startParley()
	if err != nil {
		return nil, err
	}
	defer p.stop()
	doomed, size, err := p.fillFile(fileBytes/int64(b.shrink), b.runs*closesPerRun)
	if err != nil {
		return nil, err
	}
	rooms, err := p.newRooms(busyRooms)
	if err != nil {
		return nil, err
	}
	pairs, err := b.warmUp(rooms)
	if err != nil {
		return nil, err
	}
	turn, err := b.medians(milliseconds, func() ([]float64, error) {
		t, err := talkWhileClosing(pairs, doomed[:closesPerRun], length)
		if err != nil {
			return nil, err
		}
		doomed = doomed[closesPerRun:]
		return []float64{quantile(t.turns, 0.99), quantile(t.turns, 1)}, nil
	})
	if err != nil {
		return nil, err
	}

	const limit = 0.050
	what := fmt.Sprintf("p99 turn, %d rooms, while %d more close each second in a %s file", busyRooms, closesPerSecond, megabytes(float64(size)))
	return []row{
		{what: what, parley: milliseconds(turn[0]), target: "under " + milliseconds(limit), result: verdict(turn[0] < limit)},
		// A pause delays only one turn in each room, so a rare one hides from the p99.
		{what: fmt.Sprintf("Slowest turn in %v of the same", length), parley: milliseconds(turn[1])},
	}, nil
}

// fillFile grows the file to the size wanted, and returns ordinary rooms, no
// fewer than asked, from all through it. Between them lie rooms of very long
// messages, which add the bulk in seconds rather than minutes.
func (p *parley) fillFile(wanted int64, atLeast int) (ordinary []parleyRoom, size int64, err error) {
	log.Printf("  filling %s", megabytes(float64(wanted)))
	long := prose + strings.Repeat(prose[len(blank):], 75)
	for size < wanted || len(ordinary) < atLeast {
		texts := []string{prose, long}
		if size >= wanted {
			texts[1] = prose
		}
		batch, err := collect(builders, func(i int) (parleyRoom, error) { return p.fillRoom(messagesPerRoom, texts[i%2]) })
		if err != nil {
			return nil, 0, err
		}
		for i := 0; i < len(batch); i += 2 {
			ordinary = append(ordinary, batch[i])
		}
		if size, err = p.fileSize(); err != nil {
			return nil, 0, err
		}
	}
	rand.Shuffle(len(ordinary), func(i, j int) { ordinary[i], ordinary[j] = ordinary[j], ordinary[i] })
	return ordinary, size, nil
}

// talkWhileClosing starts each close on time, however slow the one before.
func talkWhileClosing(pairs []*pair, doomed []parleyRoom, length time.Duration) (t timing, err error) {
	var group errgroup.Group
	for i, r := range doomed {
		group.Go(func() error {
			time.Sleep(time.Duration(i) * time.Second / closesPerSecond)
			return r.close()
		})
	}
	group.Go(func() (err error) {
		t, err = talk(pairs, length)
		return err
	})
	err = group.Wait()
	return t, err
}
