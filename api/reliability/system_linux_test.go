package reliability

import (
	"errors"
	"syscall"
)

// narrow gives a socket the segments of a real network and small buffers.
// Otherwise loopback would swallow megabytes of an answer that no one reads,
// and spare the server from holding them.
func narrow(_, _ string, socket syscall.RawConn) error {
	var err error
	unusable := socket.Control(func(fd uintptr) {
		err = errors.Join(
			syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_MAXSEG, 1400),
			syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_RCVBUF, 4096),
			syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_SNDBUF, 8192))
	})
	return errors.Join(unusable, err)
}

// diesWithTest keeps a test that is itself killed from leaving a server behind.
var diesWithTest = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
