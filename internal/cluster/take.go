package cluster

import (
	"context"

	"github.com/sorreldb/sorrel/internal/cluster/transfer"
	"github.com/sorreldb/sorrel/internal/group"
	"github.com/sorreldb/sorrel/internal/slot"
)

// receiver is a goroutine that reads a stream.
type receiver struct {
	cancel context.CancelFunc
	done   chan struct{}
}

// stopReceiving needs l.deciding.
func (l *leader) stopReceiving() {
	if r := l.receiver; r != nil {
		r.cancel()
		<-r.done
		l.receiver = nil
	}
}

// serveSource answers the leader of a group that has slots for this one.
func (l *leader) serveSource(s *group.Stream, r request) {
	err := l.inCluster(r)
	switch {
	case err != nil:
	case r.Piece == nil || r.Piece.To != l.self:
		err = refusal("the slots are meant for another group")
	case r.Do == doOffer:
		err = l.weigh(*r.Piece, r.Bytes)
	case r.Do == doOwn:
		err = l.own(*r.Piece)
	default:
		l.learn(r.Map)
		l.take(s, *r.Piece)
		return
	}
	l.reply(s, answer{}, err)
}

// weigh refuses a piece that is bound to fail, before the map or any data is touched.
func (l *leader) weigh(p Piece, bytes int) error {
	m, h, _ := l.state()
	limit, evicts := l.engine.Limit().Bytes, l.config.Current().MaxMemoryPolicy != "noeviction"
	if limit > 0 && !evicts && l.engine.Memory().Used+bytes > limit {
		return refuse("it has no room under its maxmemory for about %d bytes more", bytes)
	}
	return l.mayTake(h, m, p)
}

func (l *leader) mayTake(h holding, m *Map, p Piece) error {
	switch {
	case h.Cluster != m.Cluster:
		return refusal("it has not joined the cluster")
	case h.Fenced:
		return errFenced
	case l.instance.Importing():
		return errImporting
	case !h.Served.Intersect(p.Slots).Empty():
		return refuse("it serves the slots %v already", h.Served.Intersect(p.Slots))
	}
	return nil
}

// take writes a piece's keys into its slots, which stay hidden.
func (l *leader) take(s *group.Stream, p Piece) {
	ctx, cancel := context.WithCancel(l.ctx)
	defer cancel()
	r := &receiver{cancel, make(chan struct{})}
	defer close(r.done)
	defer context.AfterFunc(ctx, func() { _ = s.Close() })()
	if !l.reply(s, answer{}, l.prepare(p, r)) {
		return
	}
	s.SetPatience(max(transferPatience, silentTimeouts*l.timeout))
	if err := transfer.Receive(ctx, l.instance, p.Slots, s); err != nil && ctx.Err() == nil {
		l.logger.Warn("Taking slots has failed, and their source will try again", "slots", p.Slots.String(), "error", err)
	}
}

// prepare records that a piece is on its way, and leaves its slots empty and to one receiver.
func (l *leader) prepare(p Piece, r *receiver) error {
	l.deciding.Lock()
	defer l.deciding.Unlock()
	err := l.decideLocked(func(h *holding, m *Map) error {
		if p.Number <= max(h.In.Number, h.Changed) || m.hasEnded(p.Number) || !m.hasEnded(h.In.Number) {
			return refusal("the attempt has been overtaken by another")
		}
		h.In = intake{Piece: p}
		return l.mayTake(*h, m, p)
	})
	if err != nil {
		return err
	}
	l.stopReceiving()
	l.receiver, l.swept = r, slot.Set{}
	return l.drop(p.Slots)
}

// own serves a piece that its source has released.
func (l *leader) own(p Piece) error {
	return l.confirm(l.decide(func(h *holding, m *Map) error {
		switch {
		case h.In == intake{p, true} || m.hasEnded(p.Number) || max(h.In.Number, h.Changed) > p.Number:
			return nil // it is an old request, and the slots may have moved on
		case h.Fenced:
			return errFenced
		case h.In.Piece != p:
			return refusal("it has lost part of its log, and the keys that it had taken")
		}
		l.stopReceiving()
		h.Served, h.Changed, h.In.Owned = h.Served.Union(p.Slots), p.Number, true
		return nil
	}))
}
