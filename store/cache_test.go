package store

import (
	"reflect"
	"strconv"
	"testing"
	"time"

	"github.com/matryer/is"

	"parley/relay"
)

func TestACachedTokenEndsInTheCommitThatRevokesIt(t *testing.T) {
	withStore(t, func(f *fixture) {
		k := f.talk()
		k.tell(k.ana, "before")
		f.Equal(f.snapshot.Load().cached.credentials.held[k.ana], "ana")
		var late error
		f.together(
			func() { f.NoErr(f.RevokeToken("ana")) },
			func() {
				_, late = f.Submit(k.ana, k.id, relay.Submission{Kind: relay.EventMessage, Text: "after", Key: "after"})
			},
		)
		f.failsWith(late, "revoked")
		_, err := f.Identify(k.ana)
		f.failsWith(err, "revoked")
	})
}

func TestChangingAnAccountThatWasReadLeavesTheCacheAlone(t *testing.T) {
	withStore(t, func(f *fixture) {
		ana := f.enrol("ana")
		f.NoErr(f.update(func(t *txn) error {
			a := t.account("ana")
			a.Requests, a.Pending, a.Notices = make([]relay.Request, 1), make([]relay.Pending, 1), make([]relay.Notice, 1)
			t.saveAccount(a)
			return nil
		}))
		identify := func() reflect.Value {
			actor, err := f.Identify(ana)
			f.NoErr(err)
			return reflect.ValueOf(actor.Account).Elem()
		}
		fromFile, cached, again := identify(), identify(), identify()
		f.True(f.snapshot.Load().cached.accounts.held["ana"] != nil)
		for i := range cached.NumField() {
			// A new list or map must be filled in above, and copied by Clone.
			if kind := cached.Field(i).Kind(); kind == reflect.Slice || kind == reflect.Map {
				f.True(cached.Field(i).Pointer() != fromFile.Field(i).Pointer())
				f.True(cached.Field(i).Pointer() != again.Field(i).Pointer())
			}
		}
	})
}

func TestACachedSeatIsForgottenWithItsRoom(t *testing.T) {
	withStore(t, func(f *fixture) {
		a, _ := f.pair()
		id, err := f.RoomOfSeat(a.Secret)
		f.NoErr(err)
		_, err = f.RoomOfSeat(relay.HashOf("made up"))
		f.failsWith(err, "No room has that seat")
		f.Equal(f.snapshot.Load().cached.seatTokens.held, map[relay.Hash]relay.RoomID{a.Secret: id})

		f.closeRoom(a)
		time.Sleep(time.Hour)
		_, err = f.Sweep()
		f.NoErr(err)
		_, err = f.RoomOfSeat(a.Secret)
		f.failsWith(err, "No room has that seat")
	})
}

func TestACacheIsBounded(t *testing.T) {
	c := caches{}.renewed().credentials
	for i := range maxCached + 10 {
		c.add(relay.HashOf(strconv.Itoa(i)), "ana")
	}
	is.New(t).Equal(len(c.held), maxCached)
}
