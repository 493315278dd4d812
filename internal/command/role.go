package command

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/resp"
)

const (
	errReadOnly    handler.Error = "READONLY You can't write against a read only replica."
	errFewReplicas handler.Error = "NOREPLICAS Not enough good replicas to write."
	errStale       handler.Error = "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'."
)

// concernsRole is the states for Call.roleRefusal.
const concernsRole = following | fewReplicas

// Topology describes the server's place among others.
type Topology interface {
	// Info gives the fields of INFO replication.
	Info(field func(name string, value any))
	// Role writes the reply to ROLE.
	Role(reply *resp.Writer)
	// Assured returns how many other servers have a write on their disks before any reply reveals it.
	Assured() int64
}

// SetTopology has something other than Redis's replication describe the server. Call it before serving.
func (in *Instance) SetTopology(t Topology) { in.topology = t }

// SetFollowing says whether the data is a copy of another server's. Clients may then not write, and what has expired
// is hidden but not removed. The transaction must run alone.
func (in *Instance) SetFollowing(tx *engine.Tx, on bool) {
	tx.SetFollower(on)
	if in.setSpecial(following, on); !on {
		return
	}
	// They would take elements that the other server still has, or wait for replicas that now follow another stream.
	for _, client := range in.clients.unordered() {
		if b := client.blocked.Load(); b != nil {
			b.interrupt(errNowReplica)
		}
	}
}

// Following reports what SetFollowing last said.
func (in *Instance) Following() bool { return in.state()&following != 0 }

// writeRefusal returns the reason that the server's role allows no writes, or nil.
func writeRefusal(state special) error {
	switch {
	case state&(following|writableReplica) == following:
		return errReadOnly
	case state&(following|fewReplicas) == fewReplicas:
		return errFewReplicas
	}
	return nil
}

func (c *Call) roleRefusal(state special) error {
	if c.flags()&spec.Write == 0 {
		return nil
	}
	if outage := c.Instance().outage.Load(); outage != nil && outage.Writes != nil && state&following != 0 {
		return outage.Writes
	}
	return writeRefusal(state)
}

// confirmRole is for a transaction that has begun on a server that is loading or following.
func (c *Call) confirmRole(state special, flags spec.Flags) error {
	switch {
	case state&loading != 0 && flags&spec.Loading == 0:
		return errLoading
	case state&loading != 0:
		c.Tx.KeepExpired = true // the rest of the journal may yet prolong a key's life
		return nil
	case flags&spec.Write == 0:
		return c.Instance().outageRefusal(flags)
	default:
		c.Tx.KeepExpired = false // a write cannot leave an expired key in its way
		return writeRefusal(state)
	}
}
