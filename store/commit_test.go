package store

import (
	"errors"
	"fmt"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"parley/relay"
)

func TestQueuedWritesShareOneCommit(t *testing.T) {
	withStore(t, func(f *fixture) {
		a, b := f.pair()
		before := f.txid()
		f.together(func() { f.say(a, "one") }, func() { f.say(b, "two") }, func() { f.say(a, "three") })
		f.Equal(f.txid(), before+1)
		f.Equal(f.texts(a), []string{"one", "two", "three"})
	})
}

func TestOneStepsFaultSparesItsGroup(t *testing.T) {
	for name, c := range map[string]struct {
		fail func()
		want string
	}{
		"a fault":     {func() { must(errors.New("bad sector")) }, "bad sector"},
		"a panic":     {func() { panic("a bug") }, "a bug"},
		"a full disk": {func() { must(fmt.Errorf("write: %w", syscall.ENOSPC)) }, "disk is full"},
	} {
		t.Run(name, func(t *testing.T) {
			withStore(t, func(f *fixture) {
				a, b := f.pair()
				var err error
				f.together(func() { f.say(a, "one") }, func() {
					err = f.update(func(t *txn) error {
						t.deleteRoom(t.storedRoom(a.Room))
						c.fail()
						return nil
					})
				}, func() { f.say(b, "two") })
				f.True(strings.Contains(err.Error(), c.want))
				f.Equal(f.texts(a), []string{"one", "two"}) // once each, in a room that is still there
			})
		})
	}
}

func TestAFailedCommitIsNotAcknowledgedAndTheNextWorks(t *testing.T) {
	withStore(t, func(f *fixture) {
		a, _ := f.pair()
		f.say(a, "before")
		f.db.MaxSize = 1 // bbolt now refuses to grow the file
		_, err := f.Send(a, relay.Speech{Text: strings.Repeat("x", 60_000)})
		f.True(err != nil)
		f.Equal(f.texts(a), []string{"before"})

		f.db.MaxSize = 0
		f.say(a, "after")
		f.crash()
		f.Equal(f.texts(a), []string{"before", "after"})
	})
}

func TestWhatChangesNothingWritesNothing(t *testing.T) {
	withStore(t, func(f *fixture) {
		a, _ := f.pair()
		before := f.txid()
		_, err := f.Send(Pass{Room: a.Room, Secret: relay.HashOf("a stranger")}, relay.Speech{Text: "hello"})
		f.True(err != nil)
		time.Sleep(23 * time.Minute) // short of the expiry warning
		_, err = f.Sweep()
		f.NoErr(err)
		f.Equal(f.txid(), before)
	})
}

func TestAReadWaitsForACommitToBeDurable(t *testing.T) {
	withStore(t, func(f *fixture) {
		// This is the moment between bbolt showing a commit and its sync returning.
		tx, err := f.db.Begin(true)
		f.NoErr(err)
		txid := tx.ID()
		change := &txn{tx: tx}
		change.bucket(meta).put(urlKey, []byte("https://new.example"))
		f.stamp.Txid, f.stamp.Sum = uint64(txid), f.stamp.Sum+change.sumChange
		f.stamp.put(tx)
		f.committing.Store(int64(txid))
		f.NoErr(tx.Commit())

		seen := make(chan string, 1)
		go func() {
			status, _ := f.Status()
			seen <- status.URL
		}()
		synctest.Wait()
		f.Equal(len(seen), 0)
		f.publish(txid, f.snapshot.Load().journaled, caches{})
		f.Equal(<-seen, "https://new.example")
	})
}

func TestAClosedStoreRefusesWrites(t *testing.T) {
	withStore(t, func(f *fixture) {
		a, _ := f.pair()
		f.NoErr(f.Close())
		_, err := f.Send(a, relay.Speech{Text: "late"})
		f.Equal(err.(*relay.Error).Code, relay.Restarting)
		f.open(f.config.Dir)
		f.Equal(len(f.texts(a)), 0)
	})
}
