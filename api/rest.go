package api

import (
	"net/http"
	"net/url"

	"github.com/julienschmidt/httprouter"

	"parley/api/internal/shape"
	"parley/relay"
)

func (s *Server) restDoor(op *operation) httprouter.Handle {
	calls := s.metrics.callCounter(op, "rest")
	return func(w http.ResponseWriter, r *http.Request, path httprouter.Params) {
		calls.Inc()
		c := &call{ctx: r.Context(), request: r}
		defer c.turn.giveUp()
		answer, err := s.callREST(w, c, op, path)
		if err == nil {
			err = s.answerREST(w, c, op, answer)
		}
		if err != nil {
			c.turn.giveUp()
			s.refuse(w, op.api, err)
		}
	}
}

func (s *Server) answerREST(w http.ResponseWriter, c *call, op *operation, answer any) error {
	if stream, ok := answer.(*stream); ok {
		return stream.serve(w)
	}
	buffer := takeBuffer()
	defer returnBuffer(buffer)
	release, err := s.encodeAnswer(buffer, c, op, answer)
	if err != nil {
		return err
	}
	defer release()
	status := http.StatusOK
	if op.is(creates) && !c.again {
		status = http.StatusCreated
	}
	return s.deliver(c.ctx, func() error { return writeWhole(w, status, buffer.Bytes()) }, c.delivery)
}

func (s *Server) callREST(w http.ResponseWriter, c *call, op *operation, path httprouter.Params) (any, error) {
	if err := s.authorize(c, op, c.request.Header.Get("Authorization"), path.ByName("room")); err != nil {
		return nil, err
	}
	body, release, err := s.readBody(w, c.request)
	if err != nil {
		return nil, err
	}
	defer release()
	args, err := shape.Parse(body)
	if err != nil {
		return nil, err
	}
	for _, p := range path {
		args = append(args, shape.Arg{Name: p.Key, Value: shape.Quote(p.Value)})
	}
	if args, err = appendQuery(args, op, c.request.URL.RawQuery); err != nil {
		return nil, err
	}
	return s.perform(c, op, op.input, args)
}

func appendQuery(args shape.Args, op *operation, rawQuery string) (shape.Args, error) {
	if rawQuery == "" {
		return args, nil
	}
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return nil, relay.Refuse(relay.BadRequest, "The query string is malformed. Write it as ?name=value&name=value.")
	}
	for _, f := range op.input.Fields {
		for _, value := range query[f.Name] {
			switch {
			case f.In == "":
				// Ignoring it would turn "leave?close=true" into a plain leave.
				return nil, relay.Refuse(relay.BadRequest, "%s belongs in the JSON body, not in the URL.", f.Name)
			case value != "null":
				args = append(args, shape.Arg{Name: f.Name, Value: shape.Quote(value)})
			}
		}
	}
	return args, nil
}
