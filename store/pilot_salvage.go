package store

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"parley/relay"
)

// mendPilot drops from a salvage's working copy what may be outdated, and
// fills the gaps that this and the damage leave. The indexes still hold what
// was found, so they tell what is missing. finish is for once they are rebuilt.
func (s *salvage) mendPilot(t *txn) (finish func()) {
	s.keepAccounts(t)
	if s.format >= 2 {
		s.keepJournal(t)
	}
	s.keepConversations(t)
	s.standInForAccounts(t)
	if (s.unsound(accounts) && s.unsound(credentials)) || (s.unsound(conversations) && s.unsound(memberships)) {
		s.leaveOut("perhaps further accounts and conversations, which cannot be named since their indexes are damaged too: a recent backup may hold more")
	}
	if s.format < 2 {
		return func() {}
	}
	s.keepSmallRecords(t)

	// A conversation that is left out may have held an inbox's latest position,
	// which must not be given out again.
	reached := map[string]uint64{}
	for handle, value := range t.bucket(accounts).all() {
		reached[string(handle)] = max(t.latestNews(string(handle)), decode[relay.Account](value).Inbox.Cursor)
	}
	return func() {
		for handle, position := range reached {
			if a := t.account(handle); position > t.latestNews(handle) {
				a.Inbox.Floor = position
				t.saveAccount(a)
			}
		}
	}
}

// keepIf removes each of a bucket's records that is not a T, or that keep refuses.
func keepIf[T any](b bucket, keep func(key []byte, record *T) bool) {
	var dropped [][]byte
	for key, value := range b.all() {
		if record := new(T); json.Unmarshal(value, record) != nil || !keep(key, record) {
			dropped = append(dropped, bytes.Clone(key))
		}
	}
	for _, key := range dropped {
		if b.Bucket.Bucket(key) != nil {
			must(b.DeleteBucket(key))
		} else {
			b.remove(key)
		}
	}
}

func (s *salvage) keepAccounts(t *txn) {
	var kept []*relay.Account
	keepIf(t.bucket(accounts), func(handle []byte, a *relay.Account) bool {
		// A revoked account has no index entry to confirm that it still exists.
		unconfirmed := a.Token.IsZero() && s.doubtful[accounts] && s.format >= firstTalliedFormat
		if a.Handle != string(handle) || unconfirmed || !s.isCurrent(t, accounts, accountIndexEntries(a)) {
			if a.Handle == string(handle) {
				s.leaveOut("the account %s, whose record may be outdated", a.Handle)
			}
			return false
		}
		kept = append(kept, a)
		return true
	})
	if s.outdated && kept != nil {
		s.leaveOut("every token and desk link, since one may have been revoked: give each account a new -setup-code with -replace")
		for _, a := range kept {
			a.Revoke()
			t.bucket(accounts).save([]byte(a.Handle), a)
		}
	}
}

// keepJournal moves the journal's messages into their conversations, each as far
// as its first gap. The news index tells which have lost something.
func (s *salvage) keepJournal(t *txn) {
	t.journaled = newJournaled()
	t.replayPilotJournal(func(bucket, []byte) {})
	for id := range t.journaled.conversations {
		t.flushConversation(id)
	}
	t.empty(pilotJournal)
	if !s.unsound(pilotJournal) {
		return
	}
	s.leaveOut("perhaps the latest messages of some conversations, besides any that are named here")
	named := map[relay.ID]bool{}
	for key, id := range t.bucket(news).all() {
		if len(id) != len(relay.ID{}) || named[relay.ID(id)] {
			continue
		}
		handle, _, _ := bytes.Cut(key, []byte("/"))
		if c := t.storedConversation(relay.ID(id)); c != nil && newsPosition(key) > c.Side(string(handle)).News {
			named[c.ID] = true
			s.leaveOut("the latest messages in %s, between %s and %s, whose agents should read it again from its start", c.ID, c.Inviter, c.Invitee)
		}
	}
}

