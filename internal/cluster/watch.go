package cluster

import (
	"context"
	"slices"
	"time"

	"github.com/sorreldb/sorrel/internal/group"
	"github.com/sorreldb/sorrel/internal/sleep"
)

const (
	// reportsPerTimeout is how often in an election timeout a watched node speaks, though nothing has changed.
	reportsPerTimeout = 2
	// silentTimeouts is how long a watcher waits for that.
	silentTimeouts = 2
)

// report tells a watcher of each change. Only the keeper sends each map: with every group doing so, it would come many times.
func (n *node) report(ctx context.Context, s *group.Stream, r request) {
	if err := n.inCluster(r); err != nil || r.From == nil {
		n.reply(s, answer{}, err)
		return
	}
	n.mu.Lock()
	n.sightingOf(r.From.Group).claimed = addressesOf(*r.From)
	n.mu.Unlock()
	ticker := time.NewTicker(n.timeout / reportsPerTimeout)
	defer ticker.Stop()
	for first, sent := true, r.Version; ; first = false {
		groupChanged := n.group.Changed()
		m, _, changed := n.state()
		a, keeps := answer{Version: m.Version}, m.Keeper == n.group.GroupStatus().Group
		if m.Version > sent && (first || keeps) {
			a.Map, sent = m, m.Version
		}
		if !keeps {
			changed = nil
		}
		if m.Cluster != r.Cluster || !n.reply(s, a, nil) {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-groupChanged:
		case <-changed:
		case <-ticker.C:
		}
	}
}

// watch follows another group, at its leader if it can, until ctx ends.
func (n *node) watch(ctx context.Context, id uint64) {
	for deposed, wait := "", askInterval; ; {
		// A round asks each node once, and lasts for as long as one of them leads.
		heard, led, tried := false, false, []string(nil)
		for !led && ctx.Err() == nil {
			rest := slices.DeleteFunc(n.addresses(id), func(address string) bool { return slices.Contains(tried, address) })
			if len(rest) == 0 {
				break
			}
			address := rest[0]
			if address == deposed && len(tried) == 0 {
				address = rest[len(rest)-1]
			}
			var answered bool
			tried = append(tried, address)
			if answered, led = n.listen(ctx, id, tried); led {
				deposed = address
			}
			heard = heard || answered
		}
		if heard {
			wait = askInterval
		} else if ctx.Err() == nil {
			wait = min(2*wait, n.timeout/reportsPerTimeout)
			n.mu.Lock()
			n.sightingOf(id).silent = true
			n.describe()
			n.mu.Unlock()
		}
		if !sleep.For(ctx, wait) {
			return
		}
	}
}

// listen takes the reports of the last node that has been tried, while it leads, or for a while if it knows of no better one.
func (n *node) listen(ctx context.Context, id uint64, tried []string) (answered, led bool) {
	m, _, _ := n.state()
	address, own := tried[len(tried)-1], n.group.GroupStatus()
	s, a, err := n.caller().open(ctx, id, address, request{Do: doWatch, Cluster: m.Cluster, Version: m.Version, From: &own})
	if err != nil {
		return false, false
	}
	defer s.Close()
	s.SetPatience(silentTimeouts * n.timeout)
	for began, lastVersion := time.Now(), uint64(0); err == nil && a.Done; err = s.ReceiveJSON(&a) {
		answered = true
		n.learn(a.Map)
		n.mu.Lock()
		if n.sightingOf(id).note(a.Status, silentTimeouts*n.timeout) {
			n.describe()
		}
		behind := n.known.Version < lastVersion
		if n.mu.Unlock(); behind { // the keeper has had time to send it
			other, _, _ := n.caller().ask(ctx, id, []string{address}, request{Do: doDescribe})
			n.learn(other.Map)
		}
		if !slices.EqualFunc(own.Members, n.group.GroupStatus().Members, sameAddress) {
			break // the other group may be looking for this one where it was
		}
		leader, known := a.Status.Member(a.Status.Leader)
		if a.Status.Leader == a.Status.Node {
			led = true
		} else if led || known && !slices.Contains(tried, leader.Address) || time.Since(began) > n.timeout {
			break
		}
		lastVersion, a = a.Version, answer{}
	}
	return answered, led
}

func sameAddress(a, b group.MemberStatus) bool { return a.Address == b.Address }
