package main

import "slices"

// A durability is a workload, with the persistence flags of Sorrel and of its peers.
type durability struct {
	workload
	sorrel, peers []string
}

func journalled(policy string) []string {
	return []string{"--appendonly", "yes", "--appendfsync", policy}
}

// Sorrel compacts its journal as it does by default. The peers do not: their child processes would run on during
// another server's turn, and count in no one's CPU time.
func durabilities() []durability {
	logged := func(policy string) []string { return append(journalled(policy), "--auto-aof-rewrite-percentage", "0") }
	set := func(name string, c clients) workload { return workload{name, texts, texts.fill, c, noNulls} }
	defaults := append(journalled("always"), "--save", "3600 1 300 100 60 10000")
	one := clients{conns: 1, pipeline: 1}
	return []durability{
		{set("everysec/set", pipelined), journalled("everysec"), logged("everysec")},
		{set("always/set", pipelined), journalled("always"), logged("always")},
		{set("defaults-against-none/set", pipelined), defaults, nil},
		{set("everysec/set-unpipelined", unpipelined), journalled("everysec"), logged("everysec")},
		{set("always/set-unpipelined", unpipelined), journalled("always"), logged("always")},
		{set("everysec/set-one-client", one), journalled("everysec"), logged("everysec")},
		{set("always/set-one-client", one), journalled("always"), logged("always")},
	}
}

func durabilityGroup() group {
	all := durabilities()
	var workloads []workload
	for _, d := range all {
		workloads = append(workloads, d.workload)
	}
	g := speedGroup("durable", workloads)
	for i, d := range all {
		measure := g.jobs[i].run
		g.jobs[i].run = func(b *bench) error {
			defer b.addArgs(d.sorrel, d.peers)()
			return measure(b)
		}
	}
	return g
}

// addArgs gives the servers more arguments, from their next start until undo is called.
func (b *bench) addArgs(sorrel, peers []string) (undo func()) {
	before := b.specs
	b.specs = slices.Clone(before)
	for i := range b.specs {
		extra := peers
		if i < len(b.columns.Subjects) {
			extra = sorrel
		}
		b.specs[i].Args = slices.Concat(extra, b.specs[i].Args)
	}
	return func() { b.specs = before }
}
