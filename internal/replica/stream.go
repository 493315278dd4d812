package replica

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/sorreldb/sorrel/internal/bell"
	"github.com/sorreldb/sorrel/internal/piecewise"
)

const (
	readBytes = 256 << 10
	// maxTransactionBytes limits one command or transaction of the stream, which is held until all of it has come.
	maxTransactionBytes = 4 << 30

	ackEvery = time.Second
	// While the disk is behind, a replica looks this often whether it has caught up.
	syncedCheckEvery = 50 * time.Millisecond
)

// Applier runs a primary's stream, for one goroutine.
type Applier interface {
	// Apply runs the whole commands and transactions at the start of input, and returns their size. The next call's
	// input must start with the rest. An error is the context's, or else names a command that cannot be run.
	Apply(input []byte) (int, error)
	Close()
}

// Source is a stream as its Applier sees it.
type Source struct {
	// Context is tested once the gate has been passed, and nothing is applied after it has ended.
	Context         context.Context
	Addr, LocalAddr string
	// DB is the database that the stream starts in.
	DB int
	// Applied is told of each run of commands before the gate can close behind them. It does not wait.
	Applied func(Progress)
	// Kill closes the connection.
	Kill func()
}

// Progress is a part of the stream that has been applied.
type Progress struct {
	Bytes []byte
	// DB is the database at its end, and Position the journal's.
	DB       int
	Position int64
	// AckWanted means that the primary has asked how far the replica is.
	AckWanted bool
}

// stream applies what the primary sends, until that fails.
func (s *session) stream() error {
	n, ackWanted := s.node, bell.New()
	n.mu.Lock()
	db := n.backlog.db
	n.mu.Unlock()
	applier := n.Host.NewApplier(Source{
		Context: s.ctx, Addr: s.conn.RemoteAddr().String(), LocalAddr: s.conn.LocalAddr().String(), DB: db,
		Kill: func() { go s.conn.Close() },
		Applied: func(p Progress) {
			if s.record(p); p.AckWanted {
				ackWanted.Ring()
			}
		},
	})
	defer applier.Close()
	s.link.enter(connected, nil)
	var acknowledging sync.WaitGroup
	defer acknowledging.Wait()
	defer s.cancel()
	acknowledging.Go(func() { s.acknowledge(ackWanted) })
	return s.apply(applier)
}

func (s *session) apply(applier Applier) error {
	usual := make([]byte, readBytes)
	for buf, held := usual, 0; ; {
		if held == len(buf) {
			if int64(held) >= maxTransactionBytes {
				return permanent{errors.New("the primary has sent a transaction of over 4 GB")}
			}
			larger := make([]byte, 2*held)
			piecewise.Copy(larger, buf)
			buf = larger
		}
		n, err := s.Read(buf[held:min(len(buf), held+readBytes)])
		if err != nil {
			return fmt.Errorf("reading the primary's stream: %w", err)
		}
		held += n
		done, err := applier.Apply(buf[:held])
		switch rest := buf[done:held]; {
		case s.ctx.Err() != nil:
			return s.ctx.Err()
		case err != nil:
			return permanent{err}
		case done > 0:
			// What is left is part of the last read.
			buf, held = usual, copy(usual, rest)
		}
	}
}

// record adds what has been applied to the backlog.
func (s *session) record(p Progress) {
	n, b := s.node, &s.node.backlog
	var own []byte
	if len(p.Bytes) > readBytes {
		own = make([]byte, len(p.Bytes))
		piecewise.Copy(own, p.Bytes)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.link != s.link || !b.open {
		return // what changes no data can be applied after a change of role
	}
	if b.reveal(p.Position); own != nil {
		b.adopt(own)
	} else {
		b.write(p.Bytes)
	}
	b.db = p.DB
	n.stats.BytesIn += int64(len(p.Bytes))
	n.flush()
}

// mark is a place in the stream, and the same in the journal.
type mark struct{ offset, position int64 }

// acknowledge tells the primary how far the replica has come, once a reply to a client could tell the same.
func (s *session) acknowledge(wanted <-chan struct{}) {
	n, settled := s.node, bell.New()
	// Syncing lags, so it is checked for one mark until that has been reached.
	synced, unsynced := int64(-1), mark{offset: -1}
	sentSynced, sentAt := synced, time.Now()
	for asked := true; ; {
		n.mu.Lock()
		applied := mark{n.backlog.end, n.backlog.position}
		n.mu.Unlock()
		for !n.Host.Settled(applied.position, func() { settled.Ring() }) {
			select {
			case <-settled:
			case <-s.ctx.Done():
				return
			}
		}
		pause := ackEvery
		if n.Config.Current().AppendOnly {
			if n.Store.Durable(applied.position) {
				synced = applied.offset
			} else if pause = syncedCheckEvery; unsynced.offset <= synced {
				unsynced = applied
			} else if n.Store.Durable(unsynced.position) {
				synced, unsynced = unsynced.offset, applied
			}
		}
		if s.ctx.Err() != nil {
			return // the writes may have been lost rather than settled
		}
		if asked || synced != sentSynced || time.Since(sentAt) >= ackEvery {
			sentSynced, sentAt = synced, time.Now()
			if s.Acknowledge(applied.offset, synced) != nil {
				s.conn.Close()
				return
			}
		}
		select {
		case <-wanted:
			asked = true
		case <-time.After(pause):
			asked = false
		case <-s.ctx.Done():
			return
		}
	}
}
