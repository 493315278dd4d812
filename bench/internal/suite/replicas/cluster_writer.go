package replicas

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/resp"
	"github.com/sorreldb/sorrel/bench/internal/server"
)

const (
	// Each turn of a slotWriter has one in writerStride of its keys, evenly spread over the slots.
	writerKeys, writerStride = 512, 8
	writerRest               = 2 * time.Millisecond
)

// A slotWriter is a cluster client that increments counters all over the slots, so that it meets whichever are paused.
type slotWriter struct {
	nodes [2]*resp.Client
	keys  []*counter // by slot
}

type counter struct {
	name        string
	slot, value int
	// node serves it, unless it is to be asked of the other once.
	node   int
	asking bool
}

func newSlotWriter(source, target *server.Server) (_ *slotWriter, err error) {
	w := new(slotWriter)
	for i := 0; i < writerKeys && err == nil; i++ {
		c := &counter{name: "counter:" + strconv.Itoa(i)}
		c.slot, err = source.Int("CLUSTER", "KEYSLOT", c.name)
		w.keys = append(w.keys, c)
	}
	slices.SortFunc(w.keys, func(a, b *counter) int { return cmp.Compare(a.slot, b.slot) })
	for i, s := range []*server.Server{source, target} {
		if err == nil {
			w.nodes[i], err = resp.Dial(s.Addr)
		}
	}
	if err == nil {
		err = w.increment(w.keys)
	}
	if err != nil {
		w.close()
	}
	return w, err
}

func (w *slotWriter) close() {
	for _, node := range w.nodes {
		if node != nil {
			node.Close()
		}
	}
}

// start writes until stop, which returns the longest turn.
func (w *slotWriter) start() (stop func() (time.Duration, error)) {
	var (
		stopped atomic.Bool
		longest time.Duration
	)
	ended := make(chan error)
	go func() {
		var err error
		for turn := 0; err == nil && !stopped.Load(); turn++ {
			var keys []*counter
			for i := turn % writerStride; i < len(w.keys); i += writerStride {
				keys = append(keys, w.keys[i])
			}
			began := time.Now()
			err = w.increment(keys)
			longest = max(longest, time.Since(began))
			time.Sleep(writerRest)
		}
		ended <- err
	}()
	return func() (time.Duration, error) {
		stopped.Store(true)
		err := <-ended
		return longest, err
	}
}

// increment sends each node a pipeline, and follows redirections until every key has been written.
func (w *slotWriter) increment(keys []*counter) error {
	for deadline := time.Now().Add(clusterPatience); len(keys) > 0; {
		var (
			requests [2][]byte
			again    []*counter
		)
		for _, c := range keys {
			if c.asking {
				requests[c.asked()] = resp.AppendCommand(requests[c.asked()], "ASKING")
			}
			requests[c.asked()] = resp.AppendCommand(requests[c.asked()], "INCR", c.name)
		}
		if err := cmp.Or(w.nodes[0].Send(requests[0]), w.nodes[1].Send(requests[1])); err != nil {
			return err
		}
		for _, c := range keys {
			if written, err := c.receive(w.nodes[c.asked()]); err != nil {
				return err
			} else if !written {
				again = append(again, c)
			}
		}
		if keys = again; time.Now().After(deadline) {
			return fmt.Errorf("no node takes writes to %d keys", len(keys))
		}
	}
	return nil
}

func (c *counter) asked() int {
	if c.asking {
		return 1 - c.node
	}
	return c.node
}

func (c *counter) receive(node *resp.Client) (written bool, _ error) {
	if c.asking {
		if _, err := node.Receive(); err != nil {
			return false, err
		}
	}
	reply, err := node.Receive()
	switch c.asking = false; {
	case err == nil:
		if c.value++; reply != strconv.Itoa(c.value) {
			return false, fmt.Errorf("%s is %s after %d increments", c.name, reply, c.value)
		}
		return true, nil
	case strings.Contains(err.Error(), "MOVED "):
		c.node = 1 - c.node
	case strings.Contains(err.Error(), "ASK "):
		c.asking = true
	case !strings.Contains(err.Error(), "TRYAGAIN "):
		return false, err
	}
	return false, nil
}
