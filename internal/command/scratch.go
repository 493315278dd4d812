package command

import (
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/radix"
	"github.com/sorreldb/sorrel/internal/value/lcs"
	"github.com/sorreldb/sorrel/internal/value/zset"
)

// scratch is room that handlers use again, since allocating it would be most of the time of a small command.
type scratch struct {
	combiner    zset.Combiner
	zsetInputs  [4]zset.Input
	zsetEntries [4]*engine.Entry

	lcs  lcs.Finder
	sort struct {
		items   [usualSortItems]sortItem
		order   [usualSortItems]radix.Item
		results [usualSortItems][]byte
		copies  [sortCopyBytes]byte
	}
}

// scratch returns room that is the handler's until it returns.
func (c *Call) scratch() *scratch {
	if c.executor.scratch == nil {
		c.executor.scratch = new(scratch)
	}
	return c.executor.scratch
}
