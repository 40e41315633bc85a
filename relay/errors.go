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

// Error is a refusal: the request is not allowed, although the server is
// working.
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

// Postpone makes a refusal of a request that can succeed later. The message
// states the delay too, since agents rarely see the Retry-After header.
func Postpone(code Code, delay time.Duration, format string, args ...any) *Error {
	seconds := max(1, ceil(delay, time.Second))
	message := fmt.Sprintf(format, args...) + " Try again in " + plural(seconds, "second") + "."
	return &Error{Code: code, Message: message, RetryAfter: seconds}
}

// plural writes a number with its noun, as in "1 message" or "2 messages".
func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
