package store

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sort"

	"parley/relay"
)

// An inbox is not a log of its own, which every message would have to grow.
// Events carry their positions, and the news index holds one key for each of an
// account's conversations, at the position of its latest news. So the index
// stays small, the writes of one commit share its pages, and a read finds the
// conversations with news without looking at the others.

// newsIndexEntry inverts the position, so that an account's latest comes first.
// conversation is empty for the account's relay.Inbox.Floor.
func newsIndexEntry(handle string, position uint64, conversation string) indexEntry {
	return indexEntry{news, string(accountPrefix(handle)) + string(uint64Key(^position)), conversation}
}

// newsIndexEntries lists those of a conversation's index entries that a message changes.
func newsIndexEntries(c *relay.Conversation) (entries []indexEntry) {
	for i, handle := range c.Parties() {
		if position := c.Sides[i].News; position > 0 {
			entries = append(entries, newsIndexEntry(handle, position, string(c.ID[:])))
		}
	}
	return entries
}

func newsPosition(key []byte) uint64 { return ^binary.BigEndian.Uint64(key[len(key)-8:]) }

// latestNews is the position of an account's latest news, or 0.
func (t *txn) latestNews(handle string) uint64 {
	prefix := accountPrefix(handle)
	for key := range t.bucket(news).ascend(prefix, prefix) {
		return newsPosition(key)
	}
	return 0
}

// arrival is one piece of news: an event of a conversation, or else a notice.
type arrival struct {
	position     uint64
	conversation *relay.Conversation
	event        *relay.Event
	notice       relay.Notice
}

// newsPage reads an account's news between two positions.
func (t *txn) newsPage(a *relay.Account, after, latest uint64) relay.NewsPage {
	var arrivals []arrival
	prefix := accountPrefix(a.Handle)
	for key, id := range t.bucket(news).ascend(prefix, prefix) {
		if newsPosition(key) <= after {
			break
		}
		if len(id) > 0 {
			t.unlessDamaged(relay.ID(id), func() { arrivals = append(arrivals, t.arrivalsIn(relay.ID(id), a.Handle, after)...) })
		}
	}
	for _, n := range a.Notices {
		if n.Position > after {
			arrivals = append(arrivals, arrival{position: n.Position, notice: n})
		}
	}
	slices.SortFunc(arrivals, func(a, b arrival) int { return cmp.Compare(a.position, b.position) })

	var page relay.NewsPage
	for _, next := range arrivals {
		item := next.notice.Describe()
		if c := next.conversation; c != nil {
			if !t.unlessDamaged(c.ID, func() { item = c.AsNews(t.describe(c, next.event)) }) {
				continue
			}
		}
		if page.Add(next.position, item, a.Handle); page.More {
			return page
		}
	}
	page.Cursor = latest
	return page
}

// arrivalsIn lists a conversation's news for handle past a position. It stops
// once it has more than a page can hold, even with its invitation folded away.
func (t *txn) arrivalsIn(id relay.ID, handle string, after uint64) (arrivals []arrival) {
	c := t.unblockedConversation(handle, id)
	if c == nil {
		return nil
	}
	side := c.SideIndex(handle)
	isNew := func(n int) bool { return t.event(id, uint64(n)).News[side] > after }
	// News is usually at the very end, so step back from there before bisecting.
	high, step := int(c.Events), 1
	for ; high > step && isNew(high-step); step *= 2 {
		high -= step
	}
	low := max(0, high-step)
	old := low + sort.Search(high-low-1, func(i int) bool { return isNew(low + 1 + i) })

	for e := range t.events(c, uint64(old)) {
		if e.News[side] > after {
			arrivals = append(arrivals, arrival{position: e.News[side], conversation: c, event: e})
		}
		if after = max(after, e.News[side]); after == c.Sides[side].News || len(arrivals) > relay.PageSize+1 {
			break
		}
	}
	return arrivals
}

// Inbox is one reading of an account's inbox.
type Inbox struct {
	relay.NewsPage
	Needs   relay.Needs
	Damaged []relay.ID // conversations of which something is left out

	// Only a peek counts these.
	Open     int // conversations that are pending or accepted
	Awaiting int // of those, the ones in which this side acted last

	reader relay.Actor
}

// Inbox reads what waits for the caller, and a page of its news. It moves no
// cursor: see InboxDelivery.
func (s *Store) Inbox(secret relay.Hash, q relay.InboxReading) (*Inbox, error) {
	return readAndCancelNudges(s, asAccount(secret, func(t *txn, a relay.Actor) (*Inbox, error) {
		latest := t.latestNews(a.Handle)
		// The cursor in memory may be of a later commit than this read sees.
		after, err := q.Start(min(t.inboxCursor(a.Account), latest), latest)
		if err != nil {
			return nil, err
		}
		inbox := &Inbox{NewsPage: t.newsPage(a.Account, after, latest), Needs: t.needs(a.Handle), reader: a}
		if q.Peek {
			inbox.Open, inbox.Awaiting = t.countOpen(a.Handle)
		} else if !a.Person && !inbox.More && len(inbox.Items) > 0 {
			t.markNewsRead(a)
		}
		inbox.Damaged = t.skipped
		return inbox, nil
	}))
}

func (t *txn) countOpen(handle string) (open, awaiting int) {
	for _, id := range t.conversationsOf(handle) {
		t.unlessDamaged(id, func() {
			if c := t.unblockedConversation(handle, id); c != nil && c.Live() {
				open++
				if c.Side(handle).Heard < c.Events {
					awaiting++
				}
			}
		})
	}
	return open, awaiting
}

// inboxCursor is how far an account's agent has read. Unsaved cursors are held
// by the desk link's hash, since a deleted account's handle can be given out again.
func (t *txn) inboxCursor(a *relay.Account) uint64 {
	cursor := a.Inbox.Cursor
	t.store.progress.inboxes.view(a.Desk, func(held uint64) { cursor = max(cursor, held) })
	return cursor
}

// InboxDelivery returns the function that moves the account's cursor, to be called
// once the reading has reached its agent. That can take seconds, so the function
// keeps nothing of the inbox but its cursor. The person's reading moves nothing.
func (s *Store) InboxDelivery(inbox *Inbox) (delivered func()) {
	if inbox.reader.Person {
		return func() {}
	}
	desk, saved, read := inbox.reader.Desk, inbox.reader.Inbox.Cursor, inbox.Cursor
	return func() {
		s.progress.inboxes.change(desk, func(held *uint64) bool {
			moved := read > max(*held, saved)
			*held = max(*held, read)
			return moved
		})
	}
}

// saveInboxCursor stores the cursor that is held for a desk link's account.
func (t *txn) saveInboxCursor(desk relay.Hash) {
	if actor, err := t.actor(desk); err == nil {
		a := t.storedAccount(actor.Handle)
		a.Inbox.Cursor = t.inboxCursor(a)
		t.bucket(accounts).save([]byte(a.Handle), a) // no index or waiter depends on it
	}
}
