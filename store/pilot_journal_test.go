package store

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"parley/relay"
)

// talk is an accepted conversation between ana and ben.
type talk struct {
	*fixture
	id       relay.ID
	ana, ben relay.Hash
}

func (f *fixture) talk() talk {
	return talk{fixture: f, ana: f.enrol("ana"), ben: f.enrol("ben")}.another("first")
}

func (k talk) another(key string) talk {
	c, err := k.Invite(k.ana, relay.Invitation{Recipient: "ben", Purpose: "about " + key, Key: key, Lifetime: time.Hour})
	k.NoErr(err)
	_, err = k.Respond(k.ben, c.ID, true)
	k.NoErr(err)
	k.id = c.ID
	return k
}

// tell sends a message whose text is also its idempotency key.
func (k talk) tell(from relay.Hash, text string) Submitted {
	k.Helper()
	sent, err := k.Submit(from, k.id, relay.Submission{Kind: relay.EventMessage, Text: text, Key: text})
	k.NoErr(err)
	return sent
}

func (k talk) page(after, before relay.ID) (texts []string) {
	transcript, err := k.Messages(k.ben, k.id, after, before)
	k.NoErr(err)
	for _, m := range transcript.Messages {
		texts = append(texts, m.Text)
	}
	return texts
}

func (k talk) flush() {
	k.NoErr(k.update(func(t *txn) error { t.flushConversation(k.id); return nil }))
}

// seen is all that the store tells ben of the conversation.
func (k talk) seen() []any {
	state, err := k.State(k.ben, k.id)
	k.NoErr(err)
	seen := []any{state}
	for after := range state.Events + 1 {
		events, err := k.Events(k.ben, k.id, after)
		k.NoErr(err)
		seen = append(seen, events)
	}
	for after := range state.Side("ben").News {
		inbox, err := k.Inbox(k.ben, relay.InboxReading{After: &after})
		k.NoErr(err)
		seen = append(seen, inbox.NewsPage)
	}
	return seen
}

func (f *fixture) keysIn(name bucketName) int {
	n, err := read(f.Store, func(t *txn) (int, error) { return t.bucket(name).size(), nil })
	f.NoErr(err)
	return n
}

func TestAConversationReadsTheSameWhereverItsMessagesAre(t *testing.T) {
	for _, saved := range []int{0, 3, relay.PageSize + 5} {
		withStore(t, func(f *fixture) {
			k, random := f.talk(), rand.New(rand.NewPCG(1, uint64(saved)))
			var texts []string
			var ids []relay.ID
			var senders []relay.Hash
			for i := range relay.PageSize + 10 {
				if i == saved {
					k.flush()
				}
				texts, senders = append(texts, fmt.Sprint("text ", i)), append(senders, []relay.Hash{k.ana, k.ben}[random.IntN(2)])
				ids = append(ids, k.tell(senders[i], texts[i]).ID)
			}
			f.Equal(f.keysIn(pilotJournal), len(texts)-saved)
			first := k.seen()
			for _, move := range []func(){func() {}, f.crash, k.flush} {
				move()
				f.True(reflect.DeepEqual(k.seen(), first))
				f.Equal(k.page(relay.ID{}, relay.ID{}), texts[10:])
				for i, id := range ids {
					f.True(slices.Equal(k.page(id, relay.ID{}), texts[i+1:min(len(texts), i+1+relay.PageSize)]))
					f.True(slices.Equal(k.page(relay.ID{}, id), texts[max(0, i-relay.PageSize):i]))
					again := k.tell(senders[i], texts[i])
					f.True(again.Again && again.ID == id)
				}
				census, err := f.Check()
				f.NoErr(err)
				f.Equal(census.Statements, len(texts))
			}
			f.Equal(f.keysIn(pilotJournal), 0)
		})
	}
}

func TestAMessageToSomeoneWhoHasBlockedItsSenderIsNoNewsAfterAReplay(t *testing.T) {
	withStore(t, func(f *fixture) {
		k := f.talk()
		k.tell(k.ana, "heard")
		f.NoErr(f.Block(k.ben, "ana"))
		k.tell(k.ana, "unheard")
		f.crash()
		state, err := f.State(k.ben, k.id)
		f.NoErr(err)
		f.Equal(state.Side("ben").Heard, state.Events-1)
	})
}

func TestPilotsJournalIsBoundedAndLosesNothing(t *testing.T) {
	for name, c := range map[string]struct{ conversations, each, size int }{
		"by messages":      {32, maxJournalMessages/32 + 1, 10},
		"by conversations": {maxJournalOwners + 5, 1, 10},
		"by bytes":         {1, maxJournalBytes/50_000 + 3, 50_000},
	} {
		t.Run(name, func(t *testing.T) {
			withStore(t, func(f *fixture) {
				talks := []talk{f.talk()}
				for i := 1; i < c.conversations; i++ {
					talks = append(talks, talks[0].another(fmt.Sprint(i)))
				}
				var texts []string
				for i := range c.each {
					texts = append(texts, fmt.Sprint(i, strings.Repeat("x", c.size)))
					var sends []func()
					for _, k := range talks {
						sends = append(sends, func() { k.tell(k.ana, texts[i]) })
					}
					f.together(sends...)
				}
				f.True(f.keysIn(pilotJournal) <= 32)
				f.crash()
				for _, k := range talks {
					f.Equal(k.page(relay.ID{}, relay.ID{}), texts)
				}
			})
		})
	}
}

