package store

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/matryer/is"

	"parley/relay"
)

// withFailingDisk is withStore for a test that may leave the database damaged.
func withFailingDisk(t *testing.T, test func(f *fixture, log *bytes.Buffer)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		f, log := &fixture{I: is.New(t), t: t}, new(bytes.Buffer)
		f.openLogging(t.TempDir(), log)
		defer func() { f.Close() }()
		test(f, log)
	})
}

func (f *fixture) openLogging(dir string, log io.Writer) {
	f.Helper()
	config := testConfig(dir)
	config.Log = slog.New(slog.NewTextHandler(log, nil))
	s, err := Open(config)
	f.NoErr(err)
	f.Store = s
}

// overwrite changes the open database's file, wherever it holds old.
func (f *fixture) overwrite(old, new string) {
	f.Helper()
	synctest.Wait()
	content := f.content()
	f.True(bytes.Contains(content, []byte(old)))
	f.writeAt(0, bytes.ReplaceAll(content, []byte(old), []byte(new)))
}

func (f *fixture) writeAt(offset int, content []byte) {
	file, err := os.OpenFile(Path(f.config.Dir), os.O_WRONLY, 0)
	f.NoErr(err)
	_, err = file.WriteAt(content, int64(offset))
	f.NoErr(errors.Join(err, file.Close()))
}

func (f *fixture) status() Status {
	status, err := f.Status()
	f.NoErr(err)
	return status
}

// agree has two accounts say something and agree to a proposal.
func (f *fixture) agree(from, to relay.Hash, handle, summary string) (conversation, proposal relay.ID) {
	c, err := f.Invite(from, relay.Invitation{Recipient: handle, Purpose: "about " + summary[:3], Key: summary, Lifetime: time.Hour})
	f.NoErr(err)
	_, err = f.Respond(to, c.ID, true)
	f.NoErr(err)
	_, err = f.Submit(to, c.ID, relay.Submission{Kind: relay.EventMessage, Key: "m", Text: strings.Repeat("hello ", 150)})
	f.NoErr(err)
	p, err := f.Submit(from, c.ID, relay.Submission{Kind: relay.EventProposal, Key: "p", Text: summary})
	f.NoErr(err)
	for _, party := range []relay.Hash{from, to} {
		_, err = f.Approve(party, p.ID)
		f.NoErr(err)
	}
	return c.ID, p.ID
}

func TestADamagedRecordIsNeverServedAndAllElseGoesOn(t *testing.T) {
	withFailingDisk(t, func(f *fixture, log *bytes.Buffer) {
		ana, ben := f.enrol("ana"), f.enrol("ben")
		conversation, proposal := f.agree(ana, ben, "ben", "pay 500")
		_, other := f.agree(ana, ben, "ben", "meet on Thursday")
		f.overwrite("pay 500", "pay 900")

		name := "conversations/" + conversation.String() + "/p " + proposal.String()
		_, err := f.State(ana, conversation)
		f.failsWith(err, name)
		_, err = f.Agreement(ana, proposal)
		f.failsWith(err, name)
		f.failsWith(f.Backup(io.Discard), name)
		_, err = f.Check()
		f.failsWith(err, "-salvage")
		f.Equal(strings.Count(log.String(), name), 1)
		f.Equal(f.status().Damaged, 1)

		_, err = f.Agreement(ana, other)
		f.NoErr(err)
		transcript, err := f.Messages(ana, conversation, relay.ID{}, relay.ID{}) // the damaged record's neighbour
		f.NoErr(err)
		f.Equal(len(transcript.Messages), 1)

		f.overwrite("pay 900", "pay 500")
		_, err = f.Check()
		f.NoErr(err)
		f.Equal(f.status().Damaged, 0)
	})
}

