package api

import (
	"errors"

	"parley/relay"
)

type nothing struct{}

type party struct {
	Handle string `json:"handle" example:"ana"`
	Label  string `json:"label" example:"Ana"`
}

func partyOf(a *relay.Account) party { return party{a.Handle, a.Label} }

type accountAnswer struct {
	Account party `json:"account"`
}

func (s *Server) getAccount(c *call, _ *nothing) (accountAnswer, error) {
	return accountAnswer{partyOf(c.actor.Account)}, nil
}

type deleted struct {
	Deleted bool `json:"deleted"`
}

func (s *Server) deleteAccount(c *call, _ *nothing) (deleted, error) {
	return deleted{true}, s.store.DeleteOwnAccount(c.secret)
}

type setupInput struct {
	Code string `json:"code" is:"required" max:"300"`
}

type redeemed struct {
	Account party  `json:"account"`
	Token   string `json:"token"`
	Desk    string `json:"desk"`
}

func (s *Server) redeem(c *call, in *setupInput) (*redeemed, error) {
	r, err := s.store.Redeem(relay.ReadSetupCode(in.Code))
	// A setup code cannot be guessed, so others' misses never lock a right one out.
	if refusal, ok := errors.AsType[*relay.Error](err); ok && refusal.Code == relay.SetupInvalid {
		if t := s.limits.setupMisses.take(s.address(c.request)); !t.ok {
			return nil, relay.Postpone(relay.RateLimited, t.delay(), "Too many wrong setup codes have come from your address.")
		}
	}
	if err != nil {
		return nil, err
	}
	return &redeemed{partyOf(r.Account), r.Secrets.Token, s.config.URL + "/desk#" + r.Secrets.Desk}, nil
}
