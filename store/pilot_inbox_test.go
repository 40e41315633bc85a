package store

import (
	"runtime"
	"testing"
	"weak"

	"github.com/matryer/is"

	"parley/relay"
)

func TestADeliveryKeepsNothingOfTheInboxButItsCursor(t *testing.T) {
	is, s := is.New(t), new(Store)
	inbox := &Inbox{NewsPage: relay.NewsPage{Cursor: 7}, reader: relay.Actor{Account: new(relay.Account)}}
	delivered, kept := s.InboxDelivery(inbox), weak.Make(inbox)
	runtime.GC()
	is.True(kept.Value() == nil)
	runtime.KeepAlive(delivered)
}
