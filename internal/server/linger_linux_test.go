package server

import "testing"

func TestOnlyOneQuickClientEarnsPolling(t *testing.T) {
	one, other := new(conn), new(conn)
	for name, interrupt := range map[string]func(*linger){
		"a slow request": func(g *linger) { g.waited(2 * lingerTime) },
		"another client": func(g *linger) { g.served([]*conn{other}) },
		"two in a turn":  func(g *linger) { g.served([]*conn{one, other}) },
	} {
		var g linger
		for range lingerAfter {
			g.served([]*conn{one})
			g.waited(lingerTime / 2)
		}
		if g.streak < lingerAfter || !g.awaitsClient() {
			t.Fatal("a quick client is not polled for")
		}
		if interrupt(&g); g.streak != 0 {
			t.Errorf("polling goes on after %s", name)
		}
	}
}
