package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/group"
)

const groupUsage = `Usage: sorrel group status [settings]            show the nodes, and who leads
       sorrel group handover [NODE] [settings]   have another node lead, with nothing lost
       sorrel group remove NODE [settings]       take a node out for good
       sorrel group local [--port 7001] [--dir DIR]   run three nodes on this machine, to try

NODE is a host:port that status shows. The settings are those of any node, as a
file or as flags: --group and --group-secret, or on its own machine just --port.

docs/groups.md says how to start a group, and how to add a node.
`

// groupPatience is how long a change to a group may take.
const groupPatience = 30 * time.Second

// groupCommand is "sorrel group ...".
func groupCommand(args []string, out io.Writer) error {
	verb, node := "", ""
	if len(args) > 0 {
		verb, args = args[0], args[1:]
	}
	if verb != "status" && verb != "local" && len(args) > 0 && strings.Contains(args[0], ":") {
		node, args = args[0], args[1:]
	}
	switch {
	case verb == "local":
		return runLocalGroup(args, out)
	case verb != "status" && verb != "handover" && (verb != "remove" || node == ""):
		return errors.New("which group command?\n" + strings.TrimSpace(groupUsage))
	}
	settings, err := config.Load(args, os.Stdin)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), groupPatience)
	defer cancel()
	g, err := reachGroup(ctx, settings.Current())
	if err == nil && verb != "status" {
		err = g.change(ctx, verb, node)
	}
	if err != nil {
		return err
	}
	return g.print(ctx, out)
}

// remoteGroup is a group, as one of its nodes describes it.
type remoteGroup struct {
	client  *group.Client
	address string
	status  group.Status
}

// groupAddresses returns the group ports that some settings list, or else that of the node on this machine.
func groupAddresses(cfg *config.Values) []string {
	if len(cfg.Group.Nodes) > 0 {
		return cfg.Group.Nodes
	}
	return []string{net.JoinHostPort("127.0.0.1", strconv.Itoa(group.Port(cfg)))}
}

// reachGroup settles for a node with no leader only if all that answer are so.
func reachGroup(ctx context.Context, cfg *config.Values) (g *remoteGroup, err error) {
	client, err := group.NewClient(cfg)
	if err != nil {
		return nil, err
	}
	var failures error
	for _, address := range groupAddresses(cfg) {
		status, err := client.Status(ctx, address)
		if failures = errors.Join(failures, err); err == nil && (g == nil || status.Leader != 0) {
			g = &remoteGroup{client, address, status}
		}
		if status.Leader != 0 {
			break
		}
	}
	if g == nil {
		return nil, fmt.Errorf("no node of the group answers: %w", failures)
	}
	return g, nil
}

func (g *remoteGroup) change(ctx context.Context, verb, node string) (err error) {
	var id uint64
	for _, m := range g.status.Members {
		if m.Address == node || m.Client == node {
			id = m.ID
		}
	}
	if node != "" && id == 0 {
		return fmt.Errorf("the group has no node at %s", node)
	}
	if leader, known := g.status.Member(g.status.Leader); known && verb == "remove" && id == g.status.Node {
		g.address = leader.Address // that node is about to stop
	}
	if verb == "remove" {
		err = g.client.Remove(ctx, g.address, id)
	} else {
		err = g.client.HandOver(ctx, g.address, g.status.Leader, id)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", strings.TrimSpace(verb+" "+node), err)
	}
	g.status, err = g.client.Status(ctx, g.address)
	return err
}

// print asks every node how it is. It returns an error if none of them takes writes.
func (g *remoteGroup) print(ctx context.Context, out io.Writer) error {
	members := g.status.Members
	statuses := make([]group.Status, len(members))
	var asking sync.WaitGroup
	for i, m := range members {
		asking.Go(func() {
			if s, err := g.client.Status(ctx, m.Address); err == nil && s.Node == m.ID {
				statuses[i] = s
			}
		})
	}
	asking.Wait()

	table, led := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0), false
	fmt.Fprintln(table, "NODE\tCLIENTS\tSENTINEL\tSTATE\tTERM\tCOMMITTED")
	for i, m := range members {
		s, state := statuses[i], "unreachable\t-\t-"
		if led = led || s.State == "leader"; s.DiskFull {
			s.State += ", disk full"
		}
		if s.Node != 0 {
			state = fmt.Sprintf("%s\t%d\t%d", s.State, s.Term, s.Committed)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", m.Address, m.Client, cmp.Or(m.Sentinel, "-"), state)
	}
	if err := table.Flush(); err != nil || led {
		return err
	}
	if g.status.State == "forming" {
		return errors.New("the group has not formed yet: it waits for all of its first nodes")
	}
	return errors.New("the group has no leader, and takes no writes until a majority of its nodes is in touch")
}
