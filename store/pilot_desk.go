package store

import (
	"errors"
	"time"

	"parley/relay"
)

// decide runs one of relay's rules for a decision that may have to wait for the
// person. If the rule leaves a request at the desk, decide saves it.
func (t *txn) decide(a relay.Actor, rule func(request relay.ID, now time.Time) error) error {
	id := t.nextID()
	err := rule(id, t.now)
	if refusal, ok := errors.AsType[*relay.Error](err); ok && refusal.Code == relay.PersonMustConfirm {
		t.keepID(id)
		t.saveAccount(a.Account)
	}
	return err
}

// clearRequestsAndNudges drops both parties' requests and nudges about a
// conversation that has been answered or has ended.
func (t *txn) clearRequestsAndNudges(c *relay.Conversation) {
	for _, handle := range c.Parties() {
		t.changeAccount(handle, func(a *relay.Account) bool { return a.Forget(c.ID) })
	}
}

// forgetEnded drops an account's requests and nudges about conversations that
// have expired, since no write happens at expiry to do so, and whatever else of
// the account's has run out. It does not save.
func (t *txn) forgetEnded(a *relay.Account) {
	a.Settle(t.now)
	a.ForgetEnded(func(id relay.ID) (c *relay.Conversation) {
		t.unlessDamaged(id, func() { c = t.conversation(a.Handle, id) })
		return c
	})
}

// maxDeskProposals bounds the size of the desk's answer: a page ends early once
// it has this many proposals.
const maxDeskProposals = 200

// Desk is all that a person's page shows.
type Desk struct {
	Account       *relay.Account
	Requests      []Request
	Conversations []State
	More          bool
	Marks         map[relay.ID]Marks // for each of Conversations
	Needs         relay.Needs
	Labels        map[string]string // of the other parties in Needs, by handle
	Blocks        []*relay.Block
	Damaged       []relay.ID // conversations of which something is left out
}

// Marks is what the desk shows of a conversation besides its state.
type Marks struct {
	Unread   bool
	Seen     uint64    // the latest event that the person has seen
	ActiveAt time.Time // of the latest event
}

func (t *txn) marksOf(c *relay.Conversation, handle string) Marks {
	side := c.Side(handle)
	return Marks{side.Unread(), side.Seen, t.event(c.ID, c.Events).At}
}

// Request is an agent's request, with the text that it is about.
type Request struct {
	relay.Request
	About   *relay.Conversation // nil for the account's deletion
	Summary string
}

// asPerson is asAccount for a step that needs the desk link, and refuses the
// agent's token.
func asPerson[T any](secret relay.Hash, step func(*txn, relay.Actor) (T, error)) func(*txn) (T, error) {
	return asAccount(secret, func(t *txn, a relay.Actor) (result T, err error) {
		if err := a.MustBePerson(); err != nil {
			return result, err
		}
		return step(t, a)
	})
}

// updateAsPerson runs a writing step that needs the desk link and has no result.
func (s *Store) updateAsPerson(secret relay.Hash, step func(*txn, relay.Actor)) error {
	_, err := write(s, asPerson(secret, func(t *txn, a relay.Actor) (struct{}, error) {
		step(t, a)
		return struct{}{}, nil
	}))
	return err
}

// asPersonIn is asPerson for a step in one of the person's conversations.
func asPersonIn[T any](secret relay.Hash, id relay.ID, step func(*txn, relay.Actor, *relay.Conversation) (T, error)) func(*txn) (T, error) {
	return asPerson(secret, func(t *txn, _ relay.Actor) (T, error) { return asParty(secret, id, relay.NotFound, step)(t) })
}

// Desk reads a person's requests, all that waits for them, and a page of their
// conversations.
func (s *Store) Desk(secret relay.Hash, before relay.ID) (Desk, error) {
	return readAndCancelNudges(s, asPerson(secret, func(t *txn, a relay.Actor) (Desk, error) {
		t.forgetEnded(a.Account)
		page, more := t.conversationPage(a.Handle, before)
		desk := Desk{
			Account: a.Account, More: more, Needs: t.needs(a.Handle), Blocks: t.blocksBy(a.Handle),
			Marks: map[relay.ID]Marks{}, Labels: map[string]string{},
		}
		for _, item := range desk.Needs.Items {
			desk.Labels[item.With] = item.With
			t.unlessDamaged(item.Conversation, func() { desk.Labels[item.With] = t.account(item.With).Label })
		}
		proposals := 0
		for _, c := range page {
			if proposals >= maxDeskProposals {
				desk.More = true
				break
			}
			t.unlessDamaged(c.ID, func() {
				desk.Marks[c.ID] = t.marksOf(c.Conversation, a.Handle)
				desk.Conversations = append(desk.Conversations, State{c, t.proposals(c.ID)})
				proposals += c.Proposals
				t.markStateRead(a, c.ID)
			})
		}
		for _, r := range a.Requests {
			t.unlessDamaged(r.Conversation, func() {
				request := Request{Request: r, About: t.conversation(a.Handle, r.Conversation)}
				if p, err := t.proposal(a.Handle, r.Proposal); err == nil {
					request.Summary = p.Text
				}
				desk.Requests = append(desk.Requests, request)
				t.markRead(a, relay.PendingRequest, r.ID)
			})
		}
		desk.Damaged = t.skipped
		return desk, nil
	}))
}

// Configure changes a person's settings.
func (s *Store) Configure(secret relay.Hash, settings relay.Settings) (*relay.Account, error) {
	return write(s, asPerson(secret, func(t *txn, a relay.Actor) (*relay.Account, error) {
		a.Configure(settings)
		t.saveAccount(a.Account)
		return a.Account, nil
	}))
}

// Dismiss takes a request off the desk without granting it, and tells the agent.
func (s *Store) Dismiss(secret relay.Hash, request relay.ID) error {
	return s.updateAsPerson(secret, func(t *txn, a relay.Actor) {
		t.dismissRequest(a.Account, request)
	})
}

func (t *txn) dismissRequest(a *relay.Account, request relay.ID) {
	if a.DismissRequest(request, t.latestNews(a.Handle)+1, t.now) {
		t.saveAccount(a)
	}
}

// DismissNotice takes a notice off the desk.
func (s *Store) DismissNotice(secret relay.Hash, notice relay.ID) error {
	return s.updateAsPerson(secret, func(t *txn, a relay.Actor) {
		if a.DismissNotice(notice) {
			t.saveAccount(a.Account)
		}
	})
}
