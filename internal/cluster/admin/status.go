package admin

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/sorreldb/sorrel/internal/cluster"
	"github.com/sorreldb/sorrel/internal/slot"
)

// listedRanges keeps a row on one line.
const listedRanges = 4

// Status prints the cluster, and returns an error that lists whatever needs attention.
func (a *Admin) Status(ctx context.Context) error {
	found, err := a.printStatus(ctx)
	if len(found) > 0 {
		return errors.New("the cluster needs attention:\n  " + strings.Join(found, "\n  "))
	}
	return err
}

// summarise is Status after a command, which has succeeded whatever else is wrong.
func (a *Admin) summarise(ctx context.Context) error {
	a.say("")
	found, err := a.printStatus(ctx)
	for _, problem := range found {
		a.say("Warning: %s", problem)
	}
	return err
}

func (a *Admin) printStatus(ctx context.Context) ([]string, error) {
	ctx, cancel := briefly(ctx)
	defer cancel()
	s, err := a.Client.Status(ctx)
	if err != nil {
		return nil, err
	}
	table := tabwriter.NewWriter(a.Out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "GROUP\tLEADER\tNODES\tKEYS\tMEMORY\tSLOTS\tRANGES")
	for i, g := range s.Map.Groups {
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\n", nameOf(s.Map, g.ID), stateOf(g, s.Groups[i]), g.Slots.Len(), rangesOf(g.Slots))
	}
	if len(s.Map.Moves) > 0 {
		fmt.Fprintln(table, "\nMOVING FROM\tTO\tSLOTS\tRANGES")
	}
	for _, move := range s.Map.Moves {
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\n", nameOf(s.Map, move.From), nameOf(s.Map, move.To), move.Slots.Len(), rangesOf(move.Slots))
	}
	fmt.Fprintf(table, "\nVersion %d of the map, which the group of %s keeps.\n", s.Map.Version, nameOf(s.Map, s.Map.Keeper))
	return problems(s), table.Flush()
}

// stateOf returns the columns that come from a group's leader.
func stateOf(g cluster.Group, s cluster.GroupStatus) string {
	if s.Err != nil {
		return fmt.Sprintf("none\t?/%d\t-\t-", len(g.Nodes))
	}
	leader, _ := s.Member(s.Leader)
	for _, n := range g.Nodes {
		if n.Address == leader.Address {
			leader.Client = clientAddress(n)
		}
	}
	return fmt.Sprintf("%s\t%d/%d\t%d\t%s", leader.Client, len(s.Members)-len(unreachable(s)), len(s.Members), s.Keys, size(s.UsedMemory))
}

func unreachable(s cluster.GroupStatus) (addresses []string) {
	for _, m := range s.Members {
		if !m.Reachable {
			addresses = append(addresses, m.Address)
		}
	}
	return addresses
}

func problems(s cluster.Status) (found []string) {
	add := func(format string, args ...any) { found = append(found, fmt.Sprintf(format, args...)) }
	if !s.Current {
		add("the map's group does not answer, so this copy may be old and no slot can move; the others serve on")
	}
	if !s.Map.Unassigned().Empty() {
		add("%v", errUnassigned(s.Map))
	}
	for i, g := range s.Map.Groups {
		status := s.Groups[i]
		if status.Err != nil {
			add("%v serves nothing until a majority of %s is in touch: %v", g, strings.Join(g.Addresses(), ", "), status.Err)
			continue
		}
		if g.Joining {
			add("%v has not finished joining", g)
		}
		if status.Problem != "" {
			add("%v: %s", g, status.Problem)
		}
		if status.DiskFull {
			add("the leader of %v has a full disk", g)
		}
		for _, address := range unreachable(status) {
			add("the node at %s does not answer its leader", address)
		}
	}
	return found
}

func errUnassigned(m *cluster.Map) error {
	return fmt.Errorf(`no group has %s; "sorrel cluster add" gives them to a new one`, describe(m.Unassigned()))
}

func rangesOf(slots slot.Set) string {
	switch ranges := slots.Ranges(); {
	case len(ranges) == 0:
		return "-"
	case len(ranges) > listedRanges:
		return fmt.Sprintf("%v and %d more", slot.SetOf(ranges[:listedRanges-1]...), len(ranges)-listedRanges+1)
	}
	return slots.String()
}

func size(bytes int64) string {
	if bytes >= 1<<30 {
		return fmt.Sprintf("%.1f GB", float64(bytes)/(1<<30))
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/(1<<20))
}
