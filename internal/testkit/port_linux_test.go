package testkit

import (
	"net"
	"testing"
)

func TestAFreePortIsNotGivenOutAgain(t *testing.T) {
	reserved := map[string]bool{}
	for range 500 { // by chance alone, two would be the same
		port := FreePort(t)
		if reserved[port] {
			t.Fatalf("port %s was given out twice", port)
		}
		reserved[port] = true
		for _, address := range []string{"127.0.0.1:" + port, "127.0.0.1:0"} {
			l, err := net.Listen("tcp", address)
			if err != nil {
				t.Fatal(err)
			}
			_ = l.Close()
			if _, got, _ := net.SplitHostPort(l.Addr().String()); address == "127.0.0.1:0" && reserved[got] {
				t.Fatalf("a listener was given port %s", got)
			}
		}
	}
}
