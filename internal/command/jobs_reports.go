package command

import (
	"context"
	"hash/maphash"
	"maps"
	"slices"
	"sync"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/survey"
	"github.com/sorreldb/sorrel/internal/value/stream"
)

const (
	maxBigKeysListed  = 100
	maxPrefixesListed = 1000
	prefixesFollowed  = 4096
	maxPrefixDepth    = 16
	maxSeparatorBytes = 16
)

// report is a task that measures keys, without counting as a use of them.
type report struct {
	keys     []engine.Key
	measured []measuredKey

	mu       sync.Mutex
	findings interface {
		add(measuredKey)
		reply(*Call)
	}
}

type measuredKey struct {
	name []byte
	kind keyspace.Kind
	survey.Size
}

func (r *report) request(key []byte) [][]byte {
	return [][]byte{[]byte("memory"), []byte("usage"), key}
}

func (r *report) visit(ctx context.Context, w *walk, names [][]byte) error {
	defer func() { // a job is remembered, and its names may be huge
		clear(r.keys)
		clear(r.measured[:cap(r.measured)])
	}()
	r.keys = r.keys[:0]
	for _, name := range names {
		r.keys = append(r.keys, engine.Key{Name: name, Hash: w.instance.engine.Hash(name)})
	}
	if err := w.read(ctx, r.keys, r.measure); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, key := range r.measured {
		r.findings.add(key)
	}
	return nil
}

func (r *report) measure(tx *engine.Tx) error {
	r.measured = r.measured[:0]
	for i := range r.keys {
		if tx.Hides(&r.keys[i]) {
			continue
		}
		if err := tx.AffordBytes(len(r.keys[i].Name)); err != nil {
			return err
		}
		if e := tx.Peek(&r.keys[i]); e.Exists() {
			r.measured = append(r.measured, measuredKey{e.Name(), e.Kind(), survey.Size{Bytes: int64(e.MemoryBytes()), Length: lengthOf(e)}})
		}
	}
	return nil
}

func lengthOf(e *engine.Entry) int64 {
	switch kind := e.Kind(); {
	case kind.IsString():
		return int64(len(e.Bytes()))
	case kind == keyspace.Stream:
		return int64(stream.Open(e.Env(), e.Bytes()).Len())
	default:
		return int64(kind.Type().Len(e.Bytes()))
	}
}

func (r *report) reply(c *Call) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.findings.reply(c)
}

type reportOptions struct {
	pattern, separator []byte
	listed, depth      int64
}

// parse takes SEPARATOR and DEPTH only if there is a separator to begin with.
func (o *reportOptions) parse(args [][]byte, maxListed int64) (err error) {
	o.pattern = []byte("*")
	for byPrefix := o.separator != nil; err == nil && len(args) > 0; args = args[2:] {
		switch {
		case len(args) == 1:
			return handler.ErrSyntax
		case handler.Is(args[0], "match"):
			o.pattern = args[1]
		case handler.Is(args[0], "count"):
			o.listed, err = handler.Between(1, maxListed, args[1], outOfRange("COUNT", maxListed))
		case handler.Is(args[0], "depth") && byPrefix:
			o.depth, err = handler.Between(1, maxPrefixDepth, args[1], outOfRange("DEPTH", maxPrefixDepth))
		case handler.Is(args[0], "separator") && byPrefix:
			if len(args[1]) == 0 || len(args[1]) > maxSeparatorBytes {
				return outOfRange("the length of SEPARATOR", maxSeparatorBytes)
			}
			o.separator = slices.Clone(args[1])
		default:
			err = handler.ErrSyntax
		}
	}
	return err
}

func outOfRange(option string, most int64) handler.Error {
	return handler.Error(handler.Errorf("ERR %s must be between 1 and %d", option, most).Error())
}

type bigKeys struct {
	listed int
	byType map[string]*survey.Sizes
}

func startBigKeys(c *Call) error {
	o := reportOptions{listed: 10}
	if err := o.parse(c.Args[2:], maxBigKeysListed); err != nil {
		return err
	}
	return c.startJob(o.pattern, &report{findings: &bigKeys{int(o.listed), map[string]*survey.Sizes{}}})
}

func (b *bigKeys) add(key measuredKey) {
	sizes := b.byType[key.kind.String()]
	if sizes == nil {
		sizes = new(survey.Sizes)
		b.byType[key.kind.String()] = sizes
	}
	sizes.Add(key.name, key.Size, b.listed)
}

func (b *bigKeys) reply(c *Call) {
	c.Reply.Array(len(b.byType))
	for _, name := range slices.Sorted(maps.Keys(b.byType)) {
		sizes := b.byType[name]
		c.Reply.Map(7)
		c.replyField("type", name)
		c.replyIntField("keys", sizes.Keys)
		c.replySize(sizes.Total)
		c.replyBiggest("by-bytes", sizes.ByBytes)
		c.replyBiggest("by-length", sizes.ByLength)
		c.Reply.BulkString("lengths")
		c.replyPowersOfTwo(sizes.Lengths[:])
	}
}

func (c *Call) replySize(size survey.Size) {
	c.replyIntField("bytes", size.Bytes)
	c.replyIntField("length", size.Length)
}

func (c *Call) replyBiggest(field string, keys []survey.Key) {
	c.Reply.BulkString(field)
	c.Reply.Array(len(keys))
	for _, key := range keys {
		c.Reply.Map(4)
		c.replyField("key", key.Name)
		c.replyIntField("key-bytes", int64(key.NameBytes))
		c.replySize(key.Size)
	}
}

// replyPowersOfTwo writes the lower bound and the count of each bin that is not empty.
func (c *Call) replyPowersOfTwo(bins []int64) {
	start, filled := c.Reply.Mark(), 0
	for i, count := range bins {
		if count > 0 {
			c.Reply.Array(2)
			c.Reply.Int(1 << i >> 1)
			c.Reply.Int(count)
			filled++
		}
	}
	c.Reply.InsertAt(start, func() { c.Reply.Array(filled) })
}

type prefixes struct {
	separator     []byte
	listed, depth int
	keys, bytes   int64
	tally         *survey.Tally
}

func startPrefixes(c *Call) error {
	o := reportOptions{listed: 100, separator: []byte(":"), depth: 1}
	if err := o.parse(c.Args[2:], maxPrefixesListed); err != nil {
		return err
	}
	return c.startJob(o.pattern, &report{findings: &prefixes{
		separator: o.separator, listed: int(o.listed), depth: int(o.depth), tally: survey.NewTally(prefixesFollowed, maphash.MakeSeed()),
	}})
}

func (p *prefixes) add(key measuredKey) {
	p.keys, p.bytes = p.keys+1, p.bytes+key.Bytes
	p.tally.Add(survey.Prefix(key.name, p.separator, p.depth), key.Bytes)
}

func (p *prefixes) reply(c *Call) {
	ranking := survey.Ranking{}
	ranking.Include(p.tally)
	top := ranking.Top(p.listed)
	c.Reply.Map(4)
	c.replyIntField("keys", p.keys)
	c.replyIntField("bytes", p.bytes)
	c.replyIntField("exact", int64(oneIf(p.tally.Exact())))
	c.Reply.BulkString("prefixes")
	c.Reply.Array(len(top))
	for _, share := range top {
		c.Reply.Map(4)
		c.replyField("prefix", share.Name)
		c.replyIntField("keys", share.Count)
		c.replyIntField("bytes", share.Weight)
		c.replyIntField("bytes-error", share.Doubt)
	}
}
