package script

import (
	"container/list"
	"crypto/sha1"
	"encoding/hex"
	"sync/atomic"
)

const (
	// DigestLen is the length of a script's name.
	DigestLen = 2 * sha1.Size

	maxEvalScripts = 500
	maxCacheBytes  = 128 << 20
	// What a compiled text is taken to cost: a fixed part, and so much for each byte of source.
	compiledBytes   = 1024
	compiledPerByte = 12
)

// Cache holds compiled scripts. When it is full, the least recently used goes: first of those that came only by EVAL,
// which their clients send again anyway, and then of those that were loaded.
type Cache struct {
	options Options
	world   *world

	byDigest          map[string]*cached
	evaluated, loaded list.List // of *cached, the last used first
	bytes             int

	// Evictions counts the scripts that made room for others.
	Evictions atomic.Int64
}

type cached struct {
	Program
	bytes int
	queue *list.List
	place *list.Element
}

func compiledSize(source string) int { return compiledBytes + compiledPerByte*len(source) }

func appendDigest(dst, text []byte) []byte {
	sum := sha1.Sum(text)
	return hex.AppendEncode(dst, sum[:])
}

// Size returns the number of scripts, and an estimate of their memory.
func (c *Cache) Size() (scripts, bytes int) { return len(c.byDigest), c.bytes }

// Has reports whether there is a script with a digest, in either case. It changes nothing.
func (c *Cache) Has(digest []byte) bool { return c.lookUp(digest) != nil }

func (c *Cache) lookUp(digest []byte) *cached {
	if s := c.byDigest[string(digest)]; s != nil || len(digest) != DigestLen {
		return s
	}
	var room [DigestLen]byte
	return c.byDigest[string(appendLower(room[:0], digest))]
}

// Find returns the script with a digest, or nil.
func (c *Cache) Find(digest []byte) *Program {
	s := c.lookUp(digest)
	if s == nil {
		return nil
	}
	s.queue.MoveToFront(s.place)
	return &s.Program
}

// Compile returns the script with a source, for EVAL.
func (c *Cache) Compile(source []byte) (*Program, error) { return c.add(source, &c.evaluated) }

// Load is Compile for a script that will be called by its digest.
func (c *Cache) Load(source []byte) (*Program, error) { return c.add(source, &c.loaded) }

func (c *Cache) add(source []byte, queue *list.List) (*Program, error) {
	var room [DigestLen]byte
	digest := appendDigest(room[:0], source)
	if s := c.byDigest[string(digest)]; s != nil {
		if s.queue == &c.evaluated && queue == &c.loaded {
			s.queue.Remove(s.place)
			s.queue, s.place = queue, queue.PushFront(s)
		}
		s.queue.MoveToFront(s.place)
		return &s.Program, nil
	}
	s, err := c.compile(string(digest), string(source))
	if err != nil {
		return nil, err
	}
	if queue == &c.evaluated && queue.Len() == maxEvalScripts {
		c.evict()
	}
	for c.bytes+s.bytes > maxCacheBytes && len(c.byDigest) > 0 {
		c.evict()
	}
	s.queue, s.place = queue, queue.PushFront(s)
	c.byDigest[s.Name], c.bytes = s, c.bytes+s.bytes
	return &s.Program, nil
}

func (c *Cache) compile(digest, source string) (*cached, error) {
	flags, text, err := parseScript(source)
	if err != nil {
		return nil, err
	}
	if c.world == nil {
		c.world, c.byDigest = newScriptWorld(c.options), map[string]*cached{}
	}
	body, err := c.world.state.Compile("@user_script", text)
	if err != nil {
		return nil, errorf("ERR Error compiling script (new function): %v", err)
	}
	return &cached{Program: Program{Name: digest, Flags: flags, world: c.world, body: body}, bytes: compiledSize(source)}, nil
}

func (c *Cache) evict() {
	queue := &c.evaluated
	if queue.Len() == 0 {
		queue = &c.loaded
	}
	s := queue.Remove(queue.Back()).(*cached)
	delete(c.byDigest, s.Name)
	c.bytes -= s.bytes
	c.Evictions.Add(1)
}

// Flush removes every script.
func (c *Cache) Flush() {
	c.world, c.byDigest, c.bytes = nil, nil, 0
	c.evaluated.Init()
	c.loaded.Init()
}
