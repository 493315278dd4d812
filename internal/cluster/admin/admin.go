package admin

import (
	"context"
	"fmt"
	"io"
	"math"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sorreldb/sorrel/internal/cluster"
)

const (
	// patience is how long a request waits for a group to have a leader. Moves are watched for as long as they take.
	patience = 30 * time.Second

	// A weight is kept in thousandths.
	weightUnit = 1000
	maxWeight  = 1000
)

// Admin runs one command on a cluster.
type Admin struct {
	Client *cluster.Client
	Out    io.Writer
	// Terminal is where to draw a progress bar. If it is nil, progress is lines on Out.
	Terminal io.Writer
	// DryRun prints what would be done, and changes nothing.
	DryRun bool
}

// Named is a group as an operator names it: by the address of any of its nodes.
type Named struct {
	Address string
	weight  int64
	// Weighted says that a weight was given.
	Weighted bool
}

// ParseNamed reads "host:port" or "host:port=weight".
func ParseNamed(text string) (Named, error) {
	address, number, weighted := strings.Cut(text, "=")
	if _, port, err := net.SplitHostPort(address); err != nil || port == "" {
		return Named{}, fmt.Errorf("%q is not a node's host:port", address)
	}
	if !weighted {
		return Named{address, weightUnit, false}, nil
	}
	weight, err := strconv.ParseFloat(number, 64)
	if valid := weight == 0 || weight >= 1.0/weightUnit && weight <= maxWeight; err != nil || !valid {
		return Named{}, fmt.Errorf("%q: a weight is 0, or a number from %v to %d", text, 1.0/weightUnit, maxWeight)
	}
	return Named{address, int64(math.Round(weight * weightUnit)), true}, nil
}

// find returns the places in the map of groups that are named by a group port or by a client port.
func find(m *cluster.Map, names ...Named) (places []int, err error) {
	for _, name := range names {
		i := slices.IndexFunc(m.Groups, func(g cluster.Group) bool { return isAt(g, name.Address) })
		if i < 0 {
			return nil, fmt.Errorf(`the cluster has no node at %s; "sorrel cluster status" lists its groups`, name.Address)
		}
		if slices.Contains(places, i) {
			return nil, errNamedTwice(name)
		}
		places = append(places, i)
	}
	return places, nil
}

func errNamedTwice(name Named) error {
	return fmt.Errorf("%s is in a group that has been named already; name one node of each", name.Address)
}

func isAt(g cluster.Group, address string) bool {
	return slices.ContainsFunc(g.Nodes, func(n cluster.Node) bool { return n.Address == address || clientAddress(n) == address })
}

func clientAddress(n cluster.Node) string {
	if n.Port == 0 {
		return net.JoinHostPort(n.Host, strconv.Itoa(n.TLSPort))
	}
	return net.JoinHostPort(n.Host, strconv.Itoa(n.Port))
}

// nameOf is the address by which tables name a group.
func nameOf(m *cluster.Map, id uint64) string {
	if g, _ := m.Group(id); len(g.Nodes) > 0 {
		return g.Nodes[0].Address
	}
	return "-"
}

func (a *Admin) say(format string, args ...any) { fmt.Fprintf(a.Out, format+"\n", args...) }

// rehearsed ends a dry run.
func (a *Admin) rehearsed() error {
	a.say("This was a dry run: nothing has changed.")
	return nil
}

// briefly bounds requests, which would otherwise wait for a leader without end.
func briefly(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, patience)
}
