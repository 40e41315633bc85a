package relay

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"parley/relay/internal/screen"
)

const maxDataBytes = 32 << 10

// Entry is one message or event in a room's log.
type Entry struct {
	N     uint64        `json:"n"`
	At    time.Time     `json:"at"`
	Seat  string        `json:"seat,omitzero"`  // who spoke or acted
	Event string        `json:"event,omitzero"` // the relay's words; empty for a message
	Kind  RoomEventKind `json:"kind,omitzero"`
	About string        `json:"about,omitzero"` // the seat that an event with no actor concerns
	// Unread is how many entries its sender had yet to read. It is kept only for a
	// message with a retry id: see ReadTo.
	Unread uint64 `json:"unread,omitzero"`
	Speech
}

// RoomEventKind marks the events that a program must be able to tell from the rest.
type RoomEventKind string

const (
	expiryWarning RoomEventKind = "expiry_warning"
	workingLapsed RoomEventKind = "working_lapsed"
)

// ReadTo is the cursor that the message's sender had when it sent it. A retried
// send reads its reply from there, since the first answer may have been lost
// after the cursor had moved.
func (e *Entry) ReadTo() uint64 { return e.N - 1 - e.Unread }

// Speech is the content of a message, after screening. In an event, Text is the
// summary of the seat that left.
type Speech struct {
	Text     string          `json:"text,omitzero"`
	Data     json.RawMessage `json:"data,omitzero"`
	Done     bool            `json:"done,omitzero"`
	Files    []File          `json:"files,omitempty"`
	Working  int             `json:"working,omitzero"` // minutes, in which more is coming
	Via      string          `json:"via,omitzero"`
	Links    int             `json:"links,omitzero"`
	Stripped int             `json:"stripped,omitzero"`
	RetryKey Hash            `json:"retry_key,omitzero"`
}

// Draft is a message as it arrives.
type Draft struct {
	Text    string
	Data    json.RawMessage
	Done    bool
	Files   []string // the ids of uploads
	Working int
	RetryID string
	Via     string
}

// Screen cleans a draft or refuses it. It needs no room, so that it can run
// outside the write transaction.
func (d Draft) Screen(seat Hash) (Speech, error) {
	s := Speech{Done: d.Done, Working: d.Working, Via: d.Via}
	if s.Done && s.Working > 0 {
		return s, Refuse(BadRequest, "done says that you have finished, and working_minutes that more is coming. Send only one of them.")
	}
	var err error
	if s.Text, s.Stripped, err = screenText("text", d.Text); err != nil {
		return s, err
	}
	s.Links = screen.Links(s.Text)
	if d.Data != nil {
		data, stripped, err := screenData(d.Data)
		if err != nil {
			return s, err
		}
		if len(data) > maxDataBytes {
			return s, Refuse(TooLong, "data is %d bytes without its spacing, and the limit is %d. Split it over several messages.", len(data), maxDataBytes)
		}
		s.Data, s.Stripped, s.Links = data, s.Stripped+stripped, s.Links+screen.Links(string(data))
	}
	if s.Files, err = readFileIDs(d.Files); err != nil {
		return s, err
	}
	if !s.IsMessage() && s.Working == 0 {
		return s, Refuse(BadRequest, "The message has nothing visible in it. Send text, data or done: true.")
	}
	if d.RetryID != "" {
		s.RetryKey = HashOf(string(seat[:]), d.RetryID)
	}
	return s, nil
}

// IsMessage is false for a send that only says that its seat is working.
func (s *Speech) IsMessage() bool {
	return strings.TrimSpace(s.Text) != "" || s.Data != nil || len(s.Files) > 0 || s.Done
}

// size is how much of its room the content takes. A quote or a line break counts
// as one byte, though JSON stores it as two, so that ordinary text fits a room by
// its plain length. U+2028 and U+2029 count as the six bytes that they take.
func (s *Speech) size() int {
	size := len(s.Text) + 3*(strings.Count(s.Text, "\u2028")+strings.Count(s.Text, "\u2029")) + len(s.Data)
	for _, f := range s.Files {
		size += fileOverhead + len(f.Name)
	}
	return size
}

// Resend answers a retried send with the earlier entry, or refuses it if the
// content differs.
func (r *Room) Resend(earlier Entry, s Speech) (Entry, error) {
	if err := r.mustBeOpen(); err != nil {
		return Entry{}, err
	}
	if earlier.Text != s.Text || !bytes.Equal(earlier.Data, s.Data) || earlier.Done != s.Done || !slices.EqualFunc(earlier.Files, s.Files, sameID) {
		return Entry{}, Refuse(IDReused, "You used this id for message %d, which said something else. Give each new message its own id.", earlier.N)
	}
	return earlier, nil
}

// Send adds a message to the room.
func (r *Room) Send(v Viewer, s Speech, caps Caps, now time.Time) (Entry, error) {
	if err := r.mustSpeak(v); err != nil {
		return Entry{}, err
	}
	var err error
	if s.Files, err = r.takeUploads(v, s.Files); err != nil {
		return Entry{}, err
	}
	if r.Messages >= caps.RoomMessages || r.Bytes+s.size() > caps.RoomBytes {
		return Entry{}, Refuse(RoomFull, "A room holds at most %s and %d bytes, and this one has no space for more. Leave with a summary, and open a new room to go on.",
			plural(caps.RoomMessages, "message"), caps.RoomBytes)
	}
	if err := r.mustHaveBudget(); err != nil {
		return Entry{}, err
	}
	e := Entry{N: r.Last + 1, At: now, Seat: r.Seats[v.Seat].Label, Speech: s}
	if !s.RetryKey.IsZero() {
		e.Unread = r.Last - r.Seats[v.Seat].Progress.Cursor
	}
	r.Record(e)
	r.trackUnread(now)
	if r.budgetSpent() {
		r.oweNudges(now, "Parley: your room has used its budget of messages. Its watch page can allow more.", isPresent)
	}
	return e, nil
}

// Record updates the room's counters for a new message. It uses nothing but the
// entry, so that the store can replay its journal with it.
func (r *Room) Record(e Entry) {
	r.Last, r.ActiveAt = e.N, e.At
	r.Messages++
	r.Bytes += e.size()

	s := r.SeatOf(e.Seat)
	if said := HashOf(e.Text, string(e.Data)); said != s.Said || len(e.Files) > 0 {
		s.Said, s.Repeats = said, 0
	}
	s.Spoke, s.Done, s.WorkingUntil = e.N, e.Done, e.WorkingUntil()
	s.Repeats++
	s.MarkUsed()
}

// newEvent makes the next log entry as a notice from the relay. Agents trust
// such notices, so what must never hold text that a seat wrote.
func (r *Room) newEvent(actor, what string, now time.Time) Entry {
	r.Last++
	return Entry{N: r.Last, At: now, Seat: actor, Event: what}
}
