//go:build !linux

package reliability

import "syscall"

// narrow is never called, since floods are skipped here.
var narrow func(_, _ string, socket syscall.RawConn) error
