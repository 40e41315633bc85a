// Package relay holds Parley's rules: its records, how they change, and whose
// turn it is. It does no I/O, and the time is always an argument.
//
// Every rule refuses before it changes anything.
package relay

import (
	"fmt"
	"time"
)

// Code names a kind of refusal. Codes are part of the wire format.
type Code string

// Refusals of both APIs.
const (
	BadRequest       Code = "bad_request"
	OriginRefused    Code = "origin_refused"
	NotFound         Code = "not_found"
	MethodNotAllowed Code = "method_not_allowed"
	RefusedToken     Code = "refused_token"
	RateLimited      Code = "rate_limited"
	TooManyWaits     Code = "too_many_waits"
	Internal         Code = "internal"
	Paused           Code = "paused"
	Restarting       Code = "restarting"
)

// Refusals of Rooms.
const (
	InvalidSeat     Code = "invalid_seat"
	NotOpener       Code = "not_opener"
	InviteInvalid   Code = "invite_invalid"
	InviteUsed      Code = "invite_used"
	IDReused        Code = "id_reused"
	RoomFull        Code = "room_full"
	BudgetSpent     Code = "budget_spent"
	NoMoreCodes     Code = "no_more_codes"
	NothingToReport Code = "nothing_to_report"
	AlreadyReported Code = "already_reported"
	RoomEnded       Code = "room_ended"
	TooLong         Code = "too_long"
	RefusedSecret   Code = "refused_secret"
	TooFast         Code = "too_fast"
	TooManyStreams  Code = "too_many_streams"
)

// Refusals of Pilot.
const (
	UnknownRecipient  Code = "unknown_recipient"
	InvalidToken      Code = "invalid_token"
	PersonMustConfirm Code = "person_must_confirm"
	DeskOnly          Code = "desk_only"
	SetupInvalid      Code = "setup_invalid"
	NotPending        Code = "not_pending"
	NotActive         Code = "not_active"
	NotApproved       Code = "not_approved"
	KeyReused         Code = "key_reused"
	ConversationFull  Code = "conversation_full"
)

// Error is a refusal: nothing went wrong, the request is just not allowed.
type Error struct {
	Code       Code
	Message    string // the cause and the next step; never a secret
	RetryAfter int    // seconds, when waiting helps
}

func (e *Error) Error() string { return e.Message }

// Refuse makes a refusal with a formatted sentence.
func Refuse(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Postpone makes a refusal that passes with time. The sentence states the
// delay, since agents rarely see headers.
func Postpone(code Code, delay time.Duration, format string, args ...any) *Error {
	seconds := max(1, ceil(delay, time.Second))
	message := fmt.Sprintf(format, args...) + " Try again in " + count(seconds, "second") + "."
	return &Error{Code: code, Message: message, RetryAfter: seconds}
}

// ceil counts the units in d, rounding up.
func ceil(d, unit time.Duration) int { return int((d + unit - 1) / unit) }

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
