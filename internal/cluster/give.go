package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sorreldb/sorrel/internal/cluster/transfer"
	"github.com/sorreldb/sorrel/internal/slot"
)

const (
	// A piece has at most so many slots, and ends with the slot that brings it to so many keys or bytes.
	maxPieceSlots = 1024
	pieceKeys     = 128 << 10
	pieceBytes    = 256 << 20
	// holdTimeouts is how many election timeouts a source holds slots for a target that does not answer.
	holdTimeouts = 2
	// maxBackoffTimeouts bounds the pause after failures in a row.
	maxBackoffTimeouts = 8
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

const errImporting refusal = "the group is importing a Redis Cluster"

var errIdle = errors.New("there is nothing to give")

// give carries out the moves from this group, a piece at a time.
func (l *leader) give() {
	for turn, backoff := 0, askInterval; l.ctx.Err() == nil; {
		m, h, changed := l.state()
		switch err := l.giveNext(m, h, turn); {
		case err == nil:
		case errors.Is(err, errIdle):
			l.problem.Store(nil)
			backoff = askInterval
			l.await(changed, maxBackoffTimeouts*l.timeout)
		case errors.Is(err, errNotNow):
			l.await(changed, l.timeout)
		case l.ctx.Err() == nil:
			if old := l.problem.Swap(new(err.Error())); old == nil || *old != err.Error() {
				l.logger.Warn("Cannot move slots just now", "error", err)
			}
			l.restUnlessOrdered(m.Order, backoff)
			// Another target gets its turn.
			turn, backoff = turn+1, min(2*backoff, maxBackoffTimeouts*l.timeout)
			continue
		}
		if _, now, _ := l.state(); now.Changed != h.Changed {
			l.problem.Store(nil)
			backoff = askInterval
		}
	}
}

// restUnlessOrdered waits for some time, or until an operator has asked for something else.
func (l *leader) restUnlessOrdered(order string, d time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end) && l.ctx.Err() == nil; {
		m, _, changed := l.state()
		if m.Order != order {
			return
		}
		l.await(changed, time.Until(end))
	}
}

// giveNext finishes what an earlier attempt or leader has left, or else tries a new piece.
func (l *leader) giveNext(m *Map, h holding, turn int) error {
	if m == nil || m.Cluster != h.Cluster {
		return errIdle
	}
	if !m.hasEnded(h.Out.Number) {
		return l.conclude(l.ctx, h.Out)
	}
	if p, busy := m.pieceOf(l.self); busy && p.From == l.self {
		return l.abandon(p)
	}
	moves := slices.DeleteFunc(slices.Clone(m.Moves), func(move Move) bool { return move.From != l.self })
	if len(moves) == 0 || h.Fenced {
		return errIdle
	}
	if _, busy := m.pieceOf(l.self); !busy {
		for i := range moves {
			move := moves[(turn+i)%len(moves)]
			if _, busy := m.pieceOf(move.To); !busy {
				to, _ := m.Group(move.To)
				return about(to, l.attempt(m, h, move))
			}
		}
	}
	return errNotNow
}

func about(target Group, err error) error {
	if err != nil {
		return fmt.Errorf("moving slots to %v: %w", target, err)
	}
	return nil
}

// cut returns the first piece of a move, and about how much memory that takes.
func (l *leader) cut(whole Move) (part Move, bytes int) {
	counts, total, keys := l.engine.SlotCounts(), 0, 0
	for _, count := range counts {
		total += count
	}
	perKey := float64(l.engine.Memory().Used) / float64(max(1, total))
	part = Move{From: whole.From, To: whole.To}
	for i, n := range slices.Collect(whole.Slots.All()) {
		if i == maxPieceSlots || keys >= pieceKeys || bytes >= pieceBytes {
			break
		}
		part.Slots.Add(n)
		keys += counts[n]
		bytes = int(float64(keys) * perKey)
	}
	return part, bytes
}

