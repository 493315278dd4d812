package cluster

import (
	"context"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/sorreldb/sorrel/internal/bell"
	"github.com/sorreldb/sorrel/internal/command"
	"github.com/sorreldb/sorrel/internal/group"
)

const (
	// maxQueuedBytes bounds the messages that wait for a commit, and those that wait for each node. The nodes' queues
	// share their bytes, and keep the newest. A larger message passes if it is alone.
	maxQueuedBytes = 32 << 20
	// bundleBytes is the size at which a bundle is closed, and into which a larger one is cut.
	bundleBytes = 256 << 10
	// bundleOverheadBytes is about what a bundle costs besides its messages.
	bundleOverheadBytes = 128
)

// bundle is consecutive messages that have the same audience and wait for the same commit. Each is a byte that is 1 for a
// shard channel, then the channel and the message, each after its length.
type bundle struct {
	data     []byte
	messages int
	shard    bool
	after    int64
}

func (b *bundle) add(p command.Publication) {
	kind := byte(0)
	if p.Shard {
		kind = 1
	}
	b.data = append(binary.AppendUvarint(append(b.data, kind), uint64(len(p.Channel))), p.Channel...)
	b.data = append(binary.AppendUvarint(b.data, uint64(len(p.Message))), p.Message...)
	b.messages++
}

func (b *bundle) weight() int { return len(b.data) + bundleOverheadBytes }

// post carries what clients publish to the other nodes, at most once and in order. No publisher ever waits for it.
type post struct {
	*node
	wake bell.Bell

	queueing sync.Mutex
	queue    []bundle
	queued   int // bytes, with those that the dispatcher has taken and not yet passed on

	addressing sync.Mutex
	cluster    string
	audience   map[recipient]bool // true for the node's own group

	// senders has the stream that is being read for each node.
	receiving sync.Mutex
	senders   map[uint64]*receiver
}

// recipient is another node.
type recipient struct {
	group   uint64
	address string
}

func newPost(n *node) *post {
	p := &post{node: n, wake: bell.New(), senders: map[uint64]*receiver{}}
	n.instance.SetForwarder(p.forward)
	return p
}

// address says where messages go: to some groups, of a cluster unless that is empty.
func (p *post) address(own group.Status, cluster string, groups []Group) {
	audience := map[recipient]bool{}
	for _, g := range groups {
		for _, n := range g.Nodes {
			if n.ID != PublicID(own.Node) {
				audience[recipient{g.ID, n.Address}] = g.ID == own.Group
			}
		}
	}
	p.addressing.Lock()
	p.cluster, p.audience = cluster, audience
	p.addressing.Unlock()
	p.wake.Ring()
}

func (p *post) addressees() (cluster string, audience map[recipient]bool) {
	p.addressing.Lock()
	defer p.addressing.Unlock()
	return p.cluster, p.audience
}

// forward is called on the loops.
func (p *post) forward(m command.Publication) {
	if kept, _ := p.group.Fate(m.After); kept {
		m.After = 0 // so that it can share a bundle
	}
	p.queueing.Lock()
	defer p.queueing.Unlock()
	if p.queued > 0 && p.queued+len(m.Channel)+len(m.Message) > maxQueuedBytes {
		p.instance.CountDroppedMessages(1)
		return
	}
	if last := len(p.queue) - 1; last < 0 || p.queue[last].shard != m.Shard || p.queue[last].after != m.After || len(p.queue[last].data) >= bundleBytes {
		p.queue, p.queued = append(p.queue, bundle{shard: m.Shard, after: m.After}), p.queued+bundleOverheadBytes
		p.wake.Ring()
	}
	b := &p.queue[len(p.queue)-1]
	p.queued -= b.weight()
	b.add(m)
	p.queued += b.weight()
}

// run passes each bundle to the links, once all that it could reveal is committed.
func (p *post) run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	links := map[recipient]*postLink{}
	for {
		select {
		case <-ctx.Done():
			return
		case <-p.wake:
		}
		p.queueing.Lock()
		taken := p.queue
		p.queue = nil
		p.queueing.Unlock()

		_, audience := p.addressees()
		for to, k := range links {
			if _, wanted := audience[to]; !wanted {
				k.stop()
				delete(links, to)
			}
		}
		for len(taken) > 0 && ctx.Err() == nil {
			var ready []bundle
			ready, taken = p.awaitCommitted(ctx, taken)
			for to, ownGroup := range audience {
				if !ownGroup && !slices.ContainsFunc(ready, func(b bundle) bool { return !b.shard }) {
					continue
				}
				if links[to] == nil {
					links[to] = p.startLink(ctx, &running, to)
				}
				links[to].add(ready, ownGroup)
			}
		}
	}
}

// awaitCommitted takes one or more bundles from the front, and returns those of them that do not follow a lost write.
func (p *post) awaitCommitted(ctx context.Context, bundles []bundle) (ready, rest []bundle) {
	p.group.AwaitFate(ctx, bundles[0].after)
	bytes := 0
	for ; len(bundles) > 0; bundles = bundles[1:] {
		kept, known := p.group.Fate(bundles[0].after)
		if !known {
			break
		}
		if bytes += bundles[0].weight(); kept {
			ready = append(ready, bundles[0])
		}
	}
	p.queueing.Lock()
	defer p.queueing.Unlock()
	p.queued -= bytes
	return ready, bundles
}
