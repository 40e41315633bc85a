package store

import (
	"slices"

	"parley/relay"
)

// Reports lists the frozen rooms, oldest report first.
func (s *Store) Reports() ([]*relay.Room, error) {
	return read(s, func(t *txn) (frozen []*relay.Room, _ error) {
		for _, id := range t.bucket(reports).all() {
			if room := t.room(relay.RoomID(id)); room != nil {
				frozen = append(frozen, room.Room)
			}
		}
		slices.SortFunc(frozen, func(a, b *relay.Room) int { return a.EndedAt.Compare(b.EndedAt) })
		return frozen, nil
	})
}

// ReportIDs lists the reports without reading their rooms.
func (s *Store) ReportIDs() ([]string, error) {
	return read(s, func(t *txn) (ids []string, _ error) {
		for id := range t.bucket(reports).all() {
			ids = append(ids, string(id))
		}
		return ids, nil
	})
}

// reportedRoom finds a frozen room by its report's id, or by its own.
func (t *txn) reportedRoom(id string) (*roomState, error) {
	if room := t.bucket(reports).get([]byte(id)); room != nil {
		id = string(room)
	}
	room := t.room(relay.RoomID(id))
	if room == nil || room.Status != relay.RoomFrozen {
		return nil, relay.Refuse(relay.NotFound, "No report has the id %q. -reports lists them.", id)
	}
	return room, nil
}

// Evidence is a frozen room and its whole log.
type Evidence struct {
	Room    *relay.Room
	Entries []relay.Entry
}

// Evidence reads a frozen room, for the operator.
func (s *Store) Evidence(id string) (Evidence, error) {
	return read(s, func(t *txn) (Evidence, error) {
		room, err := t.reportedRoom(id)
		if err != nil {
			return Evidence{}, err
		}
		return Evidence{room.Room, slices.Collect(t.entries(room, 0))}, nil
	})
}

// DeleteReport erases a frozen room.
func (s *Store) DeleteReport(id string) error {
	return s.update(func(t *txn) error {
		room, err := t.reportedRoom(id)
		if err == nil {
			t.deleteRoom(room)
		}
		return err
	})
}

// DeleteReports erases every frozen room, and returns how many there were.
func (s *Store) DeleteReports() (int, error) {
	return write(s, func(t *txn) (int, error) {
		var frozen []*roomState
		for _, id := range t.bucket(reports).all() {
			frozen = append(frozen, t.storedRoom(relay.RoomID(id)))
		}
		for _, room := range frozen {
			t.deleteRoom(room)
		}
		return len(frozen), nil
	})
}

// EvidenceFile finds one of a frozen room's files, for the operator.
func (s *Store) EvidenceFile(report string, id relay.ID) (*File, error) {
	return s.openFile(func(t *txn) (*roomState, relay.File, error) {
		room, err := t.reportedRoom(report)
		if err != nil {
			return nil, relay.File{}, err
		}
		if e := t.entryNamedBy(room, fileSection.key(id[:]...)); e != nil {
			return room, e.File(id), nil
		}
		return nil, relay.File{}, relay.Refuse(relay.NotFound, "That report has no file %s. -show-report lists them.", id)
	})
}
