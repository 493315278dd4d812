package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sorreldb/sorrel/internal/cluster/transfer"
	"github.com/sorreldb/sorrel/internal/group"
	"github.com/sorreldb/sorrel/internal/sleep"
)

const (
	// holdTimeouts is how many election timeouts a source holds slots for a target that does not answer.
	holdTimeouts = 2
	// ownerTimeouts is the same once they are released. It leaves time for the target to elect a leader.
	ownerTimeouts = 4
	// transferPatience is how long either end of a piece's data waits to hear from the other.
	transferPatience = 2 * time.Second
)

// Step names a point in a piece's life, as its source sees it.
type Step string

// The steps, in order.
const (
	Begun    Step = "begun"
	Taken    Step = "taken"
	Copied   Step = "copied"
	Drained  Step = "drained"
	Released Step = "released"
	Owned    Step = "owned"
	Ended    Step = "ended"
)

func (l *leader) step(s Step) {
	if l.faults.AtStep != nil {
		l.faults.AtStep(l.ctx, s)
	}
}

// handOver copies a piece and releases it. It returns nil only if the piece has ended.
func (l *leader) handOver(p Piece, m *Map) error {
	ctx, cancel := context.WithCancelCause(l.ctx)
	defer cancel(nil)
	l.running.Go(func() { l.cancelIfUnwanted(ctx, cancel, p) })
	c := l.caller()
	s, _, addresses, err := c.tryOnce(ctx, p.To, l.addresses(p.To), request{Do: doTake, Cluster: m.Cluster, Piece: &p, Map: m})
	if err != nil {
		return causeOr(ctx, err)
	}
	l.step(Taken)
	s.SetPatience(max(transferPatience, silentTimeouts*l.timeout))
	sender := transfer.Start(ctx, l.instance, p.Slots, l.caution, s)
	defer sender.Close()
	if err := sender.CatchUp(); err != nil {
		return causeOr(ctx, err)
	}
	// Clients are not to wait for a handshake.
	if standby, err := c.peers.Open(ctx, addresses[0], c.patience); err == nil {
		c.ready = map[string]*group.Stream{addresses[0]: standby}
	}
	l.step(Copied)
	if err := l.switchOwner(ctx, cancel, p, sender, c); err != nil && l.announced == p.Number {
		return err
	} else if err != nil {
		return causeOr(ctx, err)
	}
	l.logger.Info("Moved slots", "slots", p.Slots.String(), "to", fmt.Sprintf("%012x", p.To), "keys", sender.Progress().Keys)
	return l.end(outcome{p, true})
}

func causeOr(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (l *leader) cancelIfUnwanted(ctx context.Context, cancel context.CancelCauseFunc, p Piece) {
	for ctx.Err() == nil {
		m, _, changed := l.state()
		if !m.wants(p.Move) {
			cancel(errNotNow)
		}
		select {
		case <-ctx.Done():
		case <-changed:
		}
	}
}

var errSlow = errors.New("the slots have been held for too long: the target is slow, or a command on them is")

// switchOwner is all that happens while a piece's slots are held.
func (l *leader) switchOwner(ctx context.Context, cancel context.CancelCauseFunc, p Piece, sender *transfer.Sender, c caller) error {
	impatience := time.AfterFunc(holdTimeouts*l.timeout, func() { cancel(errSlow) })
	defer impatience.Stop()
	began := time.Now()
	release, err := l.instance.HoldSlots(ctx, p.Slots)
	if err != nil {
		return err
	}
	defer func() {
		release()
		l.longestPause.Store(max(l.longestPause.Load(), time.Since(began).Microseconds()))
	}()
	if err := sender.Drain(); err != nil {
		return err
	}
	if l.faults.EndHoldEarly {
		release()
		release = func() {}
	}
	l.step(Drained)
	err = l.decide(func(h *holding, _ *Map) error {
		switch {
		case h.Fenced || p.Number <= max(h.Changed, h.Out.Number) || !p.Slots.Minus(h.Served).Empty():
			return errFenced
		case l.instance.Importing():
			return errImporting
		}
		h.Served, h.Changed, h.Out = h.Served.Minus(p.Slots), p.Number, outcome{p, true}
		return nil
	})
	if err != nil {
		return err
	}
	l.step(Released)
	return l.awaitOwner(c, p)
}

// awaitOwner is for a caller that holds a released piece's slots. Until the target owns them, it would send clients back.
func (l *leader) awaitOwner(c caller, p Piece) (err error) {
	ctx, cancel := context.WithTimeout(l.ctx, ownerTimeouts*l.timeout)
	defer cancel()
	for l.announced = p.Number; ; {
		if err = l.haveOwned(ctx, c, p); err == nil || isRefusal(err) || !sleep.For(ctx, askInterval) {
			return err
		}
	}
}

// abandon decides against a piece that has not been decided. Only after that may the keeper hear so.
func (l *leader) abandon(p Piece) error {
	err := l.decide(func(h *holding, _ *Map) error {
		if p.Number <= h.Out.Number {
			return refuse("the map has piece %d under way, but this group has already decided piece %d", p.Number, h.Out.Number)
		}
		h.Out = outcome{Piece: p}
		return nil
	})
	if err != nil {
		return err
	}
	return l.end(outcome{Piece: p})
}

// conclude tells those concerned of an outcome. It may be repeated, by any leader, at any time.
func (l *leader) conclude(o outcome) (err error) {
	switch {
	case !o.Released || l.owned == o.Number:
	case l.announced == o.Number:
		err = l.haveOwned(l.ctx, l.caller(), o.Piece)
	default:
		var release func()
		if release, err = l.instance.HoldSlots(l.ctx, o.Slots); err == nil {
			err = l.awaitOwner(l.caller(), o.Piece)
			release()
		}
	}
	if err != nil {
		return fmt.Errorf("the slots %v are served by no one until their target takes them: %w", o.Slots, err)
	}
	return l.end(o)
}

func (l *leader) haveOwned(ctx context.Context, c caller, p Piece) error {
	_, h, _ := l.state()
	_, _, err := c.ask(ctx, p.To, l.addresses(p.To), request{Do: doOwn, Cluster: h.Cluster, Piece: &p})
	if err == nil {
		l.owned = p.Number
		l.step(Owned)
	}
	return err
}

func (l *leader) end(o outcome) error {
	m, _, _ := l.state()
	a, err := l.ask(l.ctx, m.Keeper, request{Do: doEnd, Outcome: &o})
	if err == nil && !a.Map.hasEnded(o.Number) {
		err = errors.New("it has lost part of its log")
	}
	if err != nil {
		return fmt.Errorf("telling the map's keeper: %w", err)
	}
	l.step(Ended)
	return nil
}
