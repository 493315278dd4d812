package keyspace

import "github.com/sorreldb/sorrel/internal/mem"

// Expect announces that the part is being filled to about a number of keys, as table.Table.Expect does.
func (p Part) Expect(c *mem.Cache, keys int) { p.root.table.Expect(c, (*records)(p.space), keys) }
