package engine

import "golang.org/x/sys/unix"

// nap gives up the core for a moment. time.Sleep would round that up to a millisecond on Linux.
func nap() {
	length := unix.NsecToTimespec(lockNap.Nanoseconds())
	_ = unix.Nanosleep(&length, nil) // a signal only cuts it short
}
