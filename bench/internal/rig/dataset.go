package rig

import (
	"fmt"

	"github.com/sorreldb/sorrel/bench/internal/resp"
	"github.com/sorreldb/sorrel/bench/internal/server"
	"github.com/sorreldb/sorrel/bench/internal/template"
)

const (
	// SweepPipeline is the number of commands that are sent at once while data is loaded.
	SweepPipeline = 1024
	// From this size a collection shrinks with -scale; a smaller one keeps its
	// size, and so its encoding, and there are fewer of them instead.
	largeElements = 100_000
)

// A Dataset is what the servers hold before a measurement.
type Dataset struct {
	Fill     string // a template, run once for each element; empty for no data
	Keys     int
	Elements int // per key; 0 for strings
}

// The datasets that several suites use.
var (
	Texts     = Dataset{Fill: "SET key:{key} {data:14}", Keys: 1_000_000}
	Expiring  = Dataset{Fill: "SET key:{key} {data:14} EX 86400", Keys: 1_000_000}
	Counters  = Dataset{Fill: "SET key:{key} {digits:6}", Keys: 1_000_000}
	Values1KB = Dataset{Fill: "SET key:{key} {data:1000}", Keys: 200_000}
	Hashes    = Dataset{Fill: "HSET key:{key} {elem} {data:10}", Keys: 100_000, Elements: 10}
)

// Sized returns the dataset with other numbers of keys and elements.
func (d Dataset) Sized(keys, elements int) Dataset { return Dataset{d.Fill, keys, elements} }

// Scaled applies -scale to an amount of data.
func (r *Rig) Scaled(n int) int { return max(int(float64(n)*r.Scale), 1) }

// Space returns the keys and elements that a dataset has under -scale.
func (r *Rig) Space(d Dataset) template.Space {
	if d.Elements >= largeElements {
		return template.Space{Keys: d.Keys, Elements: r.Scaled(d.Elements)}
	}
	return template.Space{Keys: r.Scaled(d.Keys), Elements: d.Elements}
}

// Load adds a dataset to all the servers.
func (r *Rig) Load(d Dataset) error {
	if d.Fill == "" {
		return nil
	}
	return Sweep(d.Fill, r.Space(d), NoNulls, r.Servers...)
}

// Sweep runs a template once for each element of a space. It renders a batch while the servers run the one before.
func Sweep(text string, space template.Space, want Expectation, servers ...*server.Server) error {
	t, err := template.Parse(text)
	if err != nil {
		return err
	}
	totals, owed := make([]resp.Counts, len(servers)), 0
	exchange := func(next template.Batch) error {
		for i, s := range servers {
			counts, err := s.Await(owed)
			if totals[i].Add(counts); err == nil && next.Commands > 0 {
				err = s.Send(next.Bytes)
			} else if err == nil {
				err = want.Check(totals[i])
			}
			if err != nil {
				return s.Explain(fmt.Errorf("%s: %w", text, err))
			}
		}
		owed = next.Commands
		return nil
	}
	for batch := range t.Sweep(space, SweepPipeline) {
		if err := exchange(batch); err != nil {
			return err
		}
	}
	return exchange(template.Batch{})
}

// KeyCount returns the number of keys in a server's first database.
func KeyCount(s *server.Server) (int, error) { return s.Int("DBSIZE") }

// An Expectation guards against timing reads that find nothing.
type Expectation int

// What the replies must look like.
const (
	NoNulls  Expectation = iota // no reply is or holds a null or an empty array
	NoZeros                     // nor is it 0, the miss of a command that counts
	AllNulls                    // every reply is a null or an empty array
)

// Check returns an error if some replies are not as expected.
func (e Expectation) Check(c resp.Counts) error {
	switch {
	case e == AllNulls && c.Nulls != c.Replies:
		return fmt.Errorf("only %d of %d replies were misses", c.Nulls, c.Replies)
	case e != AllNulls && c.Nulls > 0:
		return fmt.Errorf("%d misses in %d replies", c.Nulls, c.Replies)
	// Two connections may now and then remove the same element at once.
	case e == NoZeros && c.Zeros > c.Replies/100:
		return fmt.Errorf("%d of %d replies were 0", c.Zeros, c.Replies)
	}
	return nil
}
