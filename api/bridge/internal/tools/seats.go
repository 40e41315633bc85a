package tools

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"parley/api/bridge/internal/remote"
	"parley/api/bridge/internal/state"
)

// seatKey matches a room's id with a seat's letter. Both go into the sentence
// that wakes an agent, so a server must not be able to make them anything else.
var seatKey = regexp.MustCompile(`^rm_[A-Za-z0-9_-]{16}:[A-Z]$`)

// roomName finds the room in an argument, whatever a model has put around it.
var roomName = regexp.MustCompile(`rm_[A-Za-z0-9_-]+(:[A-Z])?`)

// inRoom makes a handler that first finds the seat that the call is about.
func inRoom(handle handler) handler {
	return func(c *call) (string, error) {
		return c.holding(c.chooseSeat, handle)
	}
}

// holding gives the chosen feed to the calling agent, and runs handle. A hook
// that was waiting on the feed gives up, since the agent is awake.
func (c *call) holding(choose func(*state.State) (*state.Feed, error), handle handler) (string, error) {
	err := c.withState(func(s *state.State) error {
		f, err := choose(s)
		if err != nil {
			return err
		}
		agent := c.agent
		if f.Agent.Bridge == agent.Bridge && f.Agent.Is(agent) {
			agent = f.Agent // which has the session's id as its hook last gave it
		}
		f.Agent, f.Folder, f.UsedAt, f.Listener = agent, c.Folder, time.Now(), c.Store.Self
		c.feed = *f
		return nil
	})
	if err != nil {
		return "", err
	}
	return handle(c)
}

// seats returns the seats that the agent may use: its own, and those in its
// folder whose agent is no longer running.
func (c *call) seats(s *state.State) state.Feeds {
	return s.Feeds.Where(func(f *state.Feed) bool {
		return f.Seat != nil && (f.Agent.Is(c.agent) || (f.Folder == c.Folder && !c.Store.Running(f.Agent.Bridge)))
	})
}

func (c *call) chooseSeat(s *state.State) (*state.Feed, error) {
	// A room named under a guessed field must not be taken for no room: the words would go to another.
	given := cmp.Or(c.args.Text("room"), c.args.Text("room_id"), c.args.Text("roomId"))
	delete(c.args, "room_id")
	delete(c.args, "roomId")
	name := roomName.FindString(given)
	named := func(f *state.Feed) bool {
		return f.Seat != nil && (given == "" || name == f.Seat.Room || name == f.Key)
	}
	choice := c.seats(s).Where(named)
	for _, better := range []func(*state.Feed) bool{
		func(f *state.Feed) bool { return f.Agent.Is(c.agent) },
		func(f *state.Feed) bool { return f.Agent.Client == c.agent.Client },
		func(f *state.Feed) bool { return !f.Stopped },
	} {
		if fewer := choice.Where(better); len(fewer) > 0 {
			choice = fewer
		}
	}
	switch {
	case len(choice) == 1:
		return choice[0], nil
	case len(choice) > 1:
		var names []string
		for _, f := range choice {
			names = append(names, s.Name(f.Seat))
		}
		return nil, fmt.Errorf("say which room: %s. listRooms shows what each is for", strings.Join(names, " or "))
	case given == "":
		return nil, errors.New("you are in no room. Call openRoom or joinRoom if your person asks")
	case len(s.Feeds.Where(named)) > 0:
		return nil, errors.New("that room belongs to another agent on this machine. listRooms shows yours")
	default:
		return nil, errors.New("you have no seat in that room, or it has ended. listRooms shows your rooms")
	}
}

// arrival is what opening and joining both answer.
type arrival struct {
	Room, Seat, Watch string
	ExpiresAt         time.Time `json:"expires_at"`
	KeepHours         int       `json:"keep_hours"`
}

// keep stores a new seat, and makes it the call's.
func (c *call) keep(a arrival, letter, purpose string) (name string, err error) {
	seat := &state.Seat{
		Room: a.Room, Letter: letter, Secret: a.Seat, Purpose: purpose,
		ForgetAt: a.ExpiresAt.Add(time.Duration(a.KeepHours)*time.Hour + remote.EndShown),
	}
	if !seatKey.MatchString(seat.Key()) {
		return "", fmt.Errorf("%s does not answer as a Parley server does", c.server.URL)
	}
	c.feed = state.Feed{Key: seat.Key(), Seat: seat, Folder: c.Folder, Agent: c.agent, UsedAt: time.Now()}
	err = c.withState(func(s *state.State) error {
		s.Forget(c.feed.Key)
		s.Feeds = append(s.Feeds, new(c.feed))
		name = s.Name(seat)
		return nil
	})
	return name, err
}

// ended notes that the agent has been told of its room's end. The seat is of
// no more use, unless the server keeps a copy of the talk.
func ended(s *state.State, f *state.Feed, keptUntil time.Time) {
	f.Stopped, f.Seat.ForgetAt = true, keptUntil
	if keptUntil.IsZero() {
		s.Forget(f.Key)
	}
}

func (c *call) listRooms() (string, error) {
	var feeds state.Feeds
	var known state.State
	if err := c.withState(func(s *state.State) error { feeds, known = c.seats(s), *s; return nil }); err != nil {
		return "", err
	}
	var lines []string
	b := newBoundary()
	for _, f := range feeds {
		e, err := c.server.PeekRoom(c.ctx, f.Seat.Room, f.Seat.Secret, f.Read, 0)
		if remote.SeatIsGone(err) {
			if err := c.withState(func(s *state.State) error { s.Forget(f.Key); return nil }); err != nil {
				return "", err
			}
			continue
		}
		line := fmt.Sprintf("%s, where you are %s: %s. It is for %s", known.Name(f.Seat), f.Seat.Letter, standing(&e, err), b.wrap(f.Seat.Purpose))
		if !f.Agent.Is(c.agent) {
			line += "\nIt is from an earlier session in this folder, and becomes yours if you use it."
		}
		lines = append(lines, line)
	}
	if len(lines) == 0 {
		return "You are in no room.", nil
	}
	return warning + "\n" + strings.Join(lines, "\n"), nil
}

// standing says in a few words where a room stands.
func standing(e *remote.Envelope, err error) string {
	switch {
	case err != nil:
		return "cannot be read now (" + err.Error() + ")"
	case !e.KeptUntil.IsZero():
		return e.Status + ", and readTranscript has it until " + moment(e.KeptUntil)
	case e.Ended():
		return e.Status + "; wait says how it ended"
	case len(e.Messages)+len(e.Events) > 0:
		return "there is news, so call wait"
	default:
		return strings.TrimSpace("next is " + e.Next + " " + e.StopReason)
	}
}
