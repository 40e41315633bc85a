package web_test

import (
	"fmt"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/matryer/is"

	"parley/relay"
	"parley/store"
)

// storeYesterday fills a data folder, on a fake clock, with one conversation that
// has since expired and 200 newer ones. It returns the secret of the desk that has them.
func storeYesterday(t *testing.T, data string) (desk string) {
	yesterday := time.Now().Add(-24 * time.Hour)
	synctest.Test(t, func(t *testing.T) {
		is := is.New(t)
		time.Sleep(time.Until(yesterday))
		syscall.ForkLock.RLock() // a process that started now would share the lock on the file, and fake time would not wait for it
		s, err := store.Open(store.Config{Dir: data, Caps: relay.ScaledCaps(2), MaxData: 1 << 30})
		syscall.ForkLock.RUnlock()
		is.NoErr(err)
		defer s.Close()
		enrol := func(handle string) relay.AccountSecrets {
			issued, err := s.IssueSetup(handle, "", false)
			is.NoErr(err)
			redeemed, err := s.Redeem(issued.Code)
			is.NoErr(err)
			return redeemed.Secrets
		}
		desk = enrol("ana").Desk
		ana, ben := relay.HashOf(desk), relay.HashOf(enrol("ben").Token)
		invite := func(purpose string, lifetime time.Duration) relay.ID {
			invited, err := s.Invite(ana, relay.Invitation{Recipient: "ben", Purpose: purpose, Scope: "Dates", Lifetime: lifetime, Key: purpose})
			is.NoErr(err)
			return invited.ID
		}
		dinner := invite("Dinner", time.Hour)
		_, err = s.Respond(ben, dinner, true)
		is.NoErr(err)
		for _, kind := range []relay.EventKind{relay.EventMessage, relay.EventProposal} {
			_, err = s.Submit(ben, dinner, relay.Submission{Kind: kind, Text: "Thursday at seven", Key: "k"})
			is.NoErr(err)
		}
		for i := range 200 {
			invite(fmt.Sprint("Plan ", i), 72*time.Hour)
		}
	})
	return desk
}

func TestAnOldExpiredConversationCanStillBeFoundAndRead(t *testing.T) {
	inBrowser(t)
	data := t.TempDir()
	desk := storeYesterday(t, data)
	url, stop, err := runServer(data)
	t.Cleanup(stop)
	is.New(t).NoErr(err)

	b := openDesk(t, url+"/desk#"+desk)
	b.counts(".thread", 200)
	b.sees("#needs-you", "Nothing is waiting")
	b.click("#conversations", "Show older")
	b.click("#finished", "Finished (1, 1 unread)")
	b.seesNo("#older")
	b.sees("#finished .thread", "Expired")
	b.click("#finished", "Dinner")
	b.sees(".message", "Thursday at seven")
	b.sees(".proposal", "Never agreed")
	b.sees("#standing", "Expired. You can read and download it until")
	b.seesNo("#write, .proposal button")
	b.audit("conversation-expired")
}
