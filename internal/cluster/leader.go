package cluster

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/group"
	"github.com/sorreldb/sorrel/internal/slot"
)

// leader is a node's work for the cluster during one reign.
type leader struct {
	*node
	ctx     context.Context
	reign   group.Reign
	self    uint64 // the group
	running sync.WaitGroup

	// deciding is held while the holding changes, or hidden keys are dropped. It guards the two after it.
	deciding sync.Mutex
	receiver *receiver
	swept    slot.Set // known to be empty
	// mapping is held while the map's record changes. It comes after deciding.
	mapping sync.Mutex

	// announced is the last released piece that give has held for its target, and owned the last that a target has taken.
	announced, owned uint64
	// caution is raised each time that a script spoils a piece, and lasts until there is nothing to give.
	caution engine.Caution

	problem      atomic.Pointer[string]
	longestPause atomic.Int64
}

// Lead implements group.Extension.
func (n *node) Lead(ctx context.Context, r group.Reign) {
	l := &leader{node: n, ctx: ctx, reign: r, self: n.group.GroupStatus().Group}
	n.readMap()
	n.setLeader(l)
	if n.enabled {
		l.running.Go(l.give)
		l.running.Go(func() { l.repeat(l.tend) })
		l.running.Go(func() { l.repeat(l.enrol) })
	}
	<-ctx.Done()
	n.setLeader(nil)
	l.running.Wait()
}

func (n *node) setLeader(l *leader) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.leader = l
}

// enterReign returns nil, or a leader whose reign is not wound up until running.Done.
func (n *node) enterReign() *leader {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.leader != nil {
		n.leader.running.Add(1)
	}
	return n.leader
}

// repeat does some work after each change, and once in each election timeout.
func (l *leader) repeat(work func()) {
	for l.ctx.Err() == nil {
		_, _, changed := l.state()
		work()
		l.await(changed, l.timeout)
	}
}

func (l *leader) await(changed <-chan struct{}, atMost time.Duration) {
	select {
	case <-l.ctx.Done():
	case <-changed:
	case <-time.After(atMost):
	}
}

func (l *leader) serve(s *group.Stream, r request) {
	var a answer
	var err error
	switch r.Do {
	case doInspect:
		a.Details = l.details()
	case doVet:
		err = l.vet(r.Cluster)
	case doCreate, doJoin, doAccept:
		err = l.join(r.Do, r.Map)
	case doOffer, doTake, doOwn:
		l.serveSource(s, r)
		return
	default:
		if err = l.inCluster(r); err == nil {
			a.Map, err = l.changeMap(func(m *Map) (*Map, error) { return m.change(r) })
		}
	}
	l.reply(s, a, err)
}

// ask makes a request of another group, or of this one, and learns any map in the answer.
func (l *leader) ask(ctx context.Context, id uint64, r request) (answer, error) {
	m, _, _ := l.state()
	r.Cluster = m.Cluster
	a, _, err := l.caller().ask(ctx, id, l.addresses(id), r)
	l.learn(a.Map)
	return a, err
}

// decide commits a change to the holding, which has been fenced by the newest map, and then has it take effect.
func (l *leader) decide(change func(h *holding, m *Map) error) error {
	l.deciding.Lock()
	defer l.deciding.Unlock()
	return l.decideLocked(change)
}

func (l *leader) decideLocked(change func(h *holding, m *Map) error) error {
	m, old, _ := l.state()
	next := old
	next.fence(m, l.self)
	if err := change(&next, m); err != nil || next == old {
		return err
	}
	if err := l.reign.Put(group.SlotsRecord, next); err != nil {
		return err
	}
	if next.Fenced && !old.Fenced {
		l.logger.Error("This group is fenced", "reason", errFenced)
	}
	l.adopt(next, next.Out.Released && next.Out != old.Out)
	return nil
}

const errFenced refusal = `the map contradicts the group's log, as it does when a group is restored from a backup. ` +
	`It serves only the slots that both give it, and deletes nothing, until "sorrel cluster accept"`

// tend brings the group into line with the map. What fails is tried again.
func (l *leader) tend() {
	_ = l.keepMap()
	l.deciding.Lock()
	defer l.deciding.Unlock()
	_ = l.decideLocked(func(*holding, *Map) error { return nil })
	m, h, _ := l.state()
	if l.receiver != nil && m.hasEnded(h.In.Number) {
		l.stopReceiving()
	}
	if garbage := h.garbage(m, l.self); garbage != l.swept && l.drop(garbage) == nil {
		l.swept = garbage
	}
}

// drop deletes the keys of slots that are not served, and that nothing is writing to.
func (l *leader) drop(slots slot.Set) (err error) {
	var filled slot.Set
	for n, keys := range l.engine.SlotCounts() {
		if keys > 0 && slots.Has(slot.Slot(n)) {
			filled.Add(slot.Slot(n))
		}
	}
	if filled.Empty() {
		return nil
	}
	l.engine.Alone(func(tx *engine.Tx) {
		if err = errNotLeading; tx.MayWrite() {
			l.instance.DropSlots(tx, filled)
			err = nil
		}
	})
	return err
}

// keepMap records the newest map, if it differs in what a node needs when it restarts with the keeper down.
func (l *leader) keepMap() error {
	l.mapping.Lock()
	defer l.mapping.Unlock()
	m := l.sightedMap()
	l.mu.Lock()
	recorded := l.recorded
	l.mu.Unlock()
	if m == nil || slices.EqualFunc(m.Groups, recorded.Groups, func(a, b Group) bool {
		return a.ID == b.ID && a.Changed == b.Changed && a.Joining == b.Joining && slices.Equal(a.Nodes, b.Nodes)
	}) {
		return nil
	}
	return l.putMap(m)
}

// putMap needs l.mapping.
func (l *leader) putMap(m *Map) error {
	defer l.readMap()
	return l.reign.Put(mapRecord, m)
}

// changeMap is the keeper's work. Whatever it returns held at some time during the call.
func (l *leader) changeMap(change func(*Map) (*Map, error)) (*Map, error) {
	l.mapping.Lock()
	old := l.sightedMap()
	next, refused := old, refuse("this group does not keep the cluster's map")
	if old.Keeper == l.self {
		next, refused = change(old)
	}
	if next != old {
		defer l.mapping.Unlock()
		if err := l.putMap(next); err != nil {
			return nil, err // no one may hear of a map that is not committed
		}
		return next, nil
	}
	l.mapping.Unlock()
	if err := l.reign.Commit(l.ctx); err != nil {
		return nil, err
	}
	return old, refused
}

func (l *leader) details() *Details {
	_, h, _ := l.state()
	d := &Details{Served: h.Served, SlotKeys: l.engine.SlotCounts(), LongestPause: l.longestPause.Load()}
	d.UsedMemory, d.MaxMemory = int64(l.engine.Memory().Used), l.config.Current().MaxMemoryBytes()
	for n, keys := range d.SlotKeys {
		if h.Served.Has(slot.Slot(n)) {
			d.Keys += keys
		} else {
			d.SlotKeys[n] = 0
		}
	}
	if problem := l.problem.Load(); h.Fenced {
		d.Problem = errFenced.Error()
	} else if l.instance.Importing() {
		d.Problem = errImporting.Error()
	} else if problem != nil {
		d.Problem = *problem
	}
	return d
}
