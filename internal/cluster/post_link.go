package cluster

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/sorreldb/sorrel/internal/bell"
	"github.com/sorreldb/sorrel/internal/group"
	"github.com/sorreldb/sorrel/internal/sleep"
)

// postPatience is how long a node may take no messages, or show no sign of life, before its stream is given up.
const postPatience = 4 * time.Second

// postLink takes messages to one node.
type postLink struct {
	post *post
	to   recipient
	stop context.CancelFunc
	wake bell.Bell

	mu     sync.Mutex
	queue  []bundle
	queued int // bytes
}

func (p *post) startLink(ctx context.Context, running *sync.WaitGroup, to recipient) *postLink {
	k := &postLink{post: p, to: to, wake: bell.New()}
	ctx, k.stop = context.WithCancel(ctx)
	running.Go(func() { k.run(ctx) })
	return k
}

// add drops the oldest messages if the node is too far behind.
func (k *postLink) add(bundles []bundle, ownGroup bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, b := range bundles {
		if ownGroup || !b.shard {
			k.queue, k.queued = append(k.queue, b), k.queued+b.weight()
		}
	}
	// The newest is not counted, so that a huge message pushes out no others.
	for len(k.queue) > 1 && k.queued-k.queue[len(k.queue)-1].weight() > maxQueuedBytes {
		k.post.instance.CountDroppedMessages(k.pop().messages)
	}
	k.wake.Ring()
}

// pop needs k.mu.
func (k *postLink) pop() (b bundle) {
	b, k.queue[0] = k.queue[0], bundle{}
	k.queue, k.queued = k.queue[1:], k.queued-b.weight()
	return b
}

// take returns the next messages: one bundle as it is, or several small ones joined in scratch.
func (k *postLink) take(scratch []byte) []byte {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.queue) == 1 || len(k.queue) > 0 && len(k.queue[0].data) > cap(scratch) {
		return k.pop().data
	}
	for len(k.queue) > 0 && len(scratch)+len(k.queue[0].data) <= cap(scratch) {
		scratch = append(scratch, k.pop().data...)
	}
	return scratch
}

func (k *postLink) length() int {
	k.mu.Lock()
	defer k.mu.Unlock()
	return len(k.queue)
}

// run dials only when there is something to send. A node that is down does not get its messages later.
func (k *postLink) run(ctx context.Context) {
	for ctx.Err() == nil {
		waiting := k.length()
		if waiting == 0 {
			select {
			case <-ctx.Done():
			case <-k.wake:
			}
			continue
		}
		cluster, _ := k.post.addressees()
		own := k.post.group.GroupStatus()
		r := request{Do: doPublish, Cluster: cluster, From: &group.Status{Node: own.Node, Group: own.Group}}
		if s, a, err := (caller{peers: k.post.group.Peers(), patience: postPatience}).open(ctx, k.to.group, k.to.address, r); err == nil && a.Done {
			k.pump(ctx, s)
			continue
		} else if err == nil {
			_ = s.Close()
		}
		k.mu.Lock()
		for range min(waiting, len(k.queue)) {
			k.post.instance.CountDroppedMessages(k.pop().messages)
		}
		k.mu.Unlock()
		sleep.For(ctx, 4*askInterval)
	}
}

// pump sends until the stream fails. Each end shows that it lives with empty packets.
func (k *postLink) pump(ctx context.Context, s *group.Stream) {
	ctx, fail := context.WithCancel(ctx)
	var listening sync.WaitGroup
	defer listening.Wait()
	defer s.Close()
	s.SetPatience(postPatience)
	listening.Go(func() {
		defer s.Close()
		defer fail()
		for _, err := s.Receive(); err == nil; _, err = s.Receive() {
		}
	})
	const scratchBytes = 16 << 10
	scratch, pings := make([]byte, 0, scratchBytes), time.NewTicker(postPatience/4)
	defer pings.Stop()
	for ctx.Err() == nil {
		data := k.take(scratch)
		for part := range slices.Chunk(data, bundleBytes) {
			if s.Send(part) != nil {
				return
			}
		}
		if len(data) > 0 {
			continue
		}
		select {
		case <-ctx.Done():
		case <-k.wake:
		case <-pings.C:
			if s.Send(nil) != nil {
				return
			}
		}
	}
}
