package transfer

import (
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/rdb"
	"github.com/sorreldb/sorrel/internal/resp"
)

// A command that this package makes ends at this many keys or elements, or bytes of them, so that the receiver runs it
// as short work.
const (
	keysPerCommand     = 256
	elementsPerCommand = 512
	commandBytes       = 64 << 10
)

// batch is some commands on their way to the outbox.
type batch struct {
	resp.Writer
	// parts comes before Buf, and has the arguments that are too large to copy.
	parts [][]byte

	encoder rdb.Encoder
	args    [][]byte
	uses    []spec.KeyUse
}

func (b *batch) post(o *outbox, from origin) error {
	if len(b.Buf) == 0 {
		return nil
	}
	b.parts = append(b.parts, b.Buf)
	err := o.add(from, b.parts...)
	if b.Buf = b.Buf[:0]; len(b.parts[len(b.parts)-1]) > maxCopiedBytes {
		b.Buf = nil // the outbox has kept it
	}
	clear(b.parts)
	b.parts = b.parts[:0]
	return err
}

// command starts one that has some more arguments after its first.
func (b *batch) command(name string, first []byte, more int) {
	b.Array(2 + more)
	b.BulkString(name)
	b.Bulk(first)
}

func (b *batch) words(words ...string) {
	for _, word := range words {
		b.BulkString(word)
	}
}

// forward adds a command as it is. If its memory is kept, a large argument is not copied.
func (b *batch) forward(args [][]byte, kept bool) {
	b.Array(len(args))
	for _, arg := range args {
		if len(arg) <= maxCopiedBytes || !kept {
			b.Bulk(arg)
			continue
		}
		head := append(number.AppendInt(append(b.Buf, '$'), int64(len(arg))), "\r\n"...)
		b.parts, b.Buf = append(b.parts, head, arg), []byte("\r\n")
	}
}

// rebuild adds the commands that make some small keys, all of one slot. It reorders them.
func (b *batch) rebuild(items []engine.Item) {
	plain := items[:0]
	for _, item := range items {
		switch {
		case !item.Kind.IsString():
			b.restore(item.Key, item.ExpireAt, b.encoder.BarePayload(item.Env, rdb.Value{Kind: item.Kind, Body: item.Body}))
		case item.ExpireAt != keyspace.NoExpiry:
			b.command("SET", item.Key, 3)
			b.Bulk(item.Body)
			b.words("PXAT")
			b.BulkInt(item.ExpireAt)
		default:
			plain = append(plain, item)
		}
	}
	for len(plain) > 0 {
		n := 0
		for bytes := 0; n < min(len(plain), keysPerCommand) && bytes < commandBytes; n++ {
			bytes += len(plain[n].Key) + len(plain[n].Body)
		}
		b.Array(1 + 2*n)
		b.words("MSET")
		for i := range plain[:n] {
			b.Bulk(plain[i].Key)
			b.Bulk(plain[i].Body)
		}
		plain = plain[n:]
	}
}

func (b *batch) restore(key []byte, expireAt int64, payload []byte) {
	b.command("RESTORE", key, 3)
	b.BulkInt(expireAt)
	b.Bulk(payload)
	b.words("ABSTTL")
}
