package image

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/rdb"
)

// pass is one reading of a file.
type pass struct {
	LoadOptions
	ctx            context.Context
	newDestination func() destination

	mu     sync.Mutex
	info   Info
	done   int64  // bytes
	counts []byte // the keysField
	header string // the headerField
}

// drain passes on all that a reader has.
func (p *pass) drain(r *rdb.Reader, to destination) error {
	var item engine.Item
	for reported, keys := r.Offset(), 0; ; {
		rec, err := r.Next()
		if end := err == io.EOF; end || r.Offset()-reported >= maxHeldChunkBytes { //nolint:errorlint // never wrapped
			if stop := p.advance(r.Offset()-reported, keys); end || stop != nil {
				if rec != nil && rec.Type == rdb.KeyRecord {
					rec.Free(to.Env())
				}
				return stop
			}
			reported, keys = r.Offset(), 0
		}
		switch {
		case err != nil:
			if _, foreign := errors.AsType[rdb.Unsupported](err); !foreign || p.tolerate(err) != nil {
				return err
			}
		case rec.Type == rdb.KeyRecord:
			item.DB, item.Key, item.Kind, item.Body = rec.DB, rec.Key, rec.Kind, rec.Body
			item.ExpireAt, item.IdleSeconds = rec.ExpireAt, rec.IdleSeconds
			if err := to.Add(&item); err != nil {
				return err
			}
			keys++
		case rec.Type == rdb.SizeRecord:
			// Nothing vouches for this number yet, so it may not claim more memory than the file's own size.
			const tableBytesPerKey = 8
			to.Expect(rec.DB, int(min(int64(rec.Keys), r.Left()/tableBytesPerKey)))
		default:
			p.note(rec)
		}
	}
}

// advance counts what has been read, and returns an error if the caller has given up.
func (p *pass) advance(bytes int64, keys int) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.done, p.info.Keys = p.done+bytes, p.info.Keys+keys; p.Progress != nil {
		p.Progress(p.done, p.info.Keys)
	}
	return p.ctx.Err()
}

func (p *pass) note(rec *rdb.Record) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch name := string(rec.Key); {
	case rec.Type == rdb.LibraryRecord:
		p.info.Libraries = append(p.info.Libraries, string(rec.Body))
	case rec.Type == rdb.ModuleRecord:
		p.info.Modules = append(p.info.Modules, name)
	case name == keysField:
		p.counts = bytes.Clone(rec.Body)
	case name == headerField:
		p.header = string(rec.Body)
	case name != formatField && name != string(chunkMarker) && name != string(endMarker):
		if p.info.Aux == nil {
			p.info.Aux = map[string]string{}
		}
		p.info.Aux[name] = string(rec.Body)
	}
}

// tolerate returns an error, unless it is about the file's contents and the caller wants those skipped.
func (p *pass) tolerate(err error) error {
	damage, ok := errors.AsType[*rdb.Error](err)
	if !ok || p.Skipped == nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.Skipped(damage)
	return nil
}