func TestADamagedKeyIsNotTakenForAnAbsentOne(t *testing.T) {
	withFailingDisk(t, func(f *fixture, _ *bytes.Buffer) {
		ana, ben := f.enrol("ana"), f.enrol("ben")
		conversation, proposal := f.agree(ana, ben, "ben", "pay 500")
		for name, c := range map[string]struct {
			key  []byte
			read func() error
		}{
			"a token":        {ana[:], func() error { _, err := f.Identify(ana); return err }},
			"a conversation": {conversation[:], func() error { _, err := f.State(ben, conversation); return err }},
			"a proposal":     {proposalSection.key(proposal[:]...), func() error { _, err := f.State(ben, conversation); return err }},
		} {
			for bit := range 8 * len(c.key) {
				if bit%5 != 0 {
					continue
				}
				flipped, good := bytes.Clone(c.key), f.content()[:f.status().BytesAllocated]
				flipped[bit/8] ^= 1 << (bit % 8)
				f.writeAt(0, bytes.ReplaceAll(good, c.key, flipped))
				f.publish(f.txid(), f.snapshot.Load().journaled, caches{}) // or the token would be found in memory
				if err := c.read(); !isDamage(err) {
					t.Errorf("%s, bit %d: got %v", name, bit, err)
				}
				f.writeAt(0, good)
			}
		}
	})
}

func TestADamagedRoomHoldsUpNeitherTheSweepNorTheJournalNorABackup(t *testing.T) {
	withFailingDisk(t, func(f *fixture, _ *bytes.Buffer) {
		var address relay.Hash
		o, err := f.OpenRoom(relay.Opening{Purpose: "the damaged one", IdleMinutes: 30, Capacity: 2})
		f.NoErr(err)
		time.Sleep(time.Minute)
		a, b := f.pair()
		f.say(a, "in the journal")
		// Saving a's room now has to read a count that is damaged.
		f.NoErr(f.update(func(t *txn) error {
			t.changed, address = true, t.storedRoom(a.Room).Address
			return t.bucket(addressBytes).Put(address[:], []byte("nonsense"))
		}))
		for range maxJournalBytes/60_000 + 2 {
			f.say(a, strings.Repeat("x", 60_000))
		}
		f.True(f.status().Damaged > 0)
		f.Equal(len(f.texts(b)), maxJournalBytes/60_000+3)
		f.NoErr(f.update(func(t *txn) error { t.changed = true; return t.bucket(addressBytes).Delete(address[:]) }))

		c, _ := f.pair()
		f.say(c, "to be erased")
		f.overwrite("the damaged one", "the damaged two")
		f.NoErr(f.Backup(io.Discard))
		time.Sleep(48 * time.Hour)
		_, err = f.Sweep()
		f.failsWith(err, "rooms/"+o.Room.Key.String())
		time.Sleep(eraseInterval)
		f.True(!f.onDisk("to be erased"))
	})
}

// headerOffsets returns where the newest commit's header is, and the other.
func (f *fixture) headerOffsets() (newest, older int) {
	size := f.db.Info().PageSize
	return f.txid() % 2 * size, (f.txid() + 1) % 2 * size
}

