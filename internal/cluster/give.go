package cluster

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
)

const (
	// A piece has at most so many slots, and ends with the slot that brings it to so many keys or bytes.
	maxPieceSlots = 1024
	pieceKeys     = 128 << 10
	pieceBytes    = 256 << 20
	// maxBackoffTimeouts bounds the pause after failures in a row.
	maxBackoffTimeouts = 8
)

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
			backoff, l.caution = askInterval, engine.Trusting
			l.await(changed, maxBackoffTimeouts*l.timeout)
		case errors.Is(err, errNotNow):
			l.await(changed, l.timeout)
		case errors.Is(err, engine.ErrUndeclared) && l.caution < engine.Certain:
			l.caution++
			l.logger.Info("Beginning a piece again, and scripts will wait while its large keys are sent", "reason", err)
		case l.ctx.Err() == nil:
			if old := l.problem.Swap(new(err.Error())); old == nil || *old != err.Error() {
				l.logger.Warn("Cannot move slots just now", "error", err)
			}
			if now, h, _ := l.state(); !now.hasEnded(h.Out.Number) {
				backoff = min(backoff, 4*askInterval) // clients, or other moves, wait for its end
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
		return l.conclude(h.Out)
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
