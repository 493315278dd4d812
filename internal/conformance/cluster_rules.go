package conformance

// A single server refuses all of these. In a cluster, only those that describe no node are generated.
func clusterRules() map[string]rule {
	refused := rule{rarity: 100}
	return map[string]rule{
		"cluster|addslots cluster|addslotsrange cluster|bumpepoch cluster|count-failure-reports cluster|countkeysinslot":  refused,
		"cluster|delslots cluster|delslotsrange cluster|failover cluster|flushslots cluster|forget cluster|getkeysinslot": refused,
		"cluster|help cluster|info cluster|keyslot cluster|links cluster|meet cluster|migration cluster|myid":             refused,
		"cluster|myshardid cluster|nodes cluster|replicas cluster|replicate cluster|reset cluster|saveconfig":             refused,
		"cluster|set-config-epoch cluster|setslot cluster|shards cluster|slaves cluster|slot-stats cluster|slots":         refused,
		"cluster|syncslots cluster asking readonly readwrite trimslots":                                                   refused,
	}
}
