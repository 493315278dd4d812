package config

import (
	"strings"
	"sync"
	"sync/atomic"

	"github.com/sorreldb/sorrel/internal/glob"
)

// A Store holds one server's settings. It is safe for concurrent use.
type Store struct {
	current atomic.Pointer[Values]

	// Fixed by Load.
	file        string
	startDir    string
	origins     map[*setting]origin
	unsupported []error
	lines       map[string][]Line
	aclFile     string // absolute, so that it does not move with dir

	mu        sync.Mutex // orders changes and guards hooks; readers never take it
	hooks     []func(old, next *Values) error
	followers []func(old, next *Values)

	rewriting sync.Mutex // apart from mu, so that Set never waits for the disk
}

// A Pair is a setting's name and its value as text.
type Pair struct{ Name, Value string }

// Current returns the latest snapshot, at the cost of one atomic load.
func (st *Store) Current() *Values { return st.current.Load() }

// File returns the absolute path of the configuration file, or "" without one.
func (st *Store) File() string { return st.file }

// Given reports whether a setting was named at start, in the file or by a flag.
func (st *Store) Given(name string) bool {
	_, given := st.origins[lookup(name)]
	return given
}

// Get answers CONFIG GET. An alias counts as a name of its own, and no name is
// listed twice. An exact name is echoed in the case it was asked in, and is the
// only way to see a hidden setting.
func (st *Store) Get(patterns ...string) []Pair {
	v := st.Current()
	var pairs []Pair
	listed := make(map[string]bool)
	add := func(name string, s *setting) {
		if key := lower(name); !listed[key] {
			listed[key] = true
			pairs = append(pairs, Pair{name, s.shown(v)})
		}
	}
	for _, pattern := range patterns {
		if !strings.ContainsAny(pattern, "*?[") {
			if s := lookup(pattern); s != nil {
				add(pattern, s)
			}
			continue
		}
		wildcard := []byte(pattern)
		for _, s := range settings {
			for _, name := range s.names() {
				if !s.is(hidden) && glob.MatchFold(wildcard, []byte(name)) {
					add(name, s)
				}
			}
		}
	}
	return pairs
}