// attempt takes one piece from its beginning to its end.
func (l *leader) attempt(m *Map, h holding, whole Move) error {
	if l.instance.Importing() {
		return errImporting
	}
	// The holding is about to forget its last piece, so the group's own map must have it.
	if err := l.keepMap(); err != nil {
		return err
	}
	part, bytes := l.cut(whole)
	if _, err := l.ask(l.ctx, part.To, request{Do: doOffer, Piece: &Piece{Move: part}, Bytes: bytes}); err != nil {
		return err
	}
	a, err := l.ask(l.ctx, m.Keeper, request{Do: doBegin, Piece: &Piece{Move: part}, Version: max(m.Version, h.Out.Number, h.Changed)})
	if err != nil {
		return fmt.Errorf("asking the map's keeper: %w", err)
	}
	p := Piece{a.Map.Version, part}
	l.step(Begun)
	err = l.handOver(p, a.Map)
	if _, now, _ := l.state(); now.Out.Piece != p {
		err = errors.Join(err, l.abandon(p))
	}
	return err
}

// handOver copies a piece and releases it. It returns nil only if the piece has ended.
func (l *leader) handOver(p Piece, m *Map) error {
	ctx, cancel := context.WithCancelCause(l.ctx)
	defer cancel(nil)
	l.running.Go(func() { l.cancelIfUnwanted(ctx, cancel, p) })
	s, _, _, err := l.caller().tryOnce(ctx, p.To, l.addresses(p.To), request{Do: doTake, Cluster: m.Cluster, Piece: &p, Map: m})
	if err != nil {
		return causeOr(ctx, err)
	}
	l.step(Taken)
	s.SetPatience(max(transferPatience, silentTimeouts*l.timeout))
	sender := transfer.Start(ctx, l.instance, p.Slots, s)
	defer sender.Close()
	if err := sender.CatchUp(); err != nil {
		return causeOr(ctx, err)
	}
	l.step(Copied)
	if err := l.switchOwner(ctx, cancel, p, sender); err != nil {
		return causeOr(ctx, err)
	}
	l.logger.Info("Moved slots", "slots", p.Slots.String(), "to", fmt.Sprintf("%012x", p.To), "keys", sender.Progress().Keys)
	return l.end(l.ctx, outcome{p, true})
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

var errSlow = errors.New("it has not confirmed the last writes in time")

// switchOwner is all that happens while a piece's slots are held.
func (l *leader) switchOwner(ctx context.Context, cancel context.CancelCauseFunc, p Piece, sender *transfer.Sender) error {
	impatience := time.AfterFunc(holdTimeouts*l.timeout, func() { cancel(errSlow) })
	defer impatience.Stop()
	began, held := time.Now(), p.Slots
	if l.faults.SkipHold {
		held = slot.Set{}
	}
	release, err := l.instance.HoldSlots(ctx, held)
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
	return l.haveOwned(ctx, p)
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
	return l.end(l.ctx, outcome{Piece: p})
}

// conclude tells those concerned of an outcome. It may be repeated, by any leader, at any time.
func (l *leader) conclude(ctx context.Context, o outcome) error {
	if o.Released {
		if err := l.haveOwned(ctx, o.Piece); err != nil {
			return fmt.Errorf("the slots %v are served by no one until their target takes them: %w", o.Slots, err)
		}
	}
	return l.end(ctx, o)
}

func (l *leader) haveOwned(ctx context.Context, p Piece) error {
	_, err := l.ask(ctx, p.To, request{Do: doOwn, Piece: &p})
	if err == nil {
		l.step(Owned)
	}
	return err
}

func (l *leader) end(ctx context.Context, o outcome) error {
	m, _, _ := l.state()
	a, err := l.ask(ctx, m.Keeper, request{Do: doEnd, Outcome: &o})
	if err == nil && !a.Map.hasEnded(o.Number) {
		err = errors.New("it has lost part of its log")
	}
	if err != nil {
		return fmt.Errorf("telling the map's keeper: %w", err)
	}
	l.step(Ended)
	return nil
}
