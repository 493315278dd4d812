package streamcmd

import (
	"bytes"
	"slices"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
)

// maxAwaitedClaims limits the reply to an XREADGROUP with CLAIM that had to wait.
const maxAwaitedClaims = 1000

// streamWait is a blocked XREAD or XREADGROUP.
type streamWait struct {
	streamRead
	positions []readPosition
}

func blockOnStreams(c *handler.Call, r streamRead, positions []readPosition) error {
	w := &streamWait{r, slices.Clone(positions)}
	w.group, w.consumer = bytes.Clone(r.group), bytes.Clone(r.consumer)
	if w.claims {
		// Many entries can fall due at once, and they are served with the shard locked.
		w.limit = min(w.limit, maxAwaitedClaims)
	}
	return c.Server.Block(handler.Wait{Sources: len(c.Keys), Timeout: r.timeout, ReadyAt: w.readyAt, NeedsKeys: r.grouped, Take: w.take})
}

// readyAt returns when a key will end the wait, with entries or an error, unless it changes first.
func (w *streamWait) readyAt(e *engine.Entry, i int) int64 {
	const now, never = 0, engine.Never
	if !w.grouped {
		if e.Exists() && e.Kind() == keyspace.Stream {
			if entries := w.positions[i].reader(openStream(e)); entries.Next() {
				return now
			}
		}
		return never
	}
	if e.Exists() && e.Kind() != keyspace.Stream {
		return now
	}
	g, ok := findGroup(e, w.group)
	if !ok {
		return now
	}
	if entries := g.stream.After(g.LastID); entries.Next() {
		return now
	}
	if w.claims {
		for pending := range g.ClaimOrder() {
			if g.stream.Has(pending.ID) {
				return pending.DeliveredAt + min(w.minIdle, never-pending.DeliveredAt)
			}
			g.Retire(&pending)
		}
	}
	return never
}

// take reads Keys[i], and any others that the same transaction has made ready.
func (w *streamWait) take(c *handler.Call, i int) error {
	chosen := func(other int) bool { return other == i || c.Tx.IsReady(&c.Keys[other]) }
	for other := range c.Keys {
		if chosen(other) {
			if _, err := w.open(c.Tx.Read(&c.Keys[other])); err != nil {
				return err
			}
		}
	}
	_, err := w.replyStreams(c, w.positions, chosen)
	return err
}
