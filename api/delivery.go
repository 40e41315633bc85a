package api

import (
	"context"

	"parley/relay"
)

// delivery is a page on its way to a seat.
type delivery struct {
	to     relay.Hash
	page   *relay.Page
	waited bool
}

// deliver writes an answer, and only if that worked moves the cursors of the
// pages in it. A nil delivery is an answer without a page.
func (s *Server) deliver(ctx context.Context, write func() error, deliveries ...*delivery) error {
	for _, d := range deliveries {
		if d != nil {
			s.attendance.begin(d.to, delivering)
			defer s.attendance.end(d.to, delivering)
		}
	}
	connected := ctx.Err() == nil // asked first, since a caller may hang up as soon as it has read
	if err := write(); err != nil || !connected {
		return errGone
	}
	for _, d := range deliveries {
		if d != nil {
			s.store.Delivered(d.page, d.waited)
		}
	}
	return nil
}
