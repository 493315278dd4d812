package command

import (
	"fmt"
	"strings"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/mem"
)

func memoryCommands() []Command {
	return []Command{
		{Subcommands: memorySubcommands(), Spec: spec.Spec{Name: "memory", Arity: -2, Group: spec.Server, Since: "4.0.0",
			Summary: "Look at the use of memory."}},
	}
}

func memorySubcommands() []Command {
	const report = "nondeterministic_output request_policy:all_shards response_policy:special"
	return []Command{
		{Run: onServer(memoryUsage), Spec: spec.Spec{Name: "memory|usage", Arity: -3, Flags: spec.ReadOnly, Group: spec.Server, Since: "4.0.0",
			Keys:    []spec.KeySpec{spec.Key(2, spec.RO)},
			Syntax:  "key [SAMPLES count:int]",
			Summary: "Get the bytes that a key and its value take.", Complexity: "O(1)"}},
		{Run: onServer(memoryStats), WholeKeyspace: true, Spec: spec.Spec{Name: "memory|stats", Arity: 2, Group: spec.Server, Since: "4.0.0", Tips: report,
			Summary: "Report what the memory is used for.", Complexity: "O(N) in the clients and the databases in use"}},
		{Run: onServer(memoryDoctor), Spec: spec.Spec{Name: "memory|doctor", Arity: 2, Group: spec.Server, Since: "4.0.0", Tips: report,
			Summary: "Describe any trouble with memory, and what to do about it.", Complexity: "O(N) in the clients"}},
		{Run: onServer(memoryMallocStats), Spec: spec.Spec{Name: "memory|malloc-stats", Arity: 2, Group: spec.Server, Since: "4.0.0", Tips: report,
			Summary: "Report the allocator's figures.", Complexity: "O(1)"}},
		{Run: onServer(memoryPurge), Spec: spec.Spec{Name: "memory|purge", Arity: 2, Group: spec.Server, Since: "4.0.0",
			Tips:    "request_policy:all_shards response_policy:all_succeeded",
			Summary: "Compact the data, and give free memory back to the system.", Complexity: "O(N) in the data"}},
		{Run: handler.ListSubcommands, Spec: spec.Spec{Name: "memory|help", Arity: 2, Flags: spec.Loading | spec.Stale, Group: spec.Server, Since: "4.0.0",
			Summary: "List the subcommands of MEMORY.", Complexity: "O(1)"}},
	}
}

// memoryStats leaves out what has no true value in Sorrel, as INFO does.
func memoryStats(c *Call) error {
	if err := c.LeaveLoop(); err != nil {
		return err
	}
	in, keys := c.Instance(), 0
	for _, db := range c.Tx.Census() {
		keys += db.Keys
	}
	m, startup := in.readMemory(), in.goHeap.StartupBytes()
	used, held, peak := m.used(), m.data.Active+m.data.Retained, in.watcher.notePeak(m.used()).bytes
	resident, known := mem.ResidentBytes()
	if !known {
		resident = held + m.goHeap + m.input
	}
	backlog, replicas := in.replication.Memory()
	fields := []struct {
		name  string
		value any
	}{
		{"peak.allocated", peak}, {"total.allocated", used}, {"startup.allocated", startup},
		{"replication.backlog", int(backlog)}, {"clients.slaves", int(replicas)}, {"clients.normal", in.clientBuffers().total},
		{"cluster.links", 0}, {"aof.buffer", 0}, {"overhead.total", used - m.data.Used},
		{"keys.count", keys}, {"keys.bytes-per-key", min(keys, 1) * m.data.Used / max(keys, 1)},
		{"dataset.bytes", m.data.Used}, {"dataset.percentage", 100 * memoryRatio(m.data.Used, max(used-startup, 1))},
		{"peak.percentage", 100 * memoryRatio(used, peak)},
		{"allocator.allocated", m.data.Used}, {"allocator.active", m.data.Active}, {"allocator.resident", held},
		{"allocator-fragmentation.ratio", memoryRatio(m.data.Active, m.data.Used)}, {"allocator-fragmentation.bytes", m.data.Active - m.data.Used},
		{"allocator-rss.ratio", memoryRatio(held, m.data.Active)}, {"allocator-rss.bytes", m.data.Retained},
		{"rss-overhead.ratio", memoryRatio(resident, held)}, {"rss-overhead.bytes", resident - held},
		{"fragmentation", memoryRatio(resident, used)}, {"fragmentation.bytes", resident - used},
	}
	c.Reply.Map(len(fields))
	for _, f := range fields {
		switch c.Reply.BulkString(f.name); value := f.value.(type) {
		case int:
			c.Reply.Count(value)
		case float64:
			c.Reply.Double(value)
		}
	}
	return nil
}

func memoryDoctor(c *Call) error {
	if err := c.LeaveLoop(); err != nil {
		return err
	}
	const notableBytes = 16 << 20
	in := c.Instance()
	m, limit, buffers := in.readMemory(), in.engine.Limit(), in.clientBuffers().total
	var text strings.Builder
	note := func(applies bool, format string, bytes int) {
		if applies {
			fmt.Fprintf(&text, format+"\n", humanBytes(int64(bytes)))
		}
	}
	note(limit.Bytes == 0, "There is no limit, so the system may end the process as it grows from %s. Set maxmemory.", m.used())
	note(limit.FatalBytes > 0 && limit.Bytes > limit.FatalBytes,
		"maxmemory is more than the system allows. Set it well below %s.", limit.FatalBytes)
	note(limit.Bytes > 0 && limit.Policy.Order == engine.Nothing && m.used() > limit.Bytes/10*9,
		"Writes are refused at %s, which is near. Delete keys, raise maxmemory or choose a maxmemory-policy.", limit.Bytes)
	spare := m.data.Reclaimable + m.data.Retained
	note(spare > max(notableBytes, m.data.Used/10), "%s of the data's memory is unused. MEMORY PURGE gives it back now.", spare)
	note(buffers > max(notableBytes, m.used()/10), "Clients' buffers take %s. CLIENT LIST shows whose, and maxmemory-clients bounds them.", buffers)
	note(text.Len() == 0, "%s is in use, and nothing looks wrong.", m.used())
	c.Reply.Text(text.String())
	return nil
}

func memoryMallocStats(c *Call) error {
	s := c.Instance().engine.Memory()
	c.Reply.Text(fmt.Sprintf("used:%d\nactive:%d\nretained:%d\nreclaimable:%d\n", s.Used, s.Active, s.Retained, s.Reclaimable))
	return nil
}

// memoryPurge does nothing in a transaction or a script, which would keep the compactor from their keys.
func memoryPurge(c *Call) error {
	if c.Nested() {
		c.Reply.OK()
		return nil
	}
	in := c.Instance()
	return c.replyOKAfter(func() error {
		in.engine.Purge()
		in.goHeap.Collect()
		return nil
	})
}

// memoryUsage checks SAMPLES but has no use for it, since every type knows its size.
func memoryUsage(c *Call) error {
	for i := 3; i < len(c.Args); i += 2 {
		if !handler.Is(c.Args[i], "samples") || i+1 == len(c.Args) {
			return handler.ErrSyntax
		}
		if samples, err := c.Int(i + 1); err != nil {
			return err
		} else if samples < 0 {
			return handler.ErrSyntax
		}
	}
	if e := c.Tx.Peek(&c.Keys[0]); e.Exists() {
		c.Reply.Count(e.MemoryBytes())
	} else {
		c.Reply.Null()
	}
	return nil
}
