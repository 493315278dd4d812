package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/sorreldb/sorrel/internal/command"
	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/group"
)

// mapRecord is the group's record with the map: the one that counts in the keeper, and a copy elsewhere.
const mapRecord = "map"

// Options is for Attach.
type Options struct {
	group.Options
	Faults Faults
}

// Faults is set only by tests.
type Faults struct {
	// AtStep is called as a source's leader has taken each step of a piece.
	AtStep func(reign context.Context, s Step)
	// EndHoldEarly lets writes in between a piece's last and its release, to show that the tests notice.
	EndHoldEarly bool
}

// node is what a group's node does beyond its group. Without cluster-enabled, that is only to pass on PUBLISH.
type node struct {
	group    *group.Node
	instance *command.Instance
	engine   *engine.Engine
	config   *config.Store
	logger   *slog.Logger
	enabled  bool
	faults   Faults
	// timeout is the group's election timeout.
	timeout time.Duration
	post    *post

	mu sync.Mutex // never held across I/O, or the gate
	// holding is in step with the data in memory.
	holding holding
	// known is the newest map that the node has heard of, and recorded the one in its group's log. They are nil at first.
	known, recorded *Map
	recordedAt      uint64
	sightings       map[uint64]*sighting
	leader          *leader // nil between reigns
	// changed is closed when there is another holding or map.
	changed chan struct{}
}

// Attach is group.Attach for a node that may also be part of a cluster.
func Attach(o Options) (*group.Node, error) {
	g, err := group.Attach(o.Options)
	if g == nil {
		return nil, err
	}
	n := &node{
		group: g, instance: o.Server.Instance(), engine: o.Server.Engine(), config: o.Config, logger: o.Logger, faults: o.Faults,
		enabled: o.Config.Current().Cluster.Enabled, timeout: g.ElectionTimeout(),
		sightings: map[uint64]*sighting{}, changed: make(chan struct{}),
	}
	n.post = newPost(n)
	g.Extend(n)
	return g, nil
}

func (n *node) caller() caller { return caller{peers: n.group.Peers(), patience: 2 * n.timeout} }

// Announcement implements group.Extension.
func (n *node) Announcement() any {
	if !n.enabled {
		return nil
	}
	return n.instance.Announced()
}

// Run implements group.Extension. It keeps the layout up to date, with a watcher for each other group.
func (n *node) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { n.post.run(ctx) })
	watchers := map[uint64]context.CancelFunc{}
	ticker := time.NewTicker(n.timeout) // for who is reachable, and the offsets
	defer ticker.Stop()
	for ctx.Err() == nil {
		groupChanged := n.group.Changed()
		n.readMap()
		m, _, changed := n.state()
		for id, stop := range watchers {
			if m.group(id) == nil {
				stop()
				delete(watchers, id)
			}
		}
		for i := 0; m != nil && i < len(m.Groups); i++ {
			if id := m.Groups[i].ID; watchers[id] == nil && id != n.group.GroupStatus().Group {
				watching, stop := context.WithCancel(ctx)
				watchers[id] = stop
				running.Go(func() { n.watch(watching, id) })
			}
		}
		n.mu.Lock()
		n.describe()
		n.mu.Unlock()
		select {
		case <-ctx.Done():
		case <-groupChanged:
		case <-changed:
		case <-ticker.C:
		}
	}
}

// state returns the map, which may be nil, the holding, and a channel that is closed when either has changed.
func (n *node) state() (*Map, holding, <-chan struct{}) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.known, n.holding, n.changed
}

// noteChange needs n.mu.
func (n *node) noteChange() {
	n.describe()
	close(n.changed)
	n.changed = make(chan struct{})
}

// readMap takes the map from the group's log. Only that can put the node in another cluster.
func (n *node) readMap() {
	n.mu.Lock()
	defer n.mu.Unlock()
	record, m := n.group.Record(mapRecord), new(Map)
	if record.Version == n.recordedAt || json.Unmarshal(record.Value, m) != nil {
		return
	}
	n.recorded, n.recordedAt = m, record.Version
	if n.known == nil || n.known.Cluster != m.Cluster || n.known.Version <= m.Version {
		n.known = m
		n.noteChange()
	}
}

// learn takes a map, which may be nil, if it is a later one of the node's cluster. Only committed maps are passed around.
func (n *node) learn(m *Map) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if m != nil && n.known != nil && m.Cluster == n.known.Cluster && m.Version > n.known.Version {
		n.known = m
		n.noteChange()
	}
}

// Adopt implements group.Extension.
func (n *node) Adopt(record []byte) error {
	var h holding
	if record != nil && !n.enabled {
		return errors.New("this node's group is, or has been, part of a cluster: start it with --cluster-enabled yes")
	} else if record != nil {
		if err := json.Unmarshal(record, &h); err != nil {
			return fmt.Errorf("reading which slots the group has: %w", err)
		}
	}
	n.adopt(h, false)
	return nil
}

// adopt makes a committed holding the node's. held says that any slots that it loses are held, which saves closing the gate.
// The layout never sends a client here for a slot that is not served yet, or no longer.
func (n *node) adopt(h holding, held bool) {
	_, old, _ := n.state()
	if !h.Served.Minus(old.Served).Empty() {
		n.instance.ServeSlots(old.Served.Union(h.Served))
	}
	n.mu.Lock()
	n.holding = h
	n.noteChange()
	n.mu.Unlock()
	switch {
	case old.Served.Minus(h.Served).Empty():
	case held:
		n.instance.ServeSlots(h.Served)
	default:
		n.engine.Alone(func(*engine.Tx) { n.instance.ServeSlots(h.Served) })
	}
}

// Serve implements group.Extension.
func (n *node) Serve(ctx context.Context, s *group.Stream) {
	var r request
	if s.ReceiveJSON(&r) != nil {
		return
	}
	switch r.Do {
	case doDescribe:
		n.reply(s, answer{Map: n.sightedMap()}, nil)
	case doWatch:
		n.report(ctx, s, r)
	case doPublish:
		n.post.receive(s, r)
	default:
		l := n.enterReign()
		if l == nil {
			n.reply(s, answer{}, errNotLeading)
			return
		}
		defer l.running.Done()
		defer context.AfterFunc(l.ctx, func() { _ = s.Close() })()
		l.serve(s, r)
	}
}

// reply completes an answer by the outcome, and reports whether it has told the other end that the request is done.
func (n *node) reply(s *group.Stream, a answer, outcome error) bool {
	a.Status, a.Done = n.group.GroupStatus(), outcome == nil
	if isRefusal(outcome) {
		a.Refusal = refusal(outcome.Error())
	}
	return s.SendJSON(a) == nil && a.Done
}

// inCluster refuses a request that is meant for another cluster than the node's.
func (n *node) inCluster(r request) error {
	switch m, _, _ := n.state(); {
	case m == nil:
		return ErrNoCluster
	case m.Cluster != r.Cluster:
		return refusal("it is in another cluster")
	}
	return nil
}
