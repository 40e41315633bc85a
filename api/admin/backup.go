package admin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"parley/store"
)

// draftSuffix follows the name of a backup that is still being written.
const draftSuffix = ".partial-"

func (c Console) backup(from backend, path string) error {
	ctx, stop := untilSignal()
	defer stop()
	defer context.AfterFunc(ctx, func() { from.Close() })() // ends a wait for the server
	if err := writeBackup(ctx, path, from.backup); err != nil {
		return err
	}
	noteBackup(c.Store.Dir)
	fmt.Fprintf(c.Out, "Wrote %s: accounts, conversations and the receipt key, but no rooms or setup codes. Keep it private.\n", path)
	return nil
}

// untilSignal keeps a signal from killing the process, which would leave a draft
// behind, with text that no deletion reaches.
func untilSignal() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
}

// writeBackup has write fill a draft, reads that back, and only then renames it
// to path, so that a file at path always restores.
func writeBackup(ctx context.Context, path string, write func(io.Writer) error) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists, and a backup never overwrites; give a new name", path)
	}
	draft, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+draftSuffix+"*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(draft.Name())
	defer context.AfterFunc(ctx, func() { draft.Close() })() // makes write fail
	if err = errors.Join(write(draft), draft.Sync()); err == nil {
		err = store.VerifyBackup(io.NewSectionReader(draft, 0, math.MaxInt64))
	}
	err = errors.Join(err, draft.Close())
	if ctx.Err() != nil {
		return errors.New("the backup was interrupted, and left no file")
	} else if err != nil {
		return fmt.Errorf("the backup failed, and left no file: %w", err)
	}
	return errors.Join(os.Rename(draft.Name(), path), store.SyncFolder(filepath.Dir(path)))
}

func (c Console) restore(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := store.Restore(c.Store.Dir, file); err != nil {
		return err
	}
	fmt.Fprintf(c.Out, "Restored %s into %s.\n", path, c.Store.Dir)
	fmt.Fprintln(c.Err, "Warning: revocations and deletions since this backup are undone. Repeat any -revoke-token and -delete-account before you start the server, and tell people to check what they had revoked or deleted.")
	return nil
}
