package image

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/rdb"
	"github.com/sorreldb/sorrel/internal/value"
)

// Info describes a file.
type Info struct {
	Facts
	Version rdb.Version
	// Chunked means that Sorrel wrote it.
	Chunked bool
	Keys    int
	// Bytes is its size, up to the end of its checksum.
	Bytes int64
	// Modules names the module types that had data outside any key, such as an index's definition. That is not kept.
	Modules []string
}

// LoadOptions configures the reading of a file. Its functions are never called at the same time.
type LoadOptions struct {
	Limits rdb.Limits
	// Workers is how many goroutines read a snapshot.
	Workers int
	// Databases, if it is set, has Check refuse a key beyond that many, as Load would.
	Databases int
	// Progress, if it is set, is told often how much has been read.
	Progress func(bytes int64, keys int)
	// Skipped, if it is set, is told of what would otherwise be an error, and the rest is read: a key that Sorrel
	// cannot hold, whose cause is an rdb.Unsupported, or a damaged part of a snapshot, with all the keys in it.
	Skipped func(*rdb.Error)
}

// Load adds the keys of an RDB file to an empty engine, on which no command may run meanwhile. It keeps those that
// have expired, and pauses expiry, which the caller resumes when it has replayed whatever follows. After an error the
// engine has some of the keys, and must be emptied or closed. Damage is an *rdb.Error.
func Load(ctx context.Context, e *engine.Engine, file io.ReaderAt, size int64, o LoadOptions) (Info, error) {
	return newLoad(ctx, e, o).read(file, size)
}

func newLoad(ctx context.Context, e *engine.Engine, o LoadOptions) *pass {
	e.PauseExpiry(true)
	return &pass{LoadOptions: o, ctx: ctx, newDestination: func() destination { return e.NewLoader() }}
}

// Check reads a file as Load does, but holds only one value at a time. It does not notice a key that comes twice.
func Check(ctx context.Context, file io.ReaderAt, size int64, o LoadOptions) (info Info, err error) {
	err = withNowhere(ctx, o, func(p *pass) error {
		info, err = p.read(file, size)
		return err
	})
	return info, err
}

// Describe returns what a snapshot's last chunk says of it, having checked only that and the file's ends. Of any
// other RDB file it gives just the version.
func Describe(file io.ReaderAt, size int64) (info Info, err error) {
	l, err := readLayout(file, size)
	if err != nil {
		return Info{}, err
	}
	if !l.chunked {
		info.Version, err = rdb.NewReader(nil, rdb.Limits{}).Start(io.NewSectionReader(file, 0, size), min(size, rdb.HeaderBytes))
		return info, err
	}
	err = withNowhere(context.Background(), LoadOptions{}, func(p *pass) error {
		err := p.readLast(&l, p.newDestination())
		p.expect(func(_, keys int) { p.info.Keys += keys })
		info, info.Bytes = p.info, size
		return err
	})
	return info, err
}

// destination takes the keys that one goroutine reads. An engine.Loader is one.
type destination interface {
	Env() *value.Env
	Expect(db, keys int)
	Add(*engine.Item) error
	Close() error
}

// nowhere is a destination that frees what it is given.
type nowhere struct {
	env       *value.Env
	databases int
}

func (n nowhere) Env() *value.Env { return n.env }
func (nowhere) Expect(int, int)   {}
func (nowhere) Close() error      { return nil }

func (n nowhere) Add(item *engine.Item) error {
	rdb.Value{Kind: item.Kind, Body: item.Body}.Free(n.env)
	if n.databases > 0 && item.DB >= n.databases {
		return rdb.Unsupported(fmt.Sprintf("keys in database %d while the databases setting is %d", item.DB, n.databases))
	}
	return nil
}

func withNowhere(ctx context.Context, o LoadOptions, work func(*pass) error) error {
	heap, err := mem.NewHeap()
	if err != nil {
		return err
	}
	err = work(&pass{LoadOptions: o, ctx: ctx, newDestination: func() destination {
		return nowhere{&value.Env{Cache: heap.NewCache(), Seed: maphash.MakeSeed()}, o.Databases}
	}})
	return cmp.Or(err, heap.Close())
}

func (p *pass) read(file io.ReaderAt, size int64) (Info, error) {
	l, err := readLayout(file, size)
	switch {
	case err != nil:
	case l.chunked:
		err, p.info.Bytes = p.readChunks(&l), size
	default:
		err = p.readInOrder(file, size)
	}
	return p.info, err
}

// readInOrder reads the RDB file that a file starts with.
func (p *pass) readInOrder(file io.ReaderAt, size int64) (err error) {
	to := p.newDestination()
	r := rdb.NewReader(to.Env(), p.Limits)
	if p.info.Version, err = r.Start(io.NewSectionReader(file, 0, size), size); err == nil {
		err = p.drain(r, to)
	}
	p.info.Bytes = r.Offset()
	return errors.Join(err, to.Close())
}
