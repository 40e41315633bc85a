package store

import (
	"bytes"
	"fmt"
	"runtime/debug"
)

// fault is a storage failure that travels as a panic, from must to catch. It
// aborts the whole transaction, and spares each step from checking every bbolt
// call.
type fault struct{ error }

// must panics with a fault if err is not nil.
func must(err error) {
	if err != nil {
		panic(fault{err})
	}
}

// catch is deferred around a transaction. It turns a fault or any other panic
// into *err.
func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case fault:
		*err = cause.error
	default:
		stack := debug.Stack()
		if _, memoryFault := cause.(interface{ Addr() uintptr }); memoryFault {
			*err = damaged("the disk could not supply a page")
		} else if bytes.Contains(stack, []byte("go.etcd.io/bbolt")) {
			*err = damaged(fmt.Sprintf("a page makes no sense to bbolt (%v)", cause))
		} else {
			*err = fmt.Errorf("panic: %v\n%s", cause, stack)
		}
	}
}
