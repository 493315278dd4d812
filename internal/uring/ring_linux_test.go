package uring

import (
	"bytes"
	"math/rand/v2"
	"os"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

func TestMoreMessagesThanTheRingHoldsKeepTheirPieces(t *testing.T) {
	const sends = 3 * maxQueuedMessages
	runtime.LockOSThread()
	r, err := Open(256)
	if err != nil {
		t.Skip(err)
	}
	defer r.Close()
	var peers [sends]int
	for i := range peers {
		pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _, _ = unix.Close(pair[0]), unix.Close(pair[1]) })
		peers[i] = pair[1]
		r.SendPieces(pair[0], [][]byte{{'<'}, {byte(i)}, {'>'}}, 1)
	}
	r.Enter(true)
	for i, peer := range peers {
		got := make([]byte, 8)
		if n, _, err := unix.Recvfrom(peer, got, unix.MSG_DONTWAIT); err != nil || !bytes.Equal(got[:n], []byte{'<', byte(i), '>'}) {
			t.Fatalf("socket %d got %q, %v", i, got, err)
		}
	}
}

// The server's tests meet only the layout that this kernel prefers.
func TestBothLayoutsDeliverEveryByteInOrder(t *testing.T) {
	for name, l := range map[string]layout{"packed": packedBuffers(), "whole": wholeBuffers()} {
		t.Run(name, func(t *testing.T) {
			runtime.LockOSThread()
			r, err := open(8, l)
			if err != nil {
				t.Skip(err)
			}
			defer r.Close()
			pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
			if err != nil {
				t.Fatal(err)
			}
			defer unix.Close(pair[0])
			want := make([]byte, 10<<20)
			_, _ = rand.NewChaCha8([32]byte{}).Read(want) // never fails
			go func() {
				peer := os.NewFile(uintptr(pair[1]), "peer")
				defer peer.Close()
				for left := want; len(left) > 0; {
					n, err := peer.Write(left[:min(len(left), 1+rand.IntN(1<<rand.IntN(18)))])
					if left = left[n:]; err != nil {
						return
					}
				}
			}()
			var got []byte
			r.Receive(pair[0], 1)
			for ; len(got) < len(want); r.ReturnBuffers() {
				r.Enter(true)
				for done := range r.Completions() {
					got = append(got, r.Received(done)...)
					if done.Result <= 0 && done.Result != -int32(unix.ENOBUFS) && len(got) < len(want) {
						t.Fatalf("a receive ended with %d", done.Result)
					} else if !done.More() {
						r.Receive(pair[0], 1)
					}
				}
			}
			if !bytes.Equal(got, want) {
				t.Errorf("got %d bytes that differ from the %d sent", len(got), len(want))
			}
		})
	}
}
