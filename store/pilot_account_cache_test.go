package store

import (
	"reflect"
	"testing"

	"parley/relay"
)

func TestACachedTokenEndsInTheCommitThatRevokesIt(t *testing.T) {
	withStore(t, func(f *fixture) {
		k := f.talk()
		k.tell(k.ana, "before")
		f.True(f.snapshot.Load().accounts.withSecret(k.ana) != nil)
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
		f.True(f.snapshot.Load().accounts.withSecret(ana) != nil)
		for i := range cached.NumField() {
			// A new list or map must be filled in above, and copied by Clone.
			if kind := cached.Field(i).Kind(); kind == reflect.Slice || kind == reflect.Map {
				f.True(cached.Field(i).Pointer() != fromFile.Field(i).Pointer())
				f.True(cached.Field(i).Pointer() != again.Field(i).Pointer())
			}
		}
	})
}
