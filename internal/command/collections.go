package command

import (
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
