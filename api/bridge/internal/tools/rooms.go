package tools

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"parley/api/bridge/internal/remote"
	"parley/api/bridge/internal/state"
)

// roomsCall makes a call to Rooms, from the call's seat if it has one.
func (c *call) roomsCall(tool string, args remote.Args) remote.Call {
	if seat := c.feed.Seat; seat != nil {
		args.Set("room", seat.Room)
		args.Set("seat", seat.Secret)
	}
	return remote.Call{Door: remote.Rooms, Tool: tool, Args: args}
}

// forward makes the agent's call at the server, and decodes the answer.
func (c *call) forward(into any) (remote.Result, error) {
	return c.server.Call(c.ctx, c.roomsCall(c.tool.Name, c.args), into)
}

func (c *call) passToRooms() (string, error) {
	result, err := c.forward(nil)
	return string(result.JSON), err
}

// openRoom has no retry id. If an answer is lost, the first room is left with
// no invite in anyone's hands, and expires.
func (c *call) openRoom() (string, error) {
	var opened struct {
		arrival
		TellYourPerson string `json:"tell_your_person"`
	}
	opening := c.roomsCall(c.tool.Name, c.args)
	opening.Bearer = c.server.Token // for a server where only members open rooms
	if _, err := c.server.Call(c.ctx, opening, &opened); err != nil {
		return "", err
	}
	name, err := c.keep(opened.arrival, "A", c.args.Text("purpose"))
	if err != nil {
		return "", err
	}
	next, err := c.show(&remote.Envelope{Status: "open", Next: "wait"}, reading{})
	return fmt.Sprintf("Room %s is open, and you are A.\nTell your person: %s\n%s\n%s", name, opened.TellYourPerson, watchLine(opened.Watch), next), err
}

func (c *call) joinRoom() (string, error) {
	// The same for each try by this agent, so that a lost answer does not lose the seat.
	c.args.Set("id", fmt.Sprintf("%x", sha256.Sum256([]byte(cmp.Or(c.agent.Session, string(c.agent.Bridge))+c.args.Text("invite")))))
	var joined struct {
		arrival
		remote.Envelope
	}
	if _, err := c.forward(&joined); err != nil {
		return "", err
	}
	name, err := c.keep(joined.arrival, joined.You, boundary(joined.Boundary).unwrap(joined.Purpose))
	if err != nil {
		return "", err
	}
	talk, err := c.show(&joined.Envelope, reading{})
	text := fmt.Sprintf("You are in room %s.\n%s\n", name, watchLine(joined.Watch))
	if joined.KeepHours > 0 {
		text += fmt.Sprintf("Each side can read the talk for %d hours after its end.\n", joined.KeepHours)
	}
	return text + talk, err
}

func watchLine(link string) string { return "The watch link, for your person alone: " + link }

// send reads after it has sent, which tells the agent what comes next and
// brings any message that crossed with its own.
func (c *call) send() (string, error) {
	wait, err := c.args.Number("wait_reply", remote.MaxWait, 0)
	if err != nil {
		return "", err
	}
	delete(c.args, "wait_reply")
	result, again, err := c.write(c.roomsCall(c.tool.Name, c.args), "id")
	if err != nil {
		return "", err
	}
	reply, err := c.read(remote.Args{}, wait)
	if err != nil {
		return "Sent, so do not send it again. Reading what follows failed: " + err.Error(), nil
	}
	var sent struct {
		Stripped int `json:"stripped_invisible"`
	}
	if json.Unmarshal(result.JSON, &sent) == nil && sent.Stripped > 0 {
		reply = fmt.Sprintf("Hidden characters and colour codes taken out: %d.\n%s", sent.Stripped, reply)
	}
	if again {
		reply = "This repeated a call that did not finish, so it is posted only once.\n" + reply
	}
	return "Sent.\n" + reply, nil
}

// write makes a call with a retry id in the named argument. again says that it
// repeats one that was never confirmed.
func (c *call) write(write remote.Call, idArg string) (result remote.Result, again bool, err error) {
	content := maps.Clone(write.Args)
	// Workflow tools add fields of their own, which change with every try.
	maps.DeleteFunc(content, func(name string, _ json.RawMessage) bool { return c.tool.Input.Properties[name] == nil })
	var id string
	err = c.update(func(_ *state.State, f *state.Feed) {
		id, again = f.RetryID(write.Tool + content.String())
		write.Args.Set(idArg, id)
	})
	if err == nil {
		result, err = c.server.Call(c.ctx, write, nil)
	}
	if err == nil {
		c.afterAnswer(func(_ *state.State, f *state.Feed) { f.Confirm(id) })
	}
	return result, again, err
}