func (s *salvage) keepConversations(t *txn) {
	parties := map[relay.ID][]string{} // of each conversation that there should be
	for key := range t.bucket(memberships).all() {
		if handle, id, _ := bytes.Cut(key, []byte("/")); len(id) == len(relay.ID{}) {
			parties[relay.ID(id)] = append(parties[relay.ID(id)], string(handle))
		}
	}
	all := t.bucket(conversations)
	var keys [][]byte
	for key := range all.all() {
		keys = append(keys, bytes.Clone(key))
	}
	for _, key := range keys {
		if all.Bucket.Bucket(key) == nil {
			all.remove(key)
		} else if len(key) != len(relay.ID{}) || !s.conversationIsCurrent(t, relay.ID(key)) {
			must(all.DeleteBucket(key))
		} else {
			delete(parties, relay.ID(key))
		}
	}
	for id, handles := range parties {
		if !s.unsound(memberships) || s.unsound(conversations) {
			s.leaveOut("the conversation %s, of %s", id, strings.Join(handles, " and "))
		}
	}
}

func (s *salvage) conversationIsCurrent(t *txn, id relay.ID) bool {
	var c relay.Conversation
	b := t.conversationBucket(id)
	if json.Unmarshal(b.get(headerSection.key()), &c) != nil || c.ID != id {
		return false
	}
	// Without tallies, only the counts can show that something is missing.
	if s.format < firstTalliedFormat && (uint64(b.count(logSection)) != c.Events || b.count(messageSection)+b.count(proposalSection) != c.Messages+c.Proposals) {
		return false
	}
	return s.isCurrent(t, conversations, t.conversationIndexEntries(&c))
}

// standInForAccounts gives each lost account that is a party to a conversation
// a bare record with no token, so that the other party keeps the conversation.
func (s *salvage) standInForAccounts(t *txn) {
	lost := map[string]bool{} // whether it needs a stand-in
	if s.unsound(accounts) {
		for _, value := range t.bucket(credentials).all() {
			if handle, err := relay.ReadHandle(string(value)); err == nil && t.account(handle) == nil {
				lost[handle] = false
			}
		}
	}
	for key := range t.bucket(conversations).all() {
		for _, handle := range t.storedConversation(relay.ID(key)).Parties() {
			if t.account(handle) == nil {
				lost[handle] = true
			}
		}
	}
	for _, handle := range slices.Sorted(maps.Keys(lost)) {
		if !lost[handle] {
			s.leaveOut("the account %s: -setup-code %[1]s makes it again", handle)
			continue
		}
		// What the person had chosen is lost, so their agent gets no say until they choose again.
		t.bucket(accounts).save([]byte(handle), &relay.Account{Handle: handle, Label: handle, CreatedAt: t.now, OnlyPerson: true, OnlyPersonInvites: true})
		s.leaveOut("the token, desk link and settings of %s, whose conversations are kept: -setup-code %[1]s -replace lets them back in", handle)
	}
}

// keepSmallRecords drops the smaller records that may be outdated, or whose
// account has gone.
func (s *salvage) keepSmallRecords(t *txn) {
	keepIf(t.bucket(grants), func(key []byte, g *relay.Grant) bool {
		if !bytes.Equal(key, grantKey(g.Handle, g.ID)) {
			return false
		}
		a := t.account(g.Handle)
		keep := a != nil && !a.Token.IsZero() && s.isCurrent(t, grants, grantIndexEntries(g))
		if !keep {
			s.leaveOut("an assistant's connection to %s, who can connect it again", g.Handle)
		}
		return keep
	})
	for name, what := range map[bucketName]string{blocks: "blocks", spentSecrets: "reasons why a code or token stopped working", clients: "assistants' registrations"} {
		if s.doubtful[name] {
			t.empty(name)
			s.leaveOut("all the %s", what)
		}
	}
	keepIf(t.bucket(blocks), func(key []byte, b *relay.Block) bool {
		blocker, _, _ := bytes.Cut(key, []byte("/"))
		return t.account(string(blocker)) != nil && t.account(b.Handle) != nil
	})
}
