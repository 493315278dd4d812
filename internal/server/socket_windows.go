package server

import (
	"io/fs"
	"net"
	"syscall"
)

// setBacklog does nothing: Windows ignores a second listen.
func setBacklog(net.Listener, int) error { return nil }

func restrictSocket(syscall.RawConn, fs.FileMode) error { return nil }
