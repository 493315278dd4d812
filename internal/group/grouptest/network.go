package grouptest

import (
	"net"
	"sync"
	"testing"
)

// Network carries the traffic between nodes over real sockets. What is sent across a cut waits, as TCP would have it.
type Network struct {
	mu      sync.Mutex
	changed *sync.Cond
	cuts    map[[2]string]bool
	proxies map[[2]string]net.Listener
}

// NewNetwork returns one that is closed when the test ends.
func NewNetwork(t testing.TB) *Network {
	w := &Network{cuts: map[[2]string]bool{}, proxies: map[[2]string]net.Listener{}}
	w.changed = sync.NewCond(&w.mu)
	t.Cleanup(func() {
		w.Heal()
		w.mu.Lock()
		defer w.mu.Unlock()
		for _, l := range w.proxies {
			_ = l.Close()
		}
	})
	return w
}

// Route returns the address of the proxy between two nodes.
func (w *Network) Route(from, to string) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	pair := [2]string{from, to}
	if w.proxies[pair] == nil {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			panic(err)
		}
		w.proxies[pair] = l
		go w.accept(l, from, to)
	}
	return w.proxies[pair].Addr().String()
}

func (w *Network) accept(l net.Listener, from, to string) {
	for {
		near, err := l.Accept()
		if err != nil {
			return
		}
		far, err := net.Dial("tcp", to)
		if err != nil {
			_ = near.Close()
			continue
		}
		go w.copy(near, far, [2]string{from, to})
		go w.copy(far, near, [2]string{to, from})
	}
}

func (w *Network) copy(from, to net.Conn, way [2]string) {
	defer to.Close()
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		w.mu.Lock()
		for w.cuts[way] {
			w.changed.Wait()
		}
		w.mu.Unlock()
		if _, failure := to.Write(buffer[:n]); err != nil || failure != nil {
			return
		}
	}
}

// Cut stops what goes one way between two addresses.
func (w *Network) Cut(from, to string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.cuts[[2]string{from, to}] = true
}

// Heal undoes every Cut.
func (w *Network) Heal() {
	w.mu.Lock()
	defer w.mu.Unlock()
	clear(w.cuts)
	w.changed.Broadcast()
}
