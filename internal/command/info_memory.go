package command

import (
	"fmt"

	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/process"
)

// memoryUse is what the data takes, and what the server takes of Go's heap.
type memoryUse struct {
	data   mem.Stats
	goHeap int
	input  int // large requests, which have mappings of their own
}

func (m memoryUse) used() int { return m.data.Used + m.goHeap + m.input }

func (in *Instance) readMemory() memoryUse {
	return memoryUse{in.engine.Memory(), in.goHeap.Bytes(), in.engine.HeldInput()}
}

// clientBuffers sums up the clients' buffers, in bytes.
type clientBuffers struct{ total, largestInput, largestOutput int }

func (in *Instance) clientBuffers() clientBuffers {
	var b clientBuffers
	for _, c := range in.clients.unordered() {
		seen := c.seen()
		b = clientBuffers{b.total + seen.BufferBytes, max(b.largestInput, seen.InputBytes), max(b.largestOutput, seen.OutputBytes)}
	}
	return b
}

func (r *infoReport) memory() {
	m := r.in.readMemory()
	used, peak := m.used(), r.in.watcher.notePeak(m.used())
	resident, residentKnown := mem.ResidentBytes()
	r.size("used_memory", int64(used))
	if residentKnown {
		r.size("used_memory_rss", int64(resident))
	}
	r.size("used_memory_peak", int64(peak.bytes))
	r.field("used_memory_peak_time", peak.at.Unix())
	r.line("used_memory_peak_perc:%.2f%%", 100*memoryRatio(used, peak.bytes))
	r.field("used_memory_overhead", m.goHeap+m.input)
	r.field("used_memory_startup", r.in.goHeap.StartupBytes())
	r.field("used_memory_dataset", m.data.Used)
	r.line("used_memory_dataset_perc:%.2f%%", 100*memoryRatio(m.data.Used, max(used-r.in.goHeap.StartupBytes(), 1)))
	r.field("allocator_allocated", m.data.Used)
	r.field("allocator_active", m.data.Active)
	r.field("allocator_resident", m.data.Active+m.data.Retained)
	r.scriptMemory()
	r.size("total_system_memory", process.MemoryLimit())
	r.size("maxmemory", int64(r.in.engine.Limit().Bytes))
	r.field("maxmemory_policy", r.call.Config().MaxMemoryPolicy)
	r.excess("allocator_frag", m.data.Active, m.data.Used)
	r.excess("allocator_rss", m.data.Active+m.data.Retained, m.data.Active)
	if residentKnown {
		r.excess("rss_overhead", resident, m.data.Active+m.data.Retained)
		r.excess("mem_fragmentation", resident, used)
	}
	backlog, replicas := r.in.replication.Memory()
	r.field("mem_not_counted_for_evict", replicas+int64(m.data.Orphaned))
	r.field("mem_replication_backlog", backlog)
	r.field("mem_clients_slaves", replicas)
	r.field("mem_clients_normal", r.in.clientBuffers().total)
	r.zero("mem_aof_buffer")
	r.field("mem_allocator", "sorrel")
	pending, _ := r.in.engine.LazyFrees()
	r.field("lazyfree_pending_objects", pending)
	r.field("lazyfreed_objects", r.in.engineTotalsSinceReset().lazyFreed)
}

func (r *infoReport) size(name string, bytes int64) {
	r.field(name, bytes)
	r.field(name+"_human", humanBytes(bytes))
}

// excess writes how much more is held than is needed.
func (r *infoReport) excess(name string, held, needed int) {
	r.decimal(name+"_ratio", memoryRatio(held, needed))
	r.field(name+"_bytes", held-needed)
}

func memoryRatio(part, whole int) float64 {
	if whole == 0 {
		return 1
	}
	return float64(part) / float64(whole)
}

func humanBytes(bytes int64) string {
	const units = "KMGTP"
	if bytes < 1024 {
		return fmt.Sprintf("%dB", bytes)
	}
	size, unit := float64(bytes)/1024, 0
	for ; size >= 1024 && unit < len(units)-1; unit++ {
		size /= 1024
	}
	return fmt.Sprintf("%.2f%c", size, units[unit])
}

func (r *infoReport) scriptMemory() {
	scripts, scriptBytes := r.in.lua.Scripts.Size()
	functions := r.in.lua.Functions.Totals()
	r.size("used_memory_lua", int64(scriptBytes))
	r.field("used_memory_scripts_eval", scriptBytes)
	r.field("number_of_cached_scripts", scripts)
	r.field("number_of_functions", functions.Functions)
	r.field("number_of_libraries", functions.Libraries)
	r.field("used_memory_functions", functions.Bytes)
	r.size("used_memory_scripts", int64(scriptBytes+functions.Bytes))
}
