package command

import (
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
)

// storeResult puts a collection in the place of whatever Keys[i] holds, and replies with its size. An empty one
// holds no blocks, and deletes the key.
func (c *Call) storeResult(i int, kind keyspace.Kind, event string, body []byte) {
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

// affordFilling announces what it costs, beyond searching those that it has, to add count elements to a compact
// form that has size and may hold limit. Each is compared with those added before, and any of them may move
// the whole to the large form.
func (c *Call) affordFilling(size, count, limit int) error {
	if size > engine.ShortElements {
		return c.Tx.Afford(size)
	}
	const bytesPerComparison = 4
	count = min(count, limit, engine.ShortElements)
	return c.Tx.AffordBytes(count * count * bytesPerComparison)
}
