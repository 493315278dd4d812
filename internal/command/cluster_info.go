package command

import (
	"strings"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/slot"
)

const errNotJoined handler.Error = "CLUSTERDOWN The node has not joined its group yet"

func clusterMyID(c *Call) error {
	id := c.Instance().Layout().Self
	if id == "" {
		return errNotJoined
	}
	c.Reply.BulkString(id)
	return nil
}

func clusterMyShardID(c *Call) error {
	own := c.Instance().cluster.view.Load().Own
	if own == nil {
		return errNotJoined
	}
	c.Reply.BulkString(own.ID)
	return nil
}

func clusterInfo(c *Call) error {
	r := infoReport{call: c, in: c.Instance()}
	r.clusterState()
	c.Reply.Text(r.text.String())
	return nil
}

func (r *infoReport) cluster() {
	if r.field("cluster_enabled", oneIf(r.in.cluster != nil)); r.in.cluster != nil {
		r.clusterState()
	}
}

func (r *infoReport) clusterState() {
	in := r.in
	v := in.cluster.view.Load()
	state, nodes, size := "ok", 0, 0
	if v.Led.Empty() || in.state()&clusterDown != 0 {
		state = "fail"
	}
	for i := range v.Groups {
		nodes, size = nodes+len(v.Groups[i].Nodes), size+oneIf(!v.Groups[i].Slots.Empty())
	}
	r.field("cluster_state", state)
	r.field("cluster_slots_assigned", v.Assigned.Len())
	r.field("cluster_slots_ok", v.Led.Len())
	r.zero("cluster_slots_pfail")
	r.field("cluster_slots_fail", v.Assigned.Len()-v.Led.Len())
	r.field("cluster_known_nodes", nodes)
	r.field("cluster_size", size)
	r.field("cluster_current_epoch", v.Version)
	r.field("cluster_my_epoch", v.Version)
	r.field("cluster_stats_messages_sent", in.forwarding.sent.Load())
	r.field("cluster_stats_messages_received", in.forwarding.received.Load())
	r.field("cluster_stats_messages_dropped", in.forwarding.dropped.Load())
	r.field("cluster_groups", len(v.Groups))
	r.field("cluster_slots_served", in.ServedSlots().Len())
	var moving slot.Set
	leaders := map[string]string{} // CLUSTER SHARDS and NODES give no group's ID
	for i := range v.Groups {
		if g := &v.Groups[i]; len(g.Nodes) > 0 {
			leaders[g.ID] = g.Nodes[0].ID
		}
	}
	for i, m := range v.Moves {
		moving = moving.Union(m.Slots)
		r.line("cluster_move%d:from=%s,to=%s,slots=%d,ranges=%s",
			i, leaders[m.From], leaders[m.To], m.Slots.Len(), strings.ReplaceAll(m.Slots.String(), ",", ";"))
	}
	r.field("cluster_slots_moving", moving.Len())
}
