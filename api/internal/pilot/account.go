package pilot

import (
	"parley/api/internal/op"
	"parley/relay"
)

type party struct {
	Handle string `json:"handle" example:"ana"`
	Label  string `json:"label" example:"Ana"`
}

func partyOf(a *relay.Account) party { return party{a.Handle, a.Label} }

type accountAnswer struct {
	Account party `json:"account"`
}

func (h *handlers) getAccount(c *op.Call, _ *struct{}) (accountAnswer, error) {
	return accountAnswer{partyOf(actorOf(c).Account)}, nil
}

type deleted struct {
	Deleted bool `json:"deleted"`
}

func (h *handlers) deleteAccount(c *op.Call, _ *struct{}) (deleted, error) {
	return deleted{true}, h.store.DeleteOwnAccount(c.Secret)
}