func TestADamagedHeaderNeverUndoesACommitInSilence(t *testing.T) {
	withFailingDisk(t, func(f *fixture, log *bytes.Buffer) {
		ana := f.enrol("ana")
		before := f.content()
		f.NoErr(f.RevokeToken("ana"))
		good := f.content()[:f.status().BytesAllocated]
		newest, older := f.headerOffsets()
		root, size := 0, f.db.Info().PageSize
		f.NoErr(f.update(func(t *txn) error { root = int(t.tx.Cursor().Bucket().Root()); return nil }))

		for name, c := range map[string]struct {
			damage func([]byte)
			logged string
			undone bool
		}{
			"a flip in the newest":  {func(b []byte) { b[newest+40] ^= 4 }, "nothing was lost", false},
			"the newest wiped":      {func(b []byte) { clear(b[newest : newest+size]) }, "nothing was lost", false},
			"the newest torn":       {func(b []byte) { copy(b[newest+66:newest+size], before[newest+66:]) }, "nothing was lost", false},
			"a flip in the older":   {func(b []byte) { b[older+40] ^= 4 }, "nothing was lost", false},
			"the older wiped":       {func(b []byte) { clear(b[older : older+size]) }, "MAY HAVE BEEN UNDONE", false},
			"the newest's tree too": {func(b []byte) { b[newest+40] ^= 4; clear(b[root*size:][:size]) }, "MAY HAVE BEEN UNDONE", true},
		} {
			content := bytes.Clone(good)
			if c.undone { // as it was before the eraser, if any, had run
				content = append(content, before[len(content):]...)
				for at := 2 * size; at < len(good); at += size {
					if len(bytes.Trim(content[at:at+size], "\x00")) == 0 {
						copy(content[at:at+size], before[at:])
					}
				}
			}
			c.damage(content)
			f.NoErr(f.Close())
			log.Reset()
			f.openLogging(f.folderWith(content), log)
			if _, err := f.Identify(ana); (err == nil) != c.undone || !strings.Contains(log.String(), c.logged) {
				t.Errorf("%s: the revoked token gets %v, and the log has: %s", name, err, log)
			}
			_, err := f.Check()
			f.NoErr(err)
		}
	})
}

func TestAHeaderDamagedWhileOpenHaltsTheStore(t *testing.T) {
	withFailingDisk(t, func(f *fixture, log *bytes.Buffer) {
		ana := f.enrol("ana")
		f.NoErr(f.RevokeToken("ana"))
		synctest.Wait()
		newest, _ := f.headerOffsets()
		f.writeAt(newest+40, []byte{0xff})
		_, err := f.Identify(ana)
		f.Equal(err.(*relay.Error).Code, relay.Restarting)
		<-f.Halted()
		f.failsWith(f.Close(), "damaged or overwritten")

		f.openLogging(f.config.Dir, log)
		_, err = f.Identify(ana)
		f.Equal(err.(*relay.Error).Code, relay.InvalidToken)
	})
}

func TestWritesAreRefusedWhileTheFileIsGone(t *testing.T) {
	withFailingDisk(t, func(f *fixture, log *bytes.Buffer) {
		a, _ := f.pair()
		path, aside := Path(f.config.Dir), Path(t.TempDir())
		content := f.content()
		f.NoErr(os.Rename(path, aside))
		for _, replace := range []bool{false, true} {
			if replace {
				f.NoErr(os.WriteFile(path, content, 0o600))
			}
			_, err := f.Send(a, relay.Speech{Text: "lost"})
			f.failsWith(err, "nothing was saved")
			f.True(f.status().FileMissing)
			f.NoErr(f.Backup(io.Discard))
		}
		f.Equal(strings.Count(log.String(), "deleted, moved or replaced"), 1)

		f.NoErr(os.Rename(aside, path))
		f.say(a, "kept")
		f.Equal(f.texts(a), []string{"kept"})
		f.True(!f.status().FileMissing)
	})
}

