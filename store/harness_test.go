package store

import (
	"bytes"
	"os"
	"testing"
	"testing/synctest"

	"github.com/matryer/is"

	"parley/relay"
)

// fixture is a real store in fake time.
type fixture struct {
	*is.I
	*Store
	t *testing.T
}

func testConfig(dir string) Config {
	return Config{Dir: dir, Caps: relay.ScaledCaps(100), MaxData: 1e9}
}

// withStore runs a test, and then checks the whole database.
func withStore(t *testing.T, test func(f *fixture)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		f := &fixture{I: is.New(t), t: t}
		f.open(t.TempDir())
		defer func() { f.NoErr(f.Close()) }()
		test(f)
		_, err := f.Check()
		f.NoErr(err)
	})
}

func (f *fixture) open(dir string) {
	f.Helper()
	s, err := Open(testConfig(dir))
	f.NoErr(err)
	f.Store = s
}

func (f *fixture) content() []byte {
	content, err := os.ReadFile(Path(f.config.Dir))
	f.NoErr(err)
	return content
}

func (f *fixture) onDisk(text string) bool {
	synctest.Wait()
	return bytes.Contains(f.content(), []byte(text))
}

// folderWith makes a data folder that holds this database file.
func (f *fixture) folderWith(content []byte) string {
	dir := f.t.TempDir()
	f.NoErr(os.WriteFile(Path(dir), content, 0o600))
	return dir
}

// crash goes on from the file as it is now, as if the process had been killed.
func (f *fixture) crash() {
	dir := f.folderWith(f.content())
	f.NoErr(f.Close())
	f.open(dir)
}

// restoreFromBackup goes on from a backup of the database as it is now.
func (f *fixture) restoreFromBackup() {
	var backup bytes.Buffer
	f.NoErr(f.Backup(&backup))
	dir := f.t.TempDir()
	f.NoErr(Restore(dir, &backup))
	f.NoErr(f.Close())
	f.open(dir)
}

func (f *fixture) txid() int { return f.snapshot.Load().txid }

// pair opens a room and joins it.
func (f *fixture) pair() (a, b Pass) {
	o, err := f.OpenRoom(relay.Opening{Purpose: "a purpose", IdleMinutes: 30, Capacity: 2})
	f.NoErr(err)
	j, err := f.Join(relay.ReadInvite(o.Invite.Link), relay.Guest{}, "")
	f.NoErr(err)
	return Pass{Room: o.Room.ID, Secret: relay.HashOf(o.Seat.Token)}, Pass{Room: o.Room.ID, Secret: relay.HashOf(j.Seat.Token)}
}

func (f *fixture) say(p Pass, text string) {
	f.Helper()
	_, err := f.Send(p, relay.Speech{Text: text})
	f.NoErr(err)
}

// texts reads all of a room's messages.
func (f *fixture) texts(p Pass) (texts []string) {
	for page := (relay.Page{More: true}); page.More; {
		var err error
		page, err = f.Read(p, relay.Reading{History: true, After: &page.Cursor})
		f.NoErr(err)
		for _, e := range page.Entries {
			if e.Event == "" {
				texts = append(texts, e.Text)
			}
		}
	}
	return texts
}

func (f *fixture) closeRoom(p Pass) {
	_, err := f.Leave(p, relay.Leaving{Close: true})
	f.NoErr(err)
}

func (f *fixture) enrol(handle string) relay.Hash {
	issued, err := f.IssueSetup(handle, "", false)
	f.NoErr(err)
	redeemed, err := f.Redeem(relay.ReadSetupCode(issued.Secret))
	f.NoErr(err)
	return relay.HashOf(redeemed.Secrets.Token)
}

// together runs the steps so that they share one commit.
func (f *fixture) together(steps ...func()) {
	synctest.Wait() // an erasure still under way would wait for the held lock, and Wait for it
	held := make(chan struct{})
	go f.update(func(*txn) error { <-held; return nil })
	synctest.Wait()
	for _, step := range steps {
		go step()
		synctest.Wait()
	}
	close(held)
	synctest.Wait()
}
