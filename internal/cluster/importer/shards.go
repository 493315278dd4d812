package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/sorreldb/sorrel/internal/client"
	"github.com/sorreldb/sorrel/internal/slot"
)

// shard is some slots, and the node that takes their writes.
type shard struct {
	id, addr string
	slots    slot.Set
}

// sameSlots reports whether two lists divide the slots alike.
func sameSlots(a, b []shard) bool {
	return slices.EqualFunc(a, b, func(a, b shard) bool { return a.slots == b.slots })
}

var errMalformedSlots = errors.New("its reply to CLUSTER SLOTS is malformed")

// parseShards reads the reply of the node at an address to CLUSTER SLOTS. Shards are in the order of their first slots.
func parseShards(reply client.Reply, from string) (shards []shard, addrs []string, err error) {
	ownHost, _, _ := net.SplitHostPort(from)
	if slices.ContainsFunc(reply.Items, func(run client.Reply) bool { return len(run.Items) < 3 }) {
		return nil, nil, errMalformedSlots
	}
	next := int64(0)
	for _, run := range slices.SortedFunc(slices.Values(reply.Items), func(a, b client.Reply) int {
		return cmp.Compare(a.Items[0].Int(), b.Items[0].Int())
	}) {
		first, last := run.Items[0].Int(), run.Items[1].Int()
		if first > next {
			break
		} else if first < next || last < first || last >= slot.Count {
			return nil, nil, errMalformedSlots
		}
		for i, node := range run.Items[2:] {
			if len(node.Items) < 3 {
				return nil, nil, errMalformedSlots
			}
			id, addr := node.Items[2].Text, net.JoinHostPort(cmp.Or(node.Items[0].Text, ownHost), node.Items[1].Text)
			if addrs = append(addrs, addr); i > 0 {
				continue
			}
			at := slices.IndexFunc(shards, func(s shard) bool { return s.id == id })
			if at < 0 {
				at, shards = len(shards), append(shards, shard{id: id, addr: addr})
			}
			shards[at].slots = shards[at].slots.Union(slot.SetOf(slot.Range{First: slot.Slot(first), Last: slot.Slot(last)}))
		}
		next = last + 1
	}
	if next < slot.Count {
		return nil, nil, fmt.Errorf("no node serves slot %d", next)
	}
	return shards, addrs, nil
}

// survey returns the shards, as the first node that can describes them.
func (n *nodes) survey(ctx context.Context) (shards []shard, err error) {
	n.mu.Lock()
	known := slices.Clone(n.known)
	n.mu.Unlock()
	for _, addr := range known {
		if shards, err = n.surveyAt(ctx, addr); err == nil || ctx.Err() != nil {
			break
		}
	}
	return shards, err
}

func (n *nodes) surveyAt(ctx context.Context, addr string) ([]shard, error) {
	ctx, cancel := context.WithTimeout(ctx, surveyLimit)
	defer cancel()
	reply, err := n.ask(ctx, addr, []string{"CLUSTER", "SLOTS"})
	if err != nil {
		return nil, err
	}
	shards, addrs, err := parseShards(reply, addr)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", addr, err)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	// In a ring, so that askAnother comes to each in turn.
	addrs = slices.Compact(slices.Sorted(slices.Values(append(addrs, addr, n.login.Addr))))
	at := slices.Index(addrs, addr)
	n.known = slices.Concat(addrs[at:], addrs[:at])
	return shards, nil
}

// askAnother has the next survey start elsewhere, since a node that is cut off describes the past.
func (n *nodes) askAnother() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.known = append(n.known[1:], n.known[0])
}

// checkAtRest returns an error if a node's CLUSTER NODES shows a slot whose keys are on their way in or out.
func checkAtRest(addr, description string) error {
	for word := range strings.FieldsSeq(description) {
		if number, _, _ := strings.Cut(word[1:], "-"); word[0] == '[' && (strings.Contains(word, "->-") || strings.Contains(word, "-<-")) {
			return fmt.Errorf("%s is in the middle of moving slot %.5s", addr, number)
		}
	}
	return nil
}