func TestAJournaledMessageIsBackedUpAndIsErasedWithItsConversation(t *testing.T) {
	for name, end := range map[string]func(talk){
		"by its purge": func(k talk) {
			time.Sleep(8 * 24 * time.Hour)
			_, err := k.Sweep()
			k.NoErr(err)
		},
		"with an account": func(k talk) { k.NoErr(k.DeleteAccount("ben")) },
	} {
		t.Run(name, func(t *testing.T) {
			withStore(t, func(f *fixture) {
				k := f.talk()
				k.tell(k.ana, "private words")
				f.restoreFromBackup()
				f.Equal(k.page(relay.ID{}, relay.ID{}), []string{"private words"})
				f.Equal(f.keysIn(pilotJournal), 1)

				end(k)
				f.True(!f.onDisk("private words"))
				f.Equal(len(f.snapshot.Load().journaled.conversations), 0)
			})
		})
	}
}

func TestAJournaledMessageThatFollowsNothingIsReported(t *testing.T) {
	withStore(t, func(f *fixture) {
		k := f.talk()
		k.tell(k.ana, "one")
		k.tell(k.ana, "two")
		broken := f.copyAfter(func(t *txn) { t.bucket(pilotJournal).remove(t.journalOf(k.id)[0].key) })
		_, err := broken.Check()
		f.failsWith(err, "does not follow on")
		f.NoErr(broken.Close())
		_, err = Open(broken.config)
		f.failsWith(err, "does not follow on")
	})
}

func TestADamagedConversationDoesNotHoldUpTheJournal(t *testing.T) {
	withFailingDisk(t, func(f *fixture, _ *bytes.Buffer) {
		damaged := f.talk()
		whole := damaged.another("second")
		damaged.tell(damaged.ana, "held")
		f.NoErr(f.update(func(t *txn) error {
			t.changed = true
			return t.conversationBucket(damaged.id).SetSequence(0) // its name no longer matches its tally
		}))
		for i := range maxJournalBytes/50_000 + 2 {
			whole.tell(whole.ana, fmt.Sprint(i, strings.Repeat("x", 50_000)))
		}
		f.True(f.status().Damaged > 0)
		f.True(f.keysIn(pilotJournal) < 5)
		f.Equal(len(whole.page(relay.ID{}, relay.ID{})), maxJournalBytes/50_000+2)
	})
}

func TestSalvageKeepsAJournaledConversationUpToItsDamageAndNamesIt(t *testing.T) {
	withStore(t, func(f *fixture) {
		harmed := f.talk()
		whole := harmed.another("second")
		for _, text := range []string{"before", "the damaged one", "after"} {
			harmed.tell(harmed.ana, text)
			whole.tell(whole.ana, "whole "+text[:3])
		}
		whole.tell(whole.ben, "last")
		latest := harmed.tell(harmed.ana, "latest")
		s, report := f.salvaged(bytes.ReplaceAll(f.content(), []byte("the damaged one"), []byte("THE DAMAGED ONE")))
		f.NoErr(f.Close())
		f.Store = s
		f.Equal(harmed.page(relay.ID{}, relay.ID{}), []string{"before"})
		f.Equal(whole.page(relay.ID{}, relay.ID{}), []string{"whole bef", "whole the", "whole aft", "last"})
		leftOut := strings.Join(report.LeftOut, "\n")
		f.True(strings.Contains(leftOut, harmed.id.String()) && !strings.Contains(leftOut, whole.id.String()))

		// An agent that had read what was lost must still be told of the next message.
		read := uint64(2 + 7) // two invitations, and ana's messages
		f.True(harmed.tell(harmed.ana, "anew").ID != latest.ID)
		inbox, err := f.Inbox(harmed.ben, relay.InboxReading{After: &read})
		f.NoErr(err)
		f.Equal(len(inbox.Items), 1)
		f.Equal(inbox.Items[0].Text, "anew")
	})
}

func TestADeletionFailsIfDamageHidesItsTextInAJournal(t *testing.T) {
	withFailingDisk(t, func(f *fixture, _ *bytes.Buffer) {
		k := f.talk()
		k.tell(k.ana, "private words")
		a, _ := f.pair()
		f.say(a, "private words")
		for _, owner := range []string{string(k.id[:]), string(a.Room)} {
			f.overwrite(string(uint64Key(1))+owner, string(uint64Key(3))+owner)
		}
		f.True(isDamage(f.DeleteAccount("ana")))
		_, err := f.Leave(a, relay.Leaving{Close: true})
		f.True(isDamage(err))
	})
}
