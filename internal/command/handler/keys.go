package handler

import (
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
)

// StoreResult puts a collection in the place of whatever Keys[i] holds, and replies with its size. An empty one
// holds no blocks, and deletes the key.
func (c *Call) StoreResult(i int, kind keyspace.Kind, event string, body []byte) {
	e, size := c.Tx.Write(&c.Keys[i]), kind.Type().Len(body)
	if size > 0 {
		e.Set(kind, body, keyspace.NoExpiry)
		e.Changed(event)
	} else if e.Exists() {
		e.Delete()
		e.Changed("del")
	}
	c.Reply.Count(size)
}

// AffordFilling announces what it costs, beyond searching those that it has, to add count elements to a compact
// form that has size and may hold limit. Each is compared with those added before, and any of them may move
// the whole to the large form.
func (c *Call) AffordFilling(size, count, limit int) error {
	if size > engine.ShortElements {
		return c.Tx.Afford(size)
	}
	const bytesPerComparison = 4
	count = min(count, limit, engine.ShortElements)
	return c.Tx.AffordBytes(count * count * bytesPerComparison)
}

// DeleteKey removes an existing key, and reports that.
func DeleteKey(e *engine.Entry) {
	e.Delete()
	e.Changed("del")
}

// DropKey deletes a key, if it exists, for a request that might not if it were replayed.
func (c *Call) DropKey(e *engine.Entry) {
	if e.Exists() {
		DeleteKey(e)
		c.Tx.Effect("DEL").Arg(e.Name())
	}
}

// ExpireKey gives an existing key a deadline, or deletes it if that is past.
func (c *Call) ExpireKey(e *engine.Entry, at int64) {
	if c.IsPast(at) {
		c.DropKey(e)
		return
	}
	e.SetExpireAt(at)
	e.Changed("expire")
	c.Tx.Effect("PEXPIREAT").Arg(e.Name()).Int(at)
}

// PersistKey removes a key's deadline, and reports whether it had one.
func PersistKey(e *engine.Entry) bool {
	if e.ExpireAt() == keyspace.NoExpiry {
		return false
	}
	e.SetExpireAt(keyspace.NoExpiry)
	e.Changed("persist")
	return true
}
