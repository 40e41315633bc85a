package api

import (
	"time"

	"parley/relay"
	"parley/store"
)

type inConversation struct {
	ID relay.ID `json:"id" in:"path" example:"019b5620-7c1e-7a4f-8d2b-5f0c3e9a1b77" doc:"The conversation, whose id is its invitation's."`
}

type terms struct {
	Purpose   string                   `json:"purpose"`
	Scope     string                   `json:"scope" doc:"What may be shared."`
	Status    relay.ConversationStatus `json:"status" enum:"pending accepted declined revoked expired"`
	ExpiresAt time.Time                `json:"expires_at"`
}

func termsOf(c *relay.Conversation) terms { return terms{c.Purpose, c.Scope, c.Status, c.ExpiresAt} }

type conversationView struct {
	ID relay.ID `json:"id"`
	terms
	CreatedAt    time.Time     `json:"created_at"`
	Participants []participant `json:"participants"`
}

type participant struct {
	party
	Role string `json:"role" enum:"inviter invitee"`
}

func viewConversation(c store.Conversation) conversationView {
	return conversationView{c.ID, termsOf(c.Conversation), c.CreatedAt, []participant{
		{party{c.Inviter, c.InviterLabel}, "inviter"},
		{party{c.Invitee, c.InviteeLabel}, "invitee"},
	}}
}

type listInput struct {
	Before relay.ID `json:"before" in:"query" doc:"For older ones: the last id in the previous answer."`
}

type invitationList struct {
	Invitations []conversationView `json:"invitations"`
}

func (s *Server) listInvitations(c *call, in *listInput) (invitationList, error) {
	page, err := s.store.Invitations(c.secret, in.Before)
	return invitationList{each(page, viewConversation)}, err
}

type keyed struct {
	Key string `json:"idempotency_key" is:"required" max:"100" example:"dinner-7f3a-1" doc:"Make up a new one for each new request. Repeat it only to retry that very request, which then happens once."`
}

type invitationInput struct {
	Recipient string `json:"recipient_handle" is:"required" example:"ben" doc:"The other person's handle on this server, not their display name."`
	Purpose   string `json:"purpose" is:"required" max:"300" example:"Find an evening for dinner next week" doc:"Why the agents should talk."`
	Scope     string `json:"scope" is:"required" max:"300" example:"Free evenings and food preferences only" doc:"Just what the two people allow their agents to share."`
	keyed
	Hours int `json:"expires_in_hours" min:"1" max:"72" default:"24" doc:"How long the conversation can last."`
}

type invitationAnswer struct {
	Invitation invitationView `json:"invitation"`
}

type invitationView struct {
	ID        relay.ID `json:"id"`
	Recipient party    `json:"recipient"`
	terms
}

func (s *Server) createInvitation(c *call, in *invitationInput) (*invitationAnswer, error) {
	recipient, err := relay.ReadHandle(in.Recipient)
	if err != nil {
		return nil, relay.Refuse(relay.BadRequest, "recipient_handle is not a handle. %v", err)
	}
	made, err := s.store.Invite(c.secret, relay.Invitation{
		Recipient: recipient, Purpose: in.Purpose, Scope: in.Scope, Lifetime: time.Duration(in.Hours) * time.Hour, Key: in.Key,
	})
	if err != nil {
		return nil, err
	}
	c.again = made.Again
	return &invitationAnswer{invitationView{made.ID, party{made.Invitee, made.InviteeLabel}, termsOf(made.Conversation.Conversation)}}, nil
}

type respondInput struct {
	inConversation
	Decision string `json:"decision" is:"required" enum:"accept decline" example:"accept" doc:"Your person's answer."`
}

type statusAnswer struct {
	Conversation relay.ID                 `json:"conversation_id"`
	Status       relay.ConversationStatus `json:"status" enum:"accepted declined revoked"`
}

func statusOf(c *relay.Conversation, err error) (*statusAnswer, error) {
	if err != nil {
		return nil, err
	}
	return &statusAnswer{c.ID, c.Status}, nil
}

func (s *Server) respond(c *call, in *respondInput) (*statusAnswer, error) {
	return statusOf(s.store.Respond(c.secret, in.ID, in.Decision == "accept"))
}

func (s *Server) revoke(c *call, in *inConversation) (*statusAnswer, error) {
	return statusOf(s.store.Revoke(c.secret, in.ID))
}

type stateAnswer struct {
	Conversation conversationView `json:"conversation"`
	Proposals    []proposalView   `json:"proposals"`
}

func viewState(state store.State) *stateAnswer {
	return &stateAnswer{viewConversation(state.Conversation), each(state.Proposals, viewProposal)}
}

func (s *Server) getState(c *call, in *inConversation) (*stateAnswer, error) {
	state, err := s.store.State(c.secret, in.ID)
	if err != nil {
		return nil, err
	}
	return viewState(state), nil
}

type updateInput struct {
	inConversation
	After uint64 `json:"after" in:"query" min:"0" default:"0" doc:"The cursor from your last answer."`
	Wait  int    `json:"wait_seconds" in:"query" min:"0" max:"15" default:"0" example:"15" doc:"How long to wait if nothing is new."`
}

type updates struct {
	Conversation relay.ID     `json:"conversation_id"`
	Cursor       uint64       `json:"cursor" doc:"Use it as after in your next call."`
	Events       []updateView `json:"events"`
}

type updateView struct {
	ID        uint64          `json:"id"`
	Kind      relay.EventKind `json:"kind" enum:"invited accepted declined message proposal approval revoked"`
	Actor     string          `json:"actor_handle"`
	Resource  relay.ID        `json:"resource_id" doc:"The message, the proposal, or else the conversation."`
	CreatedAt time.Time       `json:"created_at"`
}

func (s *Server) waitForUpdate(c *call, in *updateInput) (*updates, error) {
	events, _, err := await(s, c, store.AccountTopic(c.actor.Handle), in.Wait, func() ([]*relay.Event, sighting, error) {
		events, err := s.store.Events(c.secret, in.ID, in.After)
		return events, sighting{news: len(events) > 0}, err
	})
	return &updates{in.ID, in.After + uint64(len(events)), each(events, func(e *relay.Event) updateView {
		return updateView{e.N, e.Kind, e.Actor, e.Resource, e.At}
	})}, err
}
