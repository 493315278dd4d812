package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"github.com/sorreldb/sorrel/internal/slot"
)

// Founder is one of a new cluster's groups: the group port of any of its nodes, and its slots.
type Founder struct {
	Address string
	Slots   slot.Set
}

// Vet describes the group at an address, if it could join a cluster: it has no keys, and is in no other than one that
// the Client has already read the map of. It changes nothing.
func (c *Client) Vet(ctx context.Context, address string) (Group, error) {
	r := request{Do: doVet}
	if c.known != nil {
		r.Cluster = c.known.Cluster
	}
	// An address at which nothing listens is most likely a mistake, and not worth waiting for.
	probe, err := c.peers.Open(ctx, address, c.patience)
	if err != nil {
		return Group{}, err
	}
	_ = probe.Close()
	a, err := c.demand(ctx, 0, []string{address}, r)
	if err != nil {
		return Group{}, fmt.Errorf("the group of %s: %w", address, err)
	}
	return Group{ID: a.Status.Group, Nodes: nodesOf(a.Status)}, nil
}

// Create makes a cluster, whose map the first group keeps, and waits until all have joined. They must share out every slot.
func (c *Client) Create(ctx context.Context, founders []Founder) (*Map, error) {
	if len(founders) == 0 {
		return nil, errors.New("a cluster needs a group")
	}
	c.known = nil
	m := &Map{Cluster: rand.Text(), Version: 1}
	for _, f := range founders {
		g, err := c.Vet(ctx, f.Address)
		if err != nil {
			return nil, err
		}
		if m.group(g.ID) != nil {
			return nil, fmt.Errorf("%s is in a group that has been named already", f.Address)
		}
		if err := m.enter(g, f.Slots); err != nil {
			return nil, err
		}
	}
	if rest := m.Unassigned(); !rest.Empty() {
		return nil, fmt.Errorf("no group is given the slots %v", rest)
	}
	first := m.Groups[0]
	m.Keeper = first.ID
	if _, err := c.demand(ctx, first.ID, first.Addresses(), request{Do: doCreate, Map: m}); err != nil {
		return nil, fmt.Errorf("%v: %w", first, err)
	}
	c.known = m
	return c.awaitJoining(ctx, m.Groups...)
}

// Add makes the group at an address part of the cluster, unless it is already, and waits until it has joined.
// It gets only the slots that no group has.
func (c *Client) Add(ctx context.Context, address string) (Group, error) {
	if err := c.find(ctx, false); err != nil {
		return Group{}, err
	}
	g, err := c.Vet(ctx, address)
	if err != nil {
		return g, err
	}
	if _, err := c.order(ctx, request{Do: doAdd, Group: &g}); err != nil {
		return g, err
	}
	m, err := c.awaitJoining(ctx, g)
	g, _ = m.Group(g.ID)
	return g, err
}

func (c *Client) awaitJoining(ctx context.Context, groups ...Group) (*Map, error) {
	m, err := c.until(ctx, func(m *Map) bool {
		return !slices.ContainsFunc(groups, func(g Group) bool { return m.group(g.ID) != nil && m.group(g.ID).Joining })
	})
	for _, g := range groups {
		if err == nil && m.group(g.ID) == nil {
			err = fmt.Errorf("%v has refused to join, or has been removed: another command has been at work", g)
		}
	}
	return m, err
}

// Remove takes a group that has no slots out of the cluster. It goes on redirecting clients until it is stopped, or joins
// a cluster again. The keeper cannot be removed.
func (c *Client) Remove(ctx context.Context, id uint64) error {
	_, err := c.order(ctx, request{Do: doRemove, Group: &Group{ID: id}})
	return err
}

// Forget is Remove for a group that is lost for good, with its keys. The next group to be added takes its slots, empty.
// It is refused while any node of the group answers. One that is merely cut off would serve until it saw the new map.
func (c *Client) Forget(ctx context.Context, id uint64) error {
	m, err := c.Map(ctx)
	if err != nil {
		return err
	}
	if g, listed := m.Group(id); listed {
		if _, _, err := c.ask(ctx, id, g.Addresses(), request{Do: doDescribe}); err == nil {
			return fmt.Errorf("%v still answers: stop all its nodes to give it up, or leave out --lost to keep its keys", g)
		}
	}
	if _, err = c.order(ctx, request{Do: doForget, Group: &Group{ID: id}}); err != nil {
		return err
	}
	if p, busy := m.pieceOf(id); busy {
		return c.Accept(ctx, p.other(id))
	}
	return nil
}

// Accept has a group that came back from an old backup serve what the map gives it. The slots that it took after the backup
// are then empty, and it deletes its keys of those that it gave away.
func (c *Client) Accept(ctx context.Context, id uint64) error {
	m, err := c.Map(ctx)
	if err != nil {
		return err
	}
	g, listed := m.Group(id)
	if !listed {
		return fmt.Errorf("the cluster has no group %012x", id)
	}
	_, err = c.demand(ctx, id, g.Addresses(), request{Do: doAccept, Cluster: m.Cluster, Map: m})
	return err
}
