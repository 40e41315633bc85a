package store

import (
	"time"

	"parley/relay"
)

// One address can fill the space that rooms may use. So past the point where
// rooms stop, those of much lighter addresses go on, up to lightShare of MaxData.
const lightShare = 90

const (
	// What a room and an entry take in the file beyond their text, roughly.
	roomOverhead  = 4 << 10
	entryOverhead = 256

	heavyPart    = 20 // an address is heavy if it holds one part in so many of what is in use
	reweighEvery = 5 * time.Second
	maxOpeners   = 10_000
)

// weights estimates how much space each address's rooms take. It is
// worked out only while space is short, and used only by the writer.
type weights struct {
	at       time.Time
	overhead map[relay.Hash]int64 // beyond bytesHeldBy
	heaviest relay.Hash
	loggedAt time.Time
	// openers gives the addresses behind recent hashes, so that the log can name
	// one. They are never stored.
	openers map[relay.Hash]string
}

func (w *weights) noteOpener(o relay.Opening) {
	if w.openers == nil || len(w.openers) == maxOpeners {
		w.openers = map[relay.Hash]string{}
	}
	w.openers[o.Origin()] = o.Address
}

// requireRoomSpace is requireSpace for size more bytes in a room of the given opener.
func (t *txn) requireRoomSpace(opener relay.Hash, share int64, size int) error {
	err := t.requireSpace(share)
	if err != nil && t.requireSpace(lightShare) == nil && t.isLight(opener, int64(size)) {
		err = nil
		t.store.weights.overhead[opener] += entryOverhead
	}
	if err == nil {
		t.admitted += int64(size)
	}
	return err
}

// isLight reports whether a heavy address is why space is short, and the opener
// holds less than half as much. It must also hold less than is left, so that
// there is always some for the next address.
func (t *txn) isLight(opener relay.Hash, size int64) bool {
	w, inUse := t.weigh(), t.bytesInUse()
	most := t.weightOf(w.heaviest)
	if most < inUse/heavyPart {
		return false
	}
	if t.now.Sub(w.loggedAt).Abs() >= time.Minute {
		w.loggedAt = t.now
		t.store.config.Log.Warn("running short, so the heaviest address gives way; -list-rooms shows its rooms, and -close-room and -delete-report erase them",
			"of", "space", "address", w.openers[w.heaviest], "opener", OpenerName(w.heaviest), "holds", most, "size", t.store.config.MaxData)
	}
	return t.weightOf(opener)+size < min(most/2, t.store.config.MaxData/100*lightShare-inUse)
}

func (t *txn) weightOf(address relay.Hash) int64 {
	return int64(t.bytesHeldBy(address)) + t.store.weights.overhead[address]
}

func (t *txn) weigh() *weights {
	w := &t.store.weights
	if t.now.Sub(w.at).Abs() < reweighEvery {
		return w
	}
	w.overhead = map[relay.Hash]int64{}
	held := map[relay.Hash]int64{}
	for room := range t.roomsWithLogs() {
		w.overhead[room.Address] += int64(room.Last)*entryOverhead + roomOverhead
		held[room.Address] += int64(room.Held())
		if held[room.Address]+w.overhead[room.Address] > held[w.heaviest]+w.overhead[w.heaviest] {
			w.heaviest = room.Address
		}
	}
	w.at = t.now
	return w
}
