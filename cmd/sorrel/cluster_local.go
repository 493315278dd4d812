package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"

	"github.com/sorreldb/sorrel/internal/cluster/admin"
	"github.com/sorreldb/sorrel/internal/group"
)

// maxLocalGroups keeps a slip of the finger from starting hundreds of processes.
const maxLocalGroups = 16

// runLocalCluster is "sorrel cluster local".
func runLocalCluster(args []string, out io.Writer) error {
	l := localGroups{out: out, moreFlags: func(int) []string { return []string{"--cluster-enabled", "yes"} }}
	flags := l.flagSet("sorrel cluster local")
	founders := flags.Int("groups", 3, "groups of three nodes in the cluster")
	spare := flags.Int("spare", 0, "more groups to start, for sorrel cluster add")
	err := flags.Parse(args)
	if errors.Is(err, flag.ErrHelp) {
		return nil
	}
	if err != nil || flags.NArg() > 0 || *founders < 1 || *spare < 0 || *founders > maxLocalGroups-*spare {
		return fmt.Errorf("usage: sorrel cluster local [--groups N] [--spare N] [--port PORT] [--dir DIR], with up to %d groups in all", maxLocalGroups)
	}
	l.groups = *founders + *spare
	if last := 65536 - group.PortOffset - l.groups*localNodes; l.firstPort < 1 || l.firstPort > last {
		return fmt.Errorf("--port must be from 1 to %d", last)
	}
	return l.run(func(ctx context.Context) error { return l.introduceCluster(ctx, *founders) })
}

// introduceCluster creates it, unless the directory has one from before, and says what to try.
func (l *localGroups) introduceCluster(ctx context.Context, founders int) error {
	var names []admin.Named
	for which := range l.groups {
		if _, _, err := l.awaitLeader(ctx, which); err != nil {
			return err
		}
		named, err := admin.ParseNamed(l.addresses(which, group.PortOffset)[0])
		if err != nil {
			return err
		}
		names = append(names, named)
	}
	client, err := clusterClient(l.groupFlags(0), nil)
	if err != nil {
		return err
	}
	fmt.Fprintln(l.out)
	a := admin.Admin{Client: client, Out: l.out}
	change := "rebalance " + names[0].Address + "=2"
	if _, absent := client.Map(ctx); absent != nil {
		if founders < l.groups {
			change = "add " + names[founders].Address
		}
		err = a.Create(ctx, names[:founders])
	} else {
		err = a.Wait(ctx)
	}
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(l.out, `
Use it:                  redis-cli -c -p %d
Kill a node, then look:  sorrel cluster status %s %s
Move some slots:         sorrel cluster %s --port %[1]d
Ctrl-C stops the cluster.
`, l.firstPort, l.groupFlags(0)[0], l.groupFlags(0)[1], change)
	return err
}
