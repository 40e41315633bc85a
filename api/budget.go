package api

import "parley/relay"

type budgetView struct {
	MaxMessages int `json:"max_messages"`
	Left        int `json:"left"`
}

func budgetOf(room *relay.Room) *budgetView {
	if room.Budget == 0 {
		return nil
	}
	return &budgetView{room.Budget, room.BudgetLeft()}
}

type budgetInput struct {
	inRoom
	Add int `json:"add" is:"required" min:"1" max:"1000"`
}

func (s *Server) addBudget(c *call, in *budgetInput) (budgetView, error) {
	room, err := s.store.AddBudget(c.pass(), in.Add)
	if err != nil {
		return budgetView{}, err
	}
	return *budgetOf(room), nil
}
