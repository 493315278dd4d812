package testkit

import (
	"io"
	"net"
	"sync"
	"testing"
)

// Proxy passes TCP connections on to a server, and breaks them on demand.
type Proxy struct {
	// Addr is where it listens.
	Addr string

	mu      sync.Mutex
	changed sync.Cond
	conns   []net.Conn
	cut     bool
	// allowance is how many more bytes may come from the server, or negative for any number.
	allowance int
}

// NewProxy returns a proxy to an address, which is closed when the test ends.
func NewProxy(t testing.TB, to string) *Proxy {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p := &Proxy{Addr: l.Addr().String(), allowance: -1}
	p.changed.L = &p.mu
	var running sync.WaitGroup
	running.Go(func() {
		for near, err := l.Accept(); err == nil; near, err = l.Accept() {
			far, err := net.Dial("tcp", to)
			if err != nil {
				near.Close()
				continue
			}
			p.change(func() { p.conns = append(p.conns, near, far) })
			running.Go(func() { pass(far, near, far) })
			running.Go(func() { pass(near, far, rationed{p, near}) })
		}
	})
	t.Cleanup(func() {
		l.Close()
		p.Cut()
		running.Wait()
	})
	return p
}

func pass(to, from net.Conn, w io.Writer) {
	_, _ = io.Copy(w, from) // either end may go
	to.Close()
	from.Close()
}

func (p *Proxy) change(alter func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if alter(); p.cut {
		for _, c := range p.conns {
			c.Close()
		}
		p.conns = nil
	}
	p.changed.Broadcast()
}

// Cut closes every connection, and each new one until Mend.
func (p *Proxy) Cut() { p.change(func() { p.cut = true }) }

// StallAfter lets only so many more bytes come from the server, until Mend.
func (p *Proxy) StallAfter(bytes int) { p.change(func() { p.allowance = bytes }) }

// Mend undoes Cut and StallAfter.
func (p *Proxy) Mend() { p.change(func() { p.cut, p.allowance = false, -1 }) }

type rationed struct {
	*Proxy
	to net.Conn
}

func (r rationed) Write(data []byte) (done int, err error) {
	for done < len(data) && err == nil {
		n := len(data) - done
		r.mu.Lock()
		for r.allowance == 0 && !r.cut {
			r.changed.Wait()
		}
		if r.allowance > 0 {
			n = min(n, r.allowance)
			r.allowance -= n
		}
		r.mu.Unlock()
		n, err = r.to.Write(data[done : done+n])
		done += n
	}
	return done, err
}
