package group

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"sync"
	"time"

	"go.etcd.io/raft/v3/raftpb"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/sleep"
)

const (
	// askInterval is the pause before a node asks the others again, and complainEvery how often it logs that it must.
	askInterval   = 100 * time.Millisecond
	complainEvery = 50
	// loneRounds is how long a node that lists no others listens for any that still count on it.
	loneRounds = 5
)

// census is what the nodes in the group setting have answered.
type census struct {
	// self is this node's address among them, or "".
	self    string
	others  []Status
	silence error
}

func (n *Node) takeCensus() (c census) {
	nodes := n.settings.Nodes
	statuses, failures := make([]Status, len(nodes)), make([]error, len(nodes))
	var asking sync.WaitGroup
	for i, address := range nodes {
		asking.Go(func() { statuses[i], failures[i] = n.transport.client.Status(n.ctx, address) })
	}
	asking.Wait()
	for i, s := range statuses {
		if s.Address = nodes[i]; s.Node == n.id {
			c.self = nodes[i]
		} else if failures[i] == nil {
			c.others = append(c.others, s)
		}
	}
	c.silence = errors.Join(failures...)
	return c
}

// enrol gives a new node its group. It founds one only if it is listed first and every other node says that it has none,
// so a node that has lost its disk cannot start a second.
func (n *Node) enrol() error {
	n.finishLoading()
	for round := 1; ; round++ {
		c := n.takeCensus()
		i := slices.IndexFunc(c.others, func(s Status) bool { return s.Group != 0 })
		first := c.self == n.settings.Nodes[0]
		switch {
		case c.self == "" && c.silence == nil:
			return errors.New("the group setting must list this node too")
		case c.self != "" && (i >= 0 || !first) && n.hasServerData():
			return fmt.Errorf("%s holds data that the group would not have. Only the first node of a new group brings its data; move that directory away", n.serverDataPath())
		case c.self != "" && i >= 0:
			n.logger.Info("Joining the group", "through", c.others[i].Address)
			return n.dir.update(func(m *manifest) { m.Group, m.Address = c.others[i].Group, c.self })
		case first && c.silence == nil && n.transport.claimant.Load() != nil:
			return fmt.Errorf("the node at %s is in a group that lists this address: add its nodes to the group setting", *n.transport.claimant.Load())
		case first && c.silence == nil && (len(c.others) > 0 || round > loneRounds):
			return n.found(c.self)
		case round%complainEvery == complainEvery/5:
			n.logger.Warn("Waiting for the group's first node, which waits for all the others", "error", c.silence)
		}
		if !sleep.For(n.ctx, askInterval) {
			return errStopped
		}
	}
}

// found starts a group, with the data and the users that the server would have had by itself.
func (n *Node) found(address string) error {
	n.setLoading(true)
	if err := n.instance.Store().Import(); err != nil {
		return err
	}
	const index, term = 1, 1
	s := &snapshotMeta{Index: index, Term: term, Roster: roster{
		Members: []Member{n.describeSelf(address)},
		Records: map[string]Record{usersRecord: {n.instance.EncodedUsers(), index}},
	}}
	if len(n.settings.Nodes) > 1 {
		s.Roster.Founders = len(n.settings.Nodes)
	}
	file, err := n.snapshots.write(n.ctx, func(*engine.Tx) {}, func() (uint64, error) { return index, nil })
	if err != nil {
		return err
	}
	s.Number, s.Bytes = file.number, file.Bytes
	n.log.append(raftpb.HardState{Term: term}, nil)
	n.logger.Info("Founding a group", "nodes", len(n.settings.Nodes), "keys", file.Keys)
	return n.log.install(s, func(m *manifest) { m.Group, m.Address = newID(), address })
}

func (n *Node) describeSelf(address string) Member {
	cfg := n.options.Config.Current()
	host, _, _ := net.SplitHostPort(address) // the setting has been checked
	at := func(port int) string {
		return net.JoinHostPort(cmp.Or(n.settings.AnnounceHost, host), strconv.Itoa(port))
	}
	m := Member{ID: n.id, Address: address, Client: at(cmp.Or(n.settings.AnnouncePort, cfg.Port, cfg.TLSPort))}
	if more := n.extension.Announcement(); more != nil {
		m.Announced = string(toJSON(more))
	}
	if port := n.settings.SentinelPort; port != 0 {
		m.Sentinel = at(port)
	}
	return m
}

// keepListed sees to it that the roster has this node as it is. While the node has no leader, it also looks for members
// that have moved, and finds out whether it has been removed.
func (n *Node) keepListed() {
	for round := 1; sleep.For(n.ctx, askInterval); round++ {
		v, self := n.view(), n.describeSelf(n.dir.current().Address)
		listed, _ := v.roster.member(n.id)
		self.Learner = listed.Learner
		moved := !slices.Contains(n.settings.Nodes, self.Address)
		if listed == self && !moved && (v.leader != 0 || round%electionTicks != 0) {
			continue
		}
		if err := n.reportIn(self, listed != self); err != nil && round%complainEvery == 0 {
			n.logger.Warn("The group does not list this node as it is", "error", err)
		}
	}
}

func (n *Node) reportIn(self Member, unlisted bool) error {
	c, group := n.takeCensus(), n.dir.current().Group
	if c.self != "" && c.self != self.Address {
		return n.dir.update(func(m *manifest) { m.Address = c.self })
	}
	through := c.self
	for _, s := range c.others {
		if s.Group != group {
			continue
		}
		if slices.Contains(s.Former, n.id) {
			n.fail(fmt.Errorf("this node has been removed from its group. To have it join again, move %s away", n.dir.path))
		}
		if n.transport.learn(s.Node, s.Address); s.Leader != 0 || through == c.self {
			through = s.Address // a newcomer would never hear from itself who leads
		}
	}
	if !unlisted {
		return nil
	}
	if through == c.self && n.view().leader == 0 {
		return errors.Join(errors.New("no node knows of a leader"), c.silence) // the next census may do better
	}
	ctx, cancel := context.WithTimeout(n.ctx, 4*n.electionTimeout)
	defer cancel()
	return n.transport.client.demand(ctx, cmp.Or(through, self.Address), request{Do: doAdmit, Group: group, Member: self})
}
