package store

import (
	"fmt"
	"runtime/debug"
)

type fault struct{ error }

func must(err error) {
	if err != nil {
		panic(fault{err})
	}
}

// catch turns a fault or a panic into *err.
func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case fault:
		*err = cause.error
	default:
		*err = &panicError{cause, debug.Stack()}
	}
}

type panicError struct {
	cause any
	stack []byte
}

func (e *panicError) Error() string { return fmt.Sprintf("panic: %v\n%s", e.cause, e.stack) }
