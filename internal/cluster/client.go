package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/sorreldb/sorrel/internal/group"
	"github.com/sorreldb/sorrel/internal/sleep"
)

// operatorPatience is how long a Client waits for one node.
const operatorPatience = 2 * time.Second

// Client is an operator's way to a cluster, for one goroutine. It only records what is wanted, and the groups carry that
// out, so it may be killed at any time. A change waits for leaders until its context ends, and may then have been made.
type Client struct {
	caller
	seeds []string
	// known is the newest map that it has seen, or nil.
	known *Map
}

// NewClient returns a Client that finds the cluster through any of some group ports.
func NewClient(peers *group.Client, seeds ...string) *Client {
	return &Client{caller: caller{peers: peers, patience: operatorPatience}, seeds: seeds}
}

// SetPatience changes how long the Client waits for one node.
func (c *Client) SetPatience(d time.Duration) { c.patience = d }

// Status is a cluster at about one time.
type Status struct {
	Map *Map
	// Current means that the keeper has vouched for the map. Otherwise it is the newest copy that was found.
	Current bool
	// Groups is in the map's order.
	Groups []GroupStatus
}

// GroupStatus is a group as its leader describes it. If there is none, Err says why, and any node may have given Status.
type GroupStatus struct {
	group.Status
	Details
	Err error
}

// find makes sure that a map is known, and takes any newer one that the seeds have if refresh is set.
func (c *Client) find(ctx context.Context, refresh bool) error {
	if c.known != nil && !refresh {
		return nil
	}
	var failures error
	for _, address := range c.seeds {
		s, a, err := c.open(ctx, 0, address, request{Do: doDescribe})
		if err == nil {
			if _ = s.Close(); a.Map != nil {
				c.learn(a.Map)
				return nil
			}
			err = fmt.Errorf("%s: %w", address, ErrNoCluster)
		}
		failures = errors.Join(failures, err)
	}
	if c.known != nil {
		return nil
	}
	return errors.Join(errors.New("no node of a cluster answers"), failures)
}

func (c *Client) learn(m *Map) {
	if m != nil && (c.known == nil || m.Cluster == c.known.Cluster && m.Version >= c.known.Version) {
		c.known = m
	}
}

// order has the keeper carry out a request, and returns the map after it.
func (c *Client) order(ctx context.Context, r request) (*Map, error) {
	if err := c.find(ctx, false); err != nil {
		return nil, err
	}
	keeper, _ := c.known.Group(c.known.Keeper)
	r.Cluster, r.Order = c.known.Cluster, rand.Text()
	a, err := c.demand(ctx, keeper.ID, keeper.Addresses(), r)
	if err != nil && !isRefusal(err) {
		return nil, fmt.Errorf("%v keeps the map, and does not answer: %w", keeper, err)
	}
	c.learn(a.Map)
	return a.Map, err
}

// Map returns the present map.
func (c *Client) Map(ctx context.Context) (*Map, error) { return c.order(ctx, request{Do: doRead}) }

// Status asks every group once. It fails only if it finds no map.
func (c *Client) Status(ctx context.Context) (s Status, err error) {
	if err := c.find(ctx, true); err != nil {
		return s, err
	}
	keeper, _ := c.known.Group(c.known.Keeper)
	a, _, err := c.ask(ctx, keeper.ID, keeper.Addresses(), request{Do: doRead, Cluster: c.known.Cluster})
	c.learn(a.Map)
	s = Status{c.known, err == nil, make([]GroupStatus, len(c.known.Groups))}
	var asking sync.WaitGroup
	for i, g := range s.Map.Groups {
		asking.Go(func() { s.Groups[i] = c.inspect(ctx, g) })
	}
	asking.Wait()
	return s, nil
}

func (c *Client) inspect(ctx context.Context, g Group) GroupStatus {
	a, addresses, err := c.ask(ctx, g.ID, g.Addresses(), request{Do: doInspect})
	if err == nil && a.Details != nil {
		return GroupStatus{Status: a.Status, Details: *a.Details}
	}
	if errors.Is(err, errNoLeader) {
		a, _, _ = c.ask(ctx, g.ID, addresses, request{Do: doDescribe})
	}
	return GroupStatus{Status: a.Status, Err: err}
}

// Want replaces the moves that are wanted, if the map is at a version. Otherwise it returns ErrChanged.
func (c *Client) Want(ctx context.Context, version uint64, moves []Move) (*Map, error) {
	return c.order(ctx, request{Do: doWant, Version: version, Moves: moves})
}

// Cancel leaves no move wanted. Pieces under way soon end, one way or the other.
func (c *Client) Cancel(ctx context.Context) (*Map, error) {
	return c.order(ctx, request{Do: doCancel})
}

// Await returns the map once it is Settled.
func (c *Client) Await(ctx context.Context) (*Map, error) { return c.until(ctx, (*Map).Settled) }

func (c *Client) until(ctx context.Context, holds func(*Map) bool) (*Map, error) {
	for {
		if m, err := c.Map(ctx); err != nil || holds(m) {
			return m, err
		}
		if !sleep.For(ctx, askInterval) {
			return nil, ctx.Err()
		}
	}
}
