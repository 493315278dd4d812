package replica

import (
	"net"
	"strconv"
	"strings"

	"github.com/sorreldb/sorrel/internal/engine"
)

const (
	errFailingOver     Refusal = "ERR REPLICAOF not allowed while failing over."
	errTakeOverPrimary Refusal = "ERR PSYNC FAILOVER can't be sent to a master."
	errTakeOverID      Refusal = "ERR PSYNC FAILOVER replid must match my replid."
)

// Address is where a server listens.
type Address struct {
	Host string
	Port int
}

func (a Address) String() string { return net.JoinHostPort(a.Host, strconv.Itoa(a.Port)) }

func (a Address) is(other Address) bool {
	return a.Port == other.Port && strings.EqualFold(a.Host, other.Host)
}

// Follow makes the server a replica of a primary, and reports whether it was that already. The transaction must run alone.
func (n *Node) Follow(tx *engine.Tx, primary Address) (already bool, _ error) {
	n.mu.Lock()
	failing, already := n.failover != nil, n.link != nil && n.link.primary.is(primary) && n.link.state != stopped
	n.mu.Unlock()
	if failing {
		return false, errFailingOver
	}
	if !already {
		n.follow(tx, primary)
	}
	return already, nil
}

// Lead makes the server a primary. The transaction must run alone.
func (n *Node) Lead(tx *engine.Tx) error {
	n.mu.Lock()
	failing := n.failover != nil
	n.mu.Unlock()
	if failing {
		return errFailingOver
	}
	n.lead(tx)
	return nil
}

// TakeOver is Lead at the request of the primary, whose stream has an ID. It waits for the gate.
func (n *Node) TakeOver(id string) (err error) {
	n.Engine.Alone(func(tx *engine.Tx) {
		n.mu.Lock()
		replica, same := n.link != nil, n.history.id == id
		n.mu.Unlock()
		switch {
		case !replica:
			err = errTakeOverPrimary
		case !same:
			err = errTakeOverID
		default:
			err = n.Lead(tx)
		}
	})
	return err
}

func (n *Node) follow(tx *engine.Tx, primary Address) {
	n.Config.SetPrimary(primary.Host, primary.Port)
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.link != nil {
		n.link.end()
	} else {
		n.setTap(tx, false)
		n.Host.SetFollowing(tx, true)
	}
	n.link = n.startLink(primary)
	n.restrict()
	n.tend()
	n.Logger.Warn("Following a primary", "primary", primary.String())
}

func (n *Node) lead(tx *engine.Tx) {
	n.Config.SetPrimary("", 0)
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.link == nil {
		return
	}
	n.link.end()
	n.link = nil
	// The old primary's other replicas, and that primary itself, can resume up to here.
	n.fork(newID())
	n.setTap(tx, n.backlog.open)
	n.restrict()
	n.Host.SetFollowing(tx, false)
	n.Logger.Warn("Now a primary", "offset", n.backlog.end)
}
