package admin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/cluster"
	"github.com/sorreldb/sorrel/internal/cluster/clustertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// operator runs commands on groups of one node.
type operator struct {
	*clustertest.Cluster
	t *testing.T
	// onPrint hears all that has been printed so far.
	onPrint func(string)
	printed strings.Builder
}

func (o *operator) Write(p []byte) (int, error) {
	if o.printed.Write(p); o.onPrint != nil {
		o.onPrint(o.printed.String())
	}
	return len(p), nil
}

func (o *operator) admin(dryRun bool) *Admin {
	o.printed.Reset()
	return &Admin{Client: o.Client(), Out: o, DryRun: dryRun}
}

// names reads groups like "0" and "2=1.5".
func (o *operator) names(groups ...string) (names []Named) {
	for _, text := range groups {
		named, err := ParseNamed(o.Groups[text[0]-'0'].Addresses()[0] + text[1:])
		if err != nil {
			o.t.Fatal(err)
		}
		names = append(names, named)
	}
	return names
}

func (o *operator) says(want string, err error) {
	o.t.Helper()
	if err != nil || !strings.Contains(strings.Join(strings.Fields(o.printed.String()), " "), want) {
		o.t.Fatalf("want %q, but got the error %v after\n%s", want, err, &o.printed)
	}
}

func (o *operator) fails(want string, err error) {
	o.t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		o.t.Fatalf("want the error %q, but got %v after\n%s", want, err, &o.printed)
	}
}

func (o *operator) current() *cluster.Map {
	o.t.Helper()
	m, err := o.Client().Map(o.Context())
	if err != nil {
		o.t.Fatal(err)
	}
	return m
}

func (o *operator) hasShares(want string) {
	o.t.Helper()
	var shares []int
	for _, g := range o.current().Groups {
		shares = append(shares, g.Slots.Len())
	}
	if fmt.Sprint(shares) != want {
		o.t.Fatalf("the groups have %v slots, want %s", shares, want)
	}
}

func TestGrowingAndShrinking(t *testing.T) {
	o := &operator{Cluster: clustertest.New(t), t: t}
	for range 3 {
		o.StartGroup(1).Leader()
	}
	ctx := o.Context()
	o.says("dry run", o.admin(true).Create(ctx, o.names("0", "1")))
	o.fails("in no cluster", o.admin(false).Status(ctx))
	o.fails("named already", o.admin(false).Create(ctx, o.names("0", "0")))
	o.fails("weight above 0", o.admin(false).Create(ctx, o.names("0=0")))
	o.says("12288 slots (0-12287), and keeps the map", o.admin(false).Create(ctx, o.names("0=3", "1")))
	o.says("a cluster already", o.admin(false).Create(ctx, o.names("0", "1")))
	o.fails("sorrel cluster add", o.admin(false).Create(ctx, o.names("0", "2")))
	const keys = 50
	for i := range keys {
		o.Groups[0].Do("SET", strconv.Itoa(i), "kept")
	}

	version := o.current().Version
	o.says("dry run", o.admin(true).Add(ctx, o.names("2")))
	o.says("dry run", o.admin(true).Rebalance(ctx, nil))
	o.says("would be removed", o.admin(true).Remove(ctx, o.names("1")[0]))
	if now := o.current().Version; now != version {
		t.Fatalf("dry runs took the map from version %d to %d", version, now)
	}

	o.says("Moved 3276 slots", o.admin(false).Add(ctx, o.names("2=0.5")))
	o.hasShares("[9831 3277 3276]")
	o.says("No slot needs to move", o.admin(false).Add(ctx, o.names("2=0.5")))
	o.fails("keeps the map", o.admin(false).Remove(ctx, o.names("0")[0]))
	o.fails("still answers", o.admin(false).Forget(ctx, o.names("1")[0]))
	o.says("Removed", o.admin(false).Remove(ctx, o.names("1")[0]))
	o.hasShares("[12288 4096]")
	o.fails("has no node at", o.admin(false).Rebalance(ctx, o.names("1=2")))
	o.says("Moved 4096 slots", o.admin(false).Rebalance(ctx, nil))
	o.hasShares("[8192 8192]")
	o.says("GROUP LEADER", o.admin(false).Status(ctx))
	for i := range keys {
		if got := o.Groups[0].Do("GET", strconv.Itoa(i)); got.Text != "kept" {
			t.Errorf("key %d is %v", i, got)
		}
	}
}

func TestMovesOutliveTheCommand(t *testing.T) {
	o := &operator{Cluster: clustertest.Start(t, 2, 1), t: t}
	ctx, target := o.Context(), o.Groups[1]
	target.Kill()
	o.fails("serves nothing", o.admin(false).Status(ctx))

	interrupted, interrupt := context.WithCancel(ctx)
	defer interrupt()
	o.onPrint = func(text string) {
		if strings.Contains(text, "Still waiting") {
			interrupt()
		}
	}
	if err := o.admin(false).Rebalance(interrupted, o.names("1=3")); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v after\n%s", err, &o.printed)
	}
	o.says("Warning: some moves will wait", nil)
	o.onPrint = nil
	o.fails("other moves are under way", o.admin(false).Rebalance(ctx, nil))
	o.says("4096 slots", o.admin(true).Cancel(ctx))

	o.onPrint = func(string) { target.Start() }
	o.says("under way already", o.admin(false).Rebalance(ctx, o.names("1=3")))
	o.hasShares("[4096 12288]")
}

func TestACancelledWatchFails(t *testing.T) {
	o := &operator{Cluster: clustertest.Start(t, 2, 1), t: t}
	o.Groups[1].Kill()
	watched := make(chan error)
	watcher, ctx, names := &Admin{Client: o.Client(), Out: io.Discard}, o.Context(), o.names("1=3")
	go func() { watched <- watcher.Rebalance(ctx, names) }()
	testkit.Eventually(t, "the moves are wanted", func() bool { return len(o.current().Moves) > 0 })
	o.says("Cancelling the moves of 4096 slots", o.admin(false).Cancel(ctx))
	o.fails("another command has cancelled the moves, after 0 of 4096", <-watched)
}

func TestReplacingALostGroup(t *testing.T) {
	o := &operator{Cluster: clustertest.Start(t, 2, 1), t: t}
	ctx := o.Context()
	o.Groups[1].Kill()
	o.says("no group has 8192 slots", o.admin(false).Forget(ctx, o.names("1")[0]))
	o.fails("no group has 8192 slots", o.admin(false).Rebalance(ctx, nil))
	o.StartGroup(1).Leader()
	o.says("takes over 8192 slots (8192-16383), empty", o.admin(false).Add(ctx, o.names("2")))
	o.hasShares("[8192 8192]")
	o.says("starts no slots empty", o.admin(false).Accept(ctx, o.names("2")[0]))
}

func TestProgressIsABarOrAFewLines(t *testing.T) {
	var lines, terminal strings.Builder
	for _, a := range []*Admin{{Out: &lines}, {Out: &lines, Terminal: &terminal}} {
		p := a.startProgress(1000)
		for done := range 1000 {
			p.reach(done)
		}
	}
	if got := lines.String(); strings.Count(got, "\n") != progressLines-1 || !strings.HasPrefix(got, "100 of 1000 slots have moved.\n") {
		t.Errorf("the lines are\n%s", got)
	}
	if !strings.Contains(terminal.String(), "(500/1000)") {
		t.Errorf("the bar is %q", &terminal)
	}
}
