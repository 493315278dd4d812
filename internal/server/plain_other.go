//go:build !linux

package server

import "net"

func streamOf(socket net.Conn) stream { return waitingStream{socket} }
