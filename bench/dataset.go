package main

import (
	"fmt"

	"github.com/sorreldb/sorrel/bench/internal/resp"
	"github.com/sorreldb/sorrel/bench/internal/server"
	"github.com/sorreldb/sorrel/bench/internal/template"
)

const (
	sweepPipeline = 256
	// From this size a collection shrinks with -scale; a smaller one keeps its
	// size, and so its encoding, and there are fewer of them instead.
	largeElements = 100_000
)

// A dataset is what the servers hold before a measurement.
type dataset struct {
	fill     string // a template, run once for each element; empty for no data
	keys     int
	elements int // per key; 0 for strings
}

func (b *bench) scaled(n int) int { return max(int(float64(n)*b.scale), 1) }

func (b *bench) space(d dataset) template.Space {
	if d.elements >= largeElements {
		return template.Space{Keys: d.keys, Elements: b.scaled(d.elements)}
	}
	return template.Space{Keys: b.scaled(d.keys), Elements: d.elements}
}

// preload starts fresh servers that hold d.
func (b *bench) preload(d dataset) error {
	if err := b.startServers(); err != nil || d.fill == "" {
		return err
	}
	return b.sweepAll(d.fill, b.space(d), noNulls)
}

func (b *bench) sweepAll(text string, space template.Space, want expectation) error {
	return all(b.servers, func(s *server.Server) error { return sweep(s, text, space, want) })
}

// sweep runs a template once for each element of a space.
func sweep(s *server.Server, text string, space template.Space, want expectation) error {
	t, err := template.Parse(text)
	if err != nil {
		return err
	}
	var total resp.Counts
	for batch := range t.Sweep(space, sweepPipeline) {
		if err := s.Send(batch.Bytes); err != nil {
			return err
		}
		counts, err := s.Await(batch.Commands)
		if err != nil {
			return fmt.Errorf("%s: %w", text, err)
		}
		total.Add(counts)
	}
	return want.check(total)
}

func keyCount(s *server.Server) (int, error) { return s.Int("DBSIZE") }

// An expectation guards against timing reads that find nothing.
type expectation int

const (
	noNulls  expectation = iota // no reply is or holds a null or an empty array
	noZeros                     // nor is it 0, the miss of a command that counts
	allNulls                    // every reply is a null or an empty array
)

func (e expectation) check(c resp.Counts) error {
	switch {
	case e == allNulls && c.Nulls != c.Replies:
		return fmt.Errorf("only %d of %d replies were misses", c.Nulls, c.Replies)
	case e != allNulls && c.Nulls > 0:
		return fmt.Errorf("%d misses in %d replies", c.Nulls, c.Replies)
	// Two connections may now and then remove the same element at once.
	case e == noZeros && c.Zeros > c.Replies/100:
		return fmt.Errorf("%d of %d replies were 0", c.Zeros, c.Replies)
	}
	return nil
}