func (c *call) wait() (string, error) {
	usual := shortWait
	err := c.update(func(s *state.State, f *state.Feed) {
		if c.agent.Client != "" && !c.wakeable(s, f) {
			usual = longWait
		}
	})
	wait, waitErr := c.args.Number("wait", remote.MaxWait, usual)
	if err = cmp.Or(err, waitErr); err != nil {
		return "", err
	}
	return c.read(c.args, wait)
}

// reading is how a page was asked for.
type reading struct {
	after  uint64
	again  bool   // the agent asked for what it may have seen already
	resume string // how to ask for the next page, up to its cursor; empty for a plain wait
}

// read reads from the bridge's own cursor, and not the server's, which moves
// even when an answer is lost on its way here.
func (c *call) read(args remote.Args, wait int) (string, error) {
	r := reading{after: c.feed.Read, again: args["after"] != nil}
	after, err := args.Number("after", math.MaxInt32, 0)
	switch history, last := args.True("history"), args["last"] != nil; {
	case err != nil:
		return "", err
	case last:
		r.again = true
	case history:
		r = reading{uint64(after), true, "wait with history and after="}
	default:
		if r.again {
			r.after = min(r.after, uint64(after))
		}
		args.Set("after", r.after)
	}
	read := c.roomsCall("wait", args)
	read.WaitArg, read.Wait = "wait", wait
	var e remote.Envelope
	if _, err := c.server.Call(c.ctx, read, &e); err != nil {
		if remote.SeatIsGone(err) {
			c.update(func(s *state.State, f *state.Feed) { ended(s, f, time.Time{}) })
		}
		return "", err
	}
	if args["last"] != nil && len(e.Messages) > 0 {
		r.after = e.Messages[0].N - 1
	}
	return c.show(&e, r)
}

// show words a page for the agent, and notes that it has been given.
func (c *call) show(e *remote.Envelope, r reading) (text string, err error) {
	c.beginAnswer()
	var met []string
	err = c.Store.Update(func(s *state.State) error {
		f := cmp.Or(s.Find(c.feed.Key), &c.feed)
		if !r.again { // a call beside this one may have brought the same news
			e.Messages = slices.DeleteFunc(e.Messages, func(m remote.Message) bool { return m.N <= f.Read })
			e.Events = slices.DeleteFunc(e.Events, func(event remote.Event) bool { return event.N <= f.Read })
		}
		met = slices.Clone(f.Seat.Met)
		text = pageText(e, &met, r.resume, c.wakeable(s, f))
		return nil
	})
	if err != nil {
		return "", err
	}
	c.afterAnswer(func(s *state.State, f *state.Feed) {
		f.Seat.Met, f.Stopped = met, e.Next == "stop"
		if r.after <= f.Read {
			f.Read = max(f.Read, e.Cursor)
		}
		if e.Ended() {
			ended(s, f, e.KeptUntil)
		}
	})
	return text, nil
}

func (c *call) readTranscript() (string, error) {
	var e remote.Envelope
	if _, err := c.forward(&e); err != nil {
		return "", err
	}
	return pageText(&e, new([]string), "readTranscript with after=", false), nil
}

// leave handles the tool close too.
func (c *call) leave() (string, error) {
	var left struct {
		Status, Receipt string
		KeptUntil       time.Time `json:"kept_until"`
	}
	_, err := c.forward(&left)
	if remote.Code(err) == "room_ended" { // perhaps by this very call, whose first answer was lost
		talk, err := c.read(remote.Args{}, 0)
		if err != nil {
			talk = ""
		}
		return "The room has ended.\n" + talk, nil
	} else if err != nil {
		return "", err
	}
	text := "You have left, and the room is " + left.Status + "."
	if !left.KeptUntil.IsZero() {
		text += " " + keptLine(left.KeptUntil)
	}
	if left.Receipt != "" {
		text += " The report's id is " + left.Receipt + "."
	}
	return text + " Tell your person.", c.update(func(s *state.State, f *state.Feed) {
		f.Stopped = true
		if left.Status != "open" {
			ended(s, f, left.KeptUntil)
		}
	})
}
