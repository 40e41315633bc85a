package wake

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"time"

	"parley/api/bridge/internal/state"
)

// promptVariable has the sentence that wakes the agent. The command's hooks see
// it too, and so know that they need not wait.
const promptVariable = "PARLEY_PROMPT"

// stopGrace is how long a command has to exit after it has been interrupted.
const stopGrace = 5 * time.Second

// OnMessage runs a shell command, one at a time, whenever there is news for an
// agent of the folder that is not running. It returns when ctx ends.
func (w *Waker) OnMessage(ctx context.Context, folder, command string) error {
	err := w.Store.Update(func(s *state.State) error {
		if w.Store.Running(s.Commands[folder]) {
			return fmt.Errorf("another -on-message is running for %s in %s", w.Server.URL, folder)
		}
		s.Commands[folder] = w.Store.Self
		if w.Server.Token != "" {
			s.Inbox(w.Server.Token) // adds it, so that it is watched
		}
		return nil
	})
	if err != nil {
		return err
	}
	defer w.Store.Update(func(s *state.State) error { delete(s.Commands, folder); return nil })
	fmt.Fprintf(w.Log, "Parley: waiting for news from %s for the agent in %s.\n", w.Server.URL, folder)

	// A coding agent that is still running would be started twice. Any other
	// client may keep its bridge open all the time.
	idle := func(f *state.Feed) bool {
		busy := w.Store.Running(f.Listener) || (f.Agent.Client != "" && w.Store.Running(f.Agent.Bridge))
		return !busy && (f.Seat == nil || f.Folder == folder)
	}
	for logFailures := w.failureLog(); ; {
		claimed, err := w.watch(ctx, idle, logFailures)
		if claimed == nil {
			return err
		} else if claimed.over {
			fmt.Fprintln(w.Log, claimed.notice())
		} else if err := w.run(ctx, folder, command, claimed); err != nil && ctx.Err() == nil {
			fmt.Fprintf(w.Log, "Parley: the command failed for %s, whose news is still there to read: %v\n", claimed.place(), err)
		}
	}
}

// failureLog says when looking for news starts to fail, and not each time that it does.
func (w *Waker) failureLog() func(map[string]*sighting) bool {
	failing := false
	return func(latest map[string]*sighting) bool {
		var err error
		for _, seen := range latest {
			if seen != nil {
				err = cmp.Or(err, seen.err)
			}
		}
		if err != nil && !failing {
			fmt.Fprintf(w.Log, "Parley: cannot look for news, and will keep trying: %v\n", err)
		}
		failing = err != nil
		return true
	}
}

func (w *Waker) run(ctx context.Context, folder, command string, k *wake) error {
	shell := []string{"/bin/sh", "-c"}
	if runtime.GOOS == "windows" {
		shell = []string{"powershell", "-NoProfile", "-Command"}
	}
	session := ""
	if k.feed.Folder == folder { // clients keep their sessions by folder
		session = k.feed.Agent.Session
	}
	cmd := exec.CommandContext(ctx, shell[0], append(shell[1:], command)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = folder, w.Out, w.Log
	cmd.Env = append(os.Environ(), promptVariable+"="+k.sentence(""), "PARLEY_ROOM="+k.room, "PARLEY_SESSION="+session)
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, stopGrace
	return cmd.Run()
}
