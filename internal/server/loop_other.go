//go:build !linux

package server

import "net"

const haveLoops = false

// loops is empty here, so package net drives every connection.
type (
	loops struct{}
	loop  struct{}
)

func (*loops) start(*Server, string, int) (string, error) { return "", ErrDriverUnavailable }
func (*loops) stop()                                      {}
func (*loops) count() int                                 { return 0 }
func (*loops) take(net.Conn) (*loop, int)                 { return nil, -1 }
func (*loop) adopt(*conn, int)                            {}
func closeFD(int)                                         {}
