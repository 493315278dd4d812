package keyspace

import "github.com/sorreldb/sorrel/internal/mem"

// Reserve readies a part that has some keys for a total, as table.Table.Reserve does.
func (p Part) Reserve(c *mem.Cache, keys int) { p.root.table.Reserve(c, (*records)(p.space), keys) }

// Ref returns where the record is, for prefetching.
func (r Record) Ref() mem.Ref { return r.ref }
