package store

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"parley/relay"
)

func TestARoomIsTheSameAfterItsJournalIsReplayed(t *testing.T) {
	withStore(t, func(f *fixture) {
		a, b := f.pair()
		f.say(a, "again")
		f.say(a, "again")
		first, err := f.Send(b, relay.Speech{Data: []byte(`{"<":1.50}`), Done: true, RetryKey: relay.HashOf("id")})
		f.NoErr(err)
		f.Equal(f.keysIn(roomJournal), 3)
		before, err := f.Read(a, relay.Reading{History: true})
		f.NoErr(err)

		f.crash()
		after, err := f.Read(a, relay.Reading{History: true})
		f.NoErr(err)
		f.True(reflect.DeepEqual(before, after))
		retry, err := f.Send(b, first.Entry.Speech)
		f.NoErr(err)
		f.Equal(retry, Sent{first.Entry, true})
	})
}

func TestTheJournalIsBoundedAndLosesNothing(t *testing.T) {
	for name, c := range map[string]struct{ rooms, each, size int }{
		"by messages": {4, maxJournalMessages/4 + 5, 10},
		"by rooms":    {maxJournalOwners + 5, 1, 10},
		"by bytes":    {1, maxJournalBytes/50_000 + 3, 50_000},
	} {
		t.Run(name, func(t *testing.T) {
			withStore(t, func(f *fixture) {
				want := map[Pass][]string{}
				for range c.rooms {
					a, _ := f.pair()
					want[a] = nil
				}
				for i := range c.each {
					var sends []func()
					for a := range want {
						text := fmt.Sprint(i, strings.Repeat("x", c.size))
						want[a] = append(want[a], text)
						sends = append(sends, func() { f.say(a, text) })
					}
					f.together(sends...)
				}
				f.True(f.keysIn(roomJournal) <= 20)
				f.crash()
				for a, texts := range want {
					f.Equal(f.texts(a), texts)
				}
			})
		})
	}
}

func TestACursorIsSavedByTheSweepAndACrashBeforeThatOnlyRepeats(t *testing.T) {
	withStore(t, func(f *fixture) {
		a, b := f.pair()
		f.say(a, "hello")
		unread := func() (n int) {
			page, err := f.Read(b, relay.Reading{})
			f.NoErr(err)
			f.Delivered(&page, false)
			return len(page.Entries)
		}
		f.Equal([]int{unread(), unread()}, []int{1, 0})
		f.crash()
		f.Equal(unread(), 1)
		for range 2 {
			_, err := f.Sweep()
			f.NoErr(err)
		}
		f.Equal(len(f.progress.rooms.entries), 0) // nothing piles up in memory
		f.crash()
		f.Equal(unread(), 0)
	})
}
