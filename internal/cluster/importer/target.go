package importer

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/sorreldb/sorrel/internal/client"
	"github.com/sorreldb/sorrel/internal/command"
	"github.com/sorreldb/sorrel/internal/sleep"
	"github.com/sorreldb/sorrel/internal/slot"
)

// leaderRetry is the pause before a group that has refused or failed is asked again.
const leaderRetry = 50 * time.Millisecond

// target is the Sorrel cluster.
type target struct {
	*nodes
	groups []*group
	// run names this run. A group listens only to the last that has begun.
	run string
	// maxBatchBytes is the longest argument that every group takes.
	maxBatchBytes int
	// waiting is told why a group keeps the import waiting.
	waiting func(error)
}

type group struct {
	slots  slot.Set
	leader atomic.Pointer[string]

	// As it was found:
	phase, run string
	keys       int64
}

// findTarget changes nothing.
func findTarget(ctx context.Context, n *nodes, waiting func(error)) (*target, error) {
	shards, err := n.survey(ctx)
	if err != nil {
		return nil, fmt.Errorf("finding the groups of the Sorrel cluster: %w", err)
	}
	t := &target{nodes: n, run: rand.Text(), maxBatchBytes: math.MaxInt, waiting: waiting}
	for _, s := range shards {
		g := &group{slots: s.slots}
		g.leader.Store(&s.addr)
		status, err := t.call(ctx, g, "SORREL", "IMPORT", "STATUS")
		if err != nil {
			return nil, fmt.Errorf("asking whether the target is a Sorrel cluster that can import: %w", err)
		}
		g.phase, g.run, g.keys = status.Field("phase").Text, status.Field("run").Text, status.Field("keys").Int()
		t.groups, t.maxBatchBytes = append(t.groups, g), min(t.maxBatchBytes, int(status.Field("max-batch-bytes").Int()))
	}
	return t, nil
}

// call runs a command that may be repeated on a group's leader, however long that takes to find.
func (t *target) call(ctx context.Context, g *group, words ...string) (client.Reply, error) {
	for {
		reply, err := t.ask(ctx, *g.leader.Load(), words)
		if err == nil || isHopeless(err) || codeOf(err) == command.ImportConflict || ctx.Err() != nil {
			return reply, err
		}
		t.waiting(err)
		sleep.For(ctx, leaderRetry)
		t.askAnother()
		if shards, err := t.survey(ctx); err == nil {
			at := slices.IndexFunc(shards, func(s shard) bool { return s.slots == g.slots })
			if at < 0 {
				return reply, hopelessf("slots have moved in the Sorrel cluster")
			}
			g.leader.Store(&shards[at].addr)
		}
	}
}

func (t *target) tell(ctx context.Context, groups []*group, words ...string) error {
	return together(groups, func(_ int, g *group) error {
		_, err := t.call(ctx, g, words...)
		return err
	})
}

func (t *target) finish(ctx context.Context) error {
	if err := t.tell(ctx, t.groups, "SORREL", "IMPORT", "FINISH", t.run); err != nil {
		return hopelessf("having the groups serve: %w", err)
	}
	return nil
}

func (t *target) importing() []*group {
	return slices.DeleteFunc(slices.Clone(t.groups), func(g *group) bool { return g.phase != command.ImportRunning })
}

// halfCutOver returns the run that was stopped when some groups served and others did not yet, or "".
func (t *target) halfCutOver() string {
	for _, behind := range t.importing() {
		if slices.ContainsFunc(t.groups, func(g *group) bool { return g.phase == command.ImportFinished && g.run == behind.run }) {
			return behind.run
		}
	}
	return ""
}

func (t *target) checkEmpty() error {
	for _, g := range t.groups {
		if g.phase != command.ImportRunning && g.keys > 0 {
			return fmt.Errorf("an import needs an empty cluster, but %s has %d keys", *g.leader.Load(), g.keys)
		}
	}
	return nil
}

// Abandon removes what an import has brought, and has the cluster serve.
func Abandon(ctx context.Context, o Options) error {
	n := newNodes(o.Target)
	defer n.close()
	t, err := findTarget(ctx, n, newNotices(o.Notice).waiting)
	switch {
	case err != nil:
		return err
	case t.halfCutOver() != "":
		return errors.New("some groups have cut over already: run the import again, and it has the rest serve")
	case len(t.importing()) == 0:
		return errors.New("the cluster has no import to abandon")
	}
	return t.tell(ctx, t.importing(), "SORREL", "IMPORT", "ABANDON")
}
