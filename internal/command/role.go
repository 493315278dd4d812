package command

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/resp"
	"github.com/sorreldb/sorrel/internal/script"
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
func (in *Instance) Following() bool { return special(in.special.Load())&following != 0 }

func (in *Instance) setSpecial(state special, on bool) {
	if on {
		in.special.Or(uint32(state))
	} else {
		in.special.And(^uint32(state))
	}
}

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

// flags returns those of the call's command, and for EXEC whether any of the queued ones writes.
func (c *Call) flags() spec.Flags {
	if t := c.Client.transaction; t != nil && c.command.Name == "exec" {
		return c.command.Flags | t.flags&spec.Write
	}
	return c.command.Flags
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

// lateRefusal is asked once a transaction has begun, for a reload or a change of role may have come since screen.
func (c *Call) lateRefusal(flags spec.Flags) error {
	switch state := special(c.Client.instance.special.Load()); {
	case state&loading != 0 && flags&spec.Loading == 0:
		return errLoading
	case state&loading != 0:
		c.Tx.KeepExpired = true // the rest of the journal may yet prolong a key's life
		return nil
	case state&following == 0:
		return nil
	case flags&spec.Write == 0:
		return c.Instance().outageRefusal(flags)
	default:
		c.Tx.KeepExpired = false // a write cannot leave an expired key in its way
		return writeRefusal(state)
	}
}

// scriptRoleRefusal is roleRefusal for a script, by what it declares.
func (c *Call) scriptRoleRefusal(flags script.Flags) error {
	switch state := c.special(); {
	case c.Tx.Replaying():
	case flags&(script.NoWrites|script.Undeclared) == 0 && writeRefusal(state) != nil:
		return writeRefusal(state)
	case state&stale != 0 && flags&script.AllowStale == 0:
		return errStale
	}
	return nil
}

// scriptedRoleRefusal is roleRefusal for one of a script's commands.
func (c *Call) scriptedRoleRefusal(command *row) error {
	switch state := c.special(); {
	case state&concernsRole == 0 || c.Tx.Replaying():
	case state&stale != 0 && command.Flags&spec.Stale == 0:
		return handler.Error("ERR Can not execute the command on a stale replica")
	case command.Flags&spec.Write != 0 && !c.Tx.Dirty():
		err := writeRefusal(state)
		c.Tx.KeepExpired = c.Tx.KeepExpired && err != nil
		return err
	}
	return nil
}