func TestADamagedConversationHoldsUpNoListBlockOrRevocation(t *testing.T) {
	for _, text := range []string{"pay 500", "the bill"} { // in a proposal, and in the header
		withFailingDisk(t, func(f *fixture, _ *bytes.Buffer) {
			ana, ben := f.enrol("ana"), f.enrol("ben")
			desk, err := read(f.Store, func(t *txn) (relay.Hash, error) { return t.account("ben").Desk, nil })
			f.NoErr(err)
			propose := func(purpose, summary string) relay.ID {
				c, err := f.Invite(ana, relay.Invitation{Recipient: "ben", Purpose: purpose, Key: purpose, Lifetime: time.Hour})
				f.NoErr(err)
				_, err = f.Respond(ben, c.ID, true)
				f.NoErr(err)
				_, err = f.Submit(ana, c.ID, relay.Submission{Kind: relay.EventProposal, Key: "p", Text: summary})
				f.NoErr(err)
				return c.ID
			}
			damaged, whole := propose("the bill", "pay 500"), propose("dinner", "Thursday")
			f.overwrite(text, strings.ToUpper(text))

			for _, peek := range []bool{true, false} {
				inbox, err := f.Inbox(ben, relay.InboxReading{Peek: peek})
				f.NoErr(err)
				f.Equal(inbox.Damaged, []relay.ID{damaged})
				f.Equal(inbox.Needs.Count, 1)
				f.Equal(inbox.Needs.Items[0].Text, "Thursday")
				f.Equal(inbox.Items[len(inbox.Items)-1].Text, "Thursday")
			}
			shown, err := f.Desk(desk, relay.ID{})
			f.NoErr(err)
			f.Equal(shown.Damaged, []relay.ID{damaged})
			f.Equal(len(shown.Conversations), 1)
			f.Equal(shown.Conversations[0].ID, whole)
			listed, err := f.Invitations(ben, relay.ID{})
			f.NoErr(err)
			f.Equal(listed[0].ID, whole)
			f.Equal(len(listed) == 1, text == "the bill") // the list needs only the header
			f.Equal(f.status().Damaged, 1)

			f.NoErr(f.Block(ben, "ana"))
			f.NoErr(f.RevokeToken("ben"))
			_, err = f.Identify(ben)
			f.Equal(err.(*relay.Error).Code, relay.InvalidToken)
		})
	}
}

func TestOnePersonsDamageHoldsUpNoPassOverEveryone(t *testing.T) {
	withFailingDisk(t, func(f *fixture, _ *bytes.Buffer) {
		ana, _, _, dan := f.enrol("ana"), f.enrol("ben"), f.enrol("cat"), f.enrol("dan")
		f.NoErr(f.Block(dan, "cat"))
		f.NoErr(f.RevokeToken("dan"))
		_, err := f.IssueSetup("eve", "a damaged label", false)
		f.NoErr(err)
		_, _, err = f.RegisterClient(relay.Client{Name: "a damaged client"}, false)
		f.NoErr(err)
		_, err = f.OpenRoom(relay.Opening{Purpose: "a damaged room", IdleMinutes: 30, Capacity: 2})
		f.NoErr(err)
		f.pair()
		f.overwrite("a damaged", "A DAMAGED")
		f.overwrite(`"handle":"cat"`, `"handle":"CAT"`) // in the account and in the block
		f.overwrite(`"fate":"revoked"`, `"fate":"REVOKED"`)

		directory, err := f.Directory(ana, "")
		f.NoErr(err)
		f.Equal(len(directory.People), 1)
		f.Equal(directory.People[0].Handle, "ben")
		counts, err := f.Counts()
		f.NoErr(err)
		f.Equal(counts, Counts{OpenRooms: 1, Accounts: 3})
		_, _, err = f.RegisterClient(relay.Client{}, false)
		f.NoErr(err)
		f.enrol("fay")
		f.NoErr(f.RevokeToken("ben"))
		f.Equal(f.status().Damaged, 4) // a setup code, a client, a room and an account
	})
}

func TestDeletingAnAccountFailsRatherThanLeaveADamagedRecordOfIt(t *testing.T) {
	for name, change := range map[string][2]string{
		"its key, while it is cached": {`cat{"handle"`, `cau{"handle"`},
		"a setup code":                {"a new label", "A NEW LABEL"},
		"a block":                     {`cat/ben{"handle":"ben"`, `cat/ben{"handle":"BEN"`},
		"a used setup code":           {`"fate":"used"`, `"fate":"USED"`},
	} {
		t.Run(name, func(t *testing.T) {
			withFailingDisk(t, func(f *fixture, _ *bytes.Buffer) {
				cat, _ := f.enrol("cat"), f.enrol("ben")
				f.NoErr(f.Block(cat, "ben"))
				_, err := f.IssueSetup("cat", "a new label", true)
				f.NoErr(err)
				_, err = f.Identify(cat)
				f.NoErr(err)
				f.overwrite(change[0], change[1])
				f.True(isDamage(f.DeleteOwnAccount(cat)))
			})
		})
	}
}
