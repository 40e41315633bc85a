package admin

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"parley/store"
)

func TestTheSocketIsPrivateAndWorksAtAnyDepth(t *testing.T) {
	for _, below := range []string{".", strings.Repeat("a deep földer/", 20)} {
		s := emptySite(t)
		s.config.Dir = filepath.Join(s.config.Dir, below)
		socket := filepath.Join(s.config.Dir, "admin.sock")
		s.serve()
		s.Equal([]os.FileMode{s.mode(s.config.Dir), s.mode(socket)}, []os.FileMode{0o700, 0o600})
		s.True(s.opens(s.enrol("ana").Token))
		s.stop()
		s.True(missing(socket))
	}
}

func TestAKilledServersSocketIsNoObstacle(t *testing.T) {
	s := emptySite(t)
	s.inStore(func(*store.Store) {})
	listener, err := atSocket(s.config.Dir, net.Listen)
	s.NoErr(err)
	listener.(*net.UnixListener).SetUnlinkOnClose(false)
	s.NoErr(listener.Close())
	s.enrol("ana")
	s.serve()
	s.run("accounts", "").says("ana")
}

func TestActionsAtTheSameMomentAllTakeEffect(t *testing.T) {
	bothWays(t, func(s *site) {
		var all sync.WaitGroup
		for _, handle := range []string{"ana", "ben", "cy"} {
			all.Go(func() { s.run("setup-code", handle) })
		}
		all.Wait()
		s.run("accounts", "").says("ana", "ben", "cy")
	})
}

func TestADatabaseHeldWithoutASocketIsExplained(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := emptySite(t)
		s.inStore(func(*store.Store) { s.run("accounts", "").fails("another parley process", "admin socket") })
	})
}

func TestAMissingDatabaseIsRefusedUnlessItsFolderWasGiven(t *testing.T) {
	s := emptySite(t)
	t.Chdir(t.TempDir())
	s.config.Dir = "parley-data"
	path, err := filepath.Abs("parley-data/parley.db")
	s.NoErr(err)
	for _, action := range strings.Fields("setup-code accounts revoke-token delete-account reports show-report delete-report pause resume backup check") {
		s.run(action, "ana").fails(path, "-data")
	}
	s.True(missing("parley-data") && missing("ana"))

	s.mayCreate = true
	s.run("setup-code", "ana").notes("no database at " + path)
	s.Equal(s.run("accounts", "").says("ana").note, "")
}

func TestADamagedDatabaseIsRefusedUntouched(t *testing.T) {
	s := emptySite(t)
	s.mayCreate = true
	s.converse("Thursday suits us")
	path := store.Path(s.config.Dir)
	s.NoErr(os.WriteFile(path, []byte(strings.ReplaceAll(s.read(path), "Thursday suits", "Thursday SUITS")), 0o600))
	s.run("check", "").fails()

	junk := strings.Repeat("not a database", 2000)
	s.NoErr(os.WriteFile(path, []byte(junk), 0o600))
	s.run("setup-code", "cy").fails(path)
	s.Equal(s.read(path), junk)
}
