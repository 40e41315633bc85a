package api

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
		err = s.store.SetNudge(c.pass(), url)
	}
	return nudgeSet{url}, err
}
