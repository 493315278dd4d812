package group

import (
	"net"
	"sync"
	"testing"
)

// network carries the traffic between nodes over real sockets. What is sent across a cut waits, as TCP would have it.
type network struct {
	t       *testing.T
	mu      sync.Mutex
	changed *sync.Cond
	cuts    map[[2]string]bool
	proxies map[[2]string]net.Listener
}

func newNetwork(t *testing.T) *network {
	w := &network{t: t, cuts: map[[2]string]bool{}, proxies: map[[2]string]net.Listener{}}
	w.changed = sync.NewCond(&w.mu)
	t.Cleanup(func() {
		w.heal()
		for _, l := range w.proxies {
			_ = l.Close()
		}
	})
	return w
}

// route returns the address of the proxy between two nodes.
func (w *network) route(from, to string) string {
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

func (w *network) accept(l net.Listener, from, to string) {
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

func (w *network) copy(from, to net.Conn, way [2]string) {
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

func (w *network) cut(from, to string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.cuts[[2]string{from, to}] = true
}

func (w *network) heal() {
	w.mu.Lock()
	defer w.mu.Unlock()
	clear(w.cuts)
	w.changed.Broadcast()
}
