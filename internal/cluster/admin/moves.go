package admin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/sorreldb/sorrel/internal/cluster"
	"github.com/sorreldb/sorrel/internal/cluster/balance"
	"github.com/sorreldb/sorrel/internal/slot"
)

var (
	errWeightless = errors.New("some group must have a weight above 0")
	errBusy       = errors.New(`other moves are under way; "sorrel cluster wait" watches them, and "sorrel cluster cancel" ends them`)
)

// A weighing returns a weight for each group of a map.
type weighing func(*cluster.Map) ([]int64, error)

// Rebalance divides the slots by weight, which is 1 for a group that is not named.
func (a *Admin) Rebalance(ctx context.Context, names []Named) error {
	asking, cancel := briefly(ctx)
	defer cancel()
	m, err := a.want(asking, func(m *cluster.Map) ([]int64, error) {
		places, err := find(m, names...)
		weights := slices.Repeat([]int64{weightUnit}, len(m.Groups))
		for i, place := range places {
			weights[place] = names[i].weight
		}
		return weights, err
	})
	if err != nil {
		return err
	}
	return a.finish(ctx, m)
}

// Wait watches whatever is under way.
func (a *Admin) Wait(ctx context.Context) error {
	asking, cancel := briefly(ctx)
	defer cancel()
	m, err := a.Client.Map(asking)
	if err != nil {
		return err
	}
	return a.finish(ctx, m)
}

// Cancel leaves the slots where they are.
func (a *Admin) Cancel(ctx context.Context) error {
	asking, cancel := briefly(ctx)
	defer cancel()
	m, err := a.Client.Map(asking)
	if err != nil {
		return err
	}
	if a.say("Cancelling the moves of %d slots.", slotsIn(m.Moves)); a.DryRun {
		return a.rehearsed()
	}
	if _, err := a.Client.Cancel(asking); err != nil {
		return err
	}
	if _, err := a.Client.Await(asking); err != nil {
		return fmt.Errorf(`they are cancelled, but a change of owner still waits for a group; see "sorrel cluster status": %w`, err)
	}
	return a.summarise(ctx)
}

// want plans, and records the plan unless this is a dry run. It returns the map after that.
func (a *Admin) want(ctx context.Context, weigh weighing) (*cluster.Map, error) {
	for {
		m, err := a.Client.Map(ctx)
		if err != nil {
			return nil, err
		}
		moves, err := a.plan(ctx, m, weigh)
		if err != nil || len(moves) == 0 || a.DryRun {
			return m, err
		}
		if m, err = a.Client.Want(ctx, m.Version, moves); !errors.Is(err, cluster.ErrChanged) {
			return m, err
		}
		a.say("The map has changed meanwhile. Planning again.")
	}
}

// plan prints and returns the moves that are needed, which are none if those already wanted will do.
func (a *Admin) plan(ctx context.Context, m *cluster.Map, weigh weighing) (moves []cluster.Move, err error) {
	weights, err := weigh(m)
	switch {
	case err != nil:
		return nil, err
	case !m.Unassigned().Empty():
		return nil, errUnassigned(m)
	case slices.Max(weights) == 0:
		return nil, errWeightless
	}
	for _, move := range balance.Plan(eventually(m), weights) {
		moves = append(moves, cluster.Move{From: m.Groups[move.From].ID, To: m.Groups[move.To].ID, Slots: move.Slots})
	}
	switch {
	case len(moves) > 0 && len(m.Moves)+len(m.Pieces) > 0:
		return nil, errBusy
	case len(moves) > 0:
		return moves, a.printPlan(ctx, m, moves)
	case len(m.Moves) > 0:
		a.say("This is under way already, with %d slots to go.", slotsIn(m.Moves))
	default:
		a.say("No slot needs to move.")
	}
	return nil, nil
}

// printPlan adds what the groups say of their keys and their room.
func (a *Admin) printPlan(ctx context.Context, m *cluster.Map, moves []cluster.Move) error {
	s, err := a.Client.Status(ctx)
	if err != nil {
		return err
	}
	groups, gains := map[uint64]cluster.GroupStatus{}, map[uint64]int64{}
	for i, g := range s.Map.Groups {
		groups[g.ID] = s.Groups[i]
	}
	table := tabwriter.NewWriter(a.Out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "FROM\tTO\tSLOTS\tKEYS\tRANGES")
	for _, move := range moves {
		from, keys := groups[move.From], 0
		for n := range move.Slots.All() {
			if int(n) < len(from.SlotKeys) {
				keys += from.SlotKeys[n]
			}
		}
		gains[move.To] += int64(float64(from.UsedMemory) * float64(keys) / float64(max(from.Keys, 1)))
		fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%s\n", nameOf(m, move.From), nameOf(m, move.To), move.Slots.Len(), keys, rangesOf(move.Slots))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	for _, g := range m.Groups {
		status := groups[g.ID]
		if after := status.UsedMemory + gains[g.ID]; gains[g.ID] > 0 && status.MaxMemory > 0 && after > status.MaxMemory {
			a.say("Warning: %v would need about %s, and its maxmemory is %s.", g, size(after), size(status.MaxMemory))
		}
		if status.Err != nil && slices.ContainsFunc(moves, func(move cluster.Move) bool { return move.From == g.ID || move.To == g.ID }) {
			a.say("Warning: some moves will wait for %v: %v.", g, status.Err)
		}
	}
	return nil
}

// eventually returns each group's slots once the moves that are wanted are done.
func eventually(m *cluster.Map) (has []slot.Set) {
	for _, g := range m.Groups {
		for _, move := range m.Moves {
			switch g.ID {
			case move.From:
				g.Slots = g.Slots.Minus(move.Slots)
			case move.To:
				g.Slots = g.Slots.Union(move.Slots)
			}
		}
		has = append(has, g.Slots)
	}
	return has
}

func slotsIn(moves []cluster.Move) (n int) {
	for _, move := range moves {
		n += move.Slots.Len()
	}
	return n
}
