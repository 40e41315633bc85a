//go:build !linux

package reliability

import "syscall"

// Only Linux has these.
var (
	narrow       func(_, _ string, socket syscall.RawConn) error
	diesWithTest *syscall.SysProcAttr
)
