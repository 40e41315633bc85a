package api

// What only a watch link may do.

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

type nudgeInput struct {
	inRoom
	URL string `json:"url" max:"500"`
}

type nudgeSet struct {
	URL string `json:"url"`
}

func (s *Server) setNudge(c *call, in *nudgeInput) (nudgeSet, error) {
	url, err := s.nudger.allow(in.URL)
	if err == nil {
		_, err = s.store.SetNudge(c.pass(), url)
	}
	return nudgeSet{url}, err
}
