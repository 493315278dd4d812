package replica

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/persist/image"
	"github.com/sorreldb/sorrel/internal/rdb"
)

// takeCopy replaces the data with the primary's. The old data is served until all of the new has come and been verified.
func (s *session) takeCopy(a Answer) error {
	n, began := s.node, time.Now()
	s.link.enter(copying, nil)
	file, err := newSpool(n.Config.Current().Dir)
	if err != nil {
		return err
	}
	defer file.discard()
	if err := s.Receive(counter{file, s}, s.copySize.Store); err != nil {
		return fmt.Errorf("receiving a full copy: %w", err)
	}
	defer s.KeepAlive(s.ctx)()
	info, db, err := s.verify(file)
	if err != nil {
		return err
	}
	if err := n.Store.Replace(file, s.copied.Load(), s.makeWay); err != nil {
		return fmt.Errorf("loading a full copy: %w", err)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if s.ctx.Err() == nil {
		n.history, n.asked = history{id: a.ID}, 0
		n.backlog.begin(a.Offset, db)
	}
	n.Logger.Info("Loaded a full copy", "primary", s.link.primary.String(), "keys", info.Keys, "bytes", info.Bytes,
		"took", time.Since(began).Round(time.Millisecond))
	return s.ctx.Err()
}

type counter struct {
	to      io.Writer
	session *session
}

func (c counter) Write(p []byte) (int, error) {
	c.session.copied.Add(int64(len(p)))
	n := c.session.node
	n.mu.Lock()
	n.stats.BytesIn += int64(len(p))
	n.mu.Unlock()
	return c.to.Write(p)
}

// verify reads a copy through without keeping it, and returns the database that the stream after it starts in.
func (s *session) verify(file *spool) (info image.Info, db int, err error) {
	n := s.node
	info, err = n.Store.Verify(s.ctx, file, s.copied.Load())
	if _, unsupported := errors.AsType[rdb.Unsupported](err); unsupported {
		return info, 0, permanent{fmt.Errorf("the primary has data that Sorrel cannot hold: %w", err)}
	} else if err != nil {
		return info, 0, fmt.Errorf("verifying a full copy: %w", err)
	}
	if err := n.Host.CheckLibraries(info.Libraries); err != nil {
		return info, 0, permanent{fmt.Errorf("the primary has a library that Sorrel cannot load: %w", err)}
	}
	db, _ = strconv.Atoi(info.Aux[auxStreamDB]) // without one, the stream starts with a SELECT
	return info, max(db, 0), nil
}

// makeWay is the last that can keep the old data, in case the server's role has changed. Clients cannot change it now.
func (s *session) makeWay() (err error) {
	n := s.node
	n.Engine.Alone(func(tx *engine.Tx) {
		n.mu.Lock()
		defer n.mu.Unlock()
		if err = s.ctx.Err(); err == nil {
			n.forget(tx)
		}
	})
	if err == nil {
		n.awaitSnapshots()
	}
	return err
}
