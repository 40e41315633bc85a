package api

import (
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"
	"strconv"
	"strings"

	"parley/relay"
)

var statuses = map[relay.Code]int{
	relay.BadRequest:        400,
	relay.UnknownRecipient:  400,
	relay.InvalidSeat:       401,
	relay.InvalidToken:      401,
	relay.NotOpener:         403,
	relay.OriginRefused:     403,
	relay.PersonMustConfirm: 403,
	relay.DeskOnly:          403,
	relay.NotFound:          404,
	relay.InviteInvalid:     404,
	relay.SetupInvalid:      404,
	relay.MethodNotAllowed:  405,
	relay.InviteUsed:        409,
	relay.IDReused:          409,
	relay.RoomFull:          409,
	relay.BudgetSpent:       409,
	relay.NoMoreCodes:       409,
	relay.NothingToReport:   409,
	relay.AlreadyReported:   409,
	relay.NotPending:        409,
	relay.NotActive:         409,
	relay.NotApproved:       409,
	relay.KeyReused:         409,
	relay.ConversationFull:  409,
	relay.RoomEnded:         410,
	relay.TooLong:           413,
	relay.RefusedSecret:     422,
	relay.RefusedToken:      422,
	relay.TooFast:           429,
	relay.RateLimited:       429,
	relay.TooManyWaits:      429,
	relay.TooManyStreams:    429,
	relay.Internal:          500,
	relay.Paused:            503,
	relay.Restarting:        503,
}

// onWire gives a refusal's code and status. Pilot has only 400 for bad input.
func onWire(api *contract, code relay.Code) (relay.Code, int) {
	switch {
	case api == pilotAPI && code == relay.TooLong:
		return relay.BadRequest, 400
	case api == pilotAPI && code == relay.RefusedToken:
		return code, 400
	default:
		return code, statuses[code]
	}
}

type errorAnswer struct {
	Error errorDetail `json:"error"`
}

type errorDetail struct {
	Code    relay.Code `json:"code" example:"bad_request" doc:"Stable, for programs."`
	Message string     `json:"message" example:"purpose is required, and is missing or empty. Add it and try again." doc:"The cause and the next step, fit to pass on to your person."`
}

type refusal struct {
	errorAnswer
	status     int
	retryAfter int
}

// refusalFor words any error for the caller. A fault is logged and not shown.
func (s *Server) refusalFor(api *contract, err error) refusal {
	cause, ok := errors.AsType[*relay.Error](err)
	if !ok {
		s.config.Log.Error("request failed", "error", err)
		cause = relay.Refuse(relay.Internal, "The server failed, and has logged why. Try again; if it keeps failing, tell the operator.")
	}
	code, status := onWire(api, cause.Code)
	s.metrics.countRefusal(code)
	return refusal{errorAnswer{errorDetail{code, cause.Message}}, status, cause.RetryAfter}
}

func (s *Server) refuse(w http.ResponseWriter, api *contract, err error) {
	if errors.Is(err, errGone) {
		panic(http.ErrAbortHandler) // returning would send an empty 200
	}
	r := s.refusalFor(api, err)
	if r.retryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(r.retryAfter))
	}
	if r.status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	writeJSON(w, r.status, r.errorAnswer)
}

func panicked(cause any) error { return fmt.Errorf("panic: %v\n%s", cause, debug.Stack()) }

func (s *Server) recovered(w http.ResponseWriter, _ *http.Request, cause any) {
	if cause == http.ErrAbortHandler {
		panic(cause)
	}
	s.refuse(w, nil, panicked(cause))
}

func (s *Server) notFound(w http.ResponseWriter, r *http.Request) {
	top, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	browsing := r.Method == http.MethodGet && strings.Contains(r.Header.Get("Accept"), "text/html")
	if browsing && top != "v1" && top != "api" && top != "mcp" && s.config.MissingPage != nil {
		withWriteDeadline(s.config.MissingPage).ServeHTTP(w, r)
		return
	}
	s.refuse(w, nil, relay.Refuse(relay.NotFound, "Nothing is at this path. %s/openapi.json lists the paths, none of which ends in a slash.", s.config.URL))
}

func (s *Server) methodNotAllowed(w http.ResponseWriter, _ *http.Request) {
	// The router adds OPTIONS, which is not served.
	allowed := strings.NewReplacer(", OPTIONS", "", "OPTIONS, ", "").Replace(w.Header().Get("Allow"))
	w.Header().Set("Allow", allowed)
	s.refuse(w, nil, relay.Refuse(relay.MethodNotAllowed, "This path takes only %s. See %s/llms.txt for how to call it.", allowed, s.config.URL))
}
