package admin

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sorreldb/sorrel/internal/cluster"
	"github.com/sorreldb/sorrel/internal/cluster/balance"
	"github.com/sorreldb/sorrel/internal/slot"
)

// vet describes groups that could join, or that have.
func (a *Admin) vet(ctx context.Context, names []Named) (groups []cluster.Group, err error) {
	for _, name := range names {
		g, err := a.Client.Vet(ctx, name.Address)
		if err != nil {
			return nil, fmt.Errorf("%w\n(name a running node by its group port, by default its client port plus 10000; "+
				"its group must be empty, with cluster-enabled yes and the same group-secret)", err)
		}
		if slices.ContainsFunc(groups, func(other cluster.Group) bool { return other.ID == g.ID }) {
			return nil, errNamedTwice(name)
		}
		groups = append(groups, g)
	}
	return groups, nil
}

// Create makes a cluster of groups that have no keys. The Client's seeds must be their addresses.
func (a *Admin) Create(ctx context.Context, names []Named) error {
	asking, cancel := briefly(ctx)
	defer cancel()
	existing, _ := a.Client.Map(asking) // if it fails for another reason than there being none, so does the vetting
	groups, err := a.vet(asking, names)
	if err != nil {
		return err
	}
	if existing != nil {
		for _, g := range groups {
			if _, listed := existing.Group(g.ID); !listed {
				return fmt.Errorf(`some of these groups are a cluster already, without %v; use "sorrel cluster add"`, g)
			}
		}
		a.say("These groups are a cluster already.")
		return a.finish(ctx, existing)
	}

	var weights []int64
	for _, name := range names {
		weights = append(weights, name.weight)
	}
	if slices.Max(weights) == 0 {
		return errWeightless
	}
	var founders []cluster.Founder
	for i, slots := range balance.Divide(weights) {
		founders = append(founders, cluster.Founder{Address: names[i].Address, Slots: slots})
		a.say("%s gets %s%s.", nameOf(&cluster.Map{Groups: groups}, groups[i].ID), describe(slots), map[bool]string{true: ", and keeps the map"}[i == 0])
	}
	if a.DryRun {
		return a.rehearsed()
	}
	m, err := a.Client.Create(asking, founders)
	if err != nil {
		return err
	}
	return a.finish(ctx, m)
}

// Add brings groups in, and gives each its weight times the mean share. The others keep their proportions.
func (a *Admin) Add(ctx context.Context, names []Named) error {
	asking, cancel := briefly(ctx)
	defer cancel()
	m, err := a.Client.Map(asking)
	if err != nil {
		return err
	}
	groups, err := a.vet(asking, names)
	if err != nil {
		return err
	}
	foreseen := *m
	for i, g := range groups {
		if _, listed := m.Group(g.ID); listed {
			continue
		}
		if len(m.Moves)+len(m.Pieces) > 0 {
			return errBusy
		}
		if g.Slots = foreseen.Unassigned(); g.Slots.Empty() {
			a.say("Adding %v.", g)
		} else {
			a.say("Adding %v, which takes over %s, empty.", g, describe(g.Slots))
		}
		if foreseen.Groups = append(slices.Clip(foreseen.Groups), g); !a.DryRun {
			if _, err := a.Client.Add(asking, names[i].Address); err != nil {
				return err
			}
		}
	}
	weigh := func(m *cluster.Map) ([]int64, error) {
		weights, mean := balance.Present(eventually(m))
		for i, g := range m.Groups {
			added := slices.IndexFunc(groups, func(other cluster.Group) bool { return other.ID == g.ID })
			if weights[i] *= weightUnit; weights[i] == 0 && added >= 0 {
				weights[i] = mean * names[added].weight
			}
		}
		return weights, nil
	}
	if a.DryRun {
		if _, err := a.plan(asking, &foreseen, weigh); err != nil {
			return err
		}
		return a.rehearsed()
	}
	if m, err = a.want(asking, weigh); err != nil {
		return err
	}
	return a.finish(ctx, m)
}

// Remove moves a group's slots to the others, which keep their proportions, and takes it out.
func (a *Admin) Remove(ctx context.Context, name Named) error {
	asking, cancel := briefly(ctx)
	defer cancel()
	g, err := a.removable(asking, name)
	if err != nil {
		return err
	}
	m, err := a.want(asking, func(m *cluster.Map) ([]int64, error) {
		places, err := find(m, name)
		if err != nil {
			return nil, err
		}
		others := slices.Delete(eventually(m), places[0], places[0]+1)
		weights, _ := balance.Present(others)
		if slices.Max(weights) == 0 {
			weights = slices.Repeat([]int64{1}, len(others))
		}
		return slices.Insert(weights, places[0], 0), nil
	})
	if err != nil {
		return err
	}
	if a.DryRun {
		a.say("Then %v would be removed.", g)
		return a.rehearsed()
	}
	if err := a.watch(ctx, m); err != nil {
		return err
	}
	asking, cancel = briefly(ctx)
	defer cancel()
	if err := a.Client.Remove(asking, g.ID); err != nil {
		return err
	}
	a.say("Removed %v. Its nodes redirect clients until you stop them.", g)
	return a.summarise(ctx)
}

func (a *Admin) lookUp(ctx context.Context, name Named) (*cluster.Map, cluster.Group, error) {
	m, err := a.Client.Map(ctx)
	if err != nil {
		return nil, cluster.Group{}, err
	}
	places, err := find(m, name)
	if err != nil {
		return nil, cluster.Group{}, err
	}
	return m, m.Groups[places[0]], nil
}

func (a *Admin) removable(ctx context.Context, name Named) (cluster.Group, error) {
	m, g, err := a.lookUp(ctx, name)
	if err == nil && g.ID == m.Keeper {
		err = fmt.Errorf(`%v keeps the map, so it stays; "sorrel cluster rebalance %s=0" takes its slots away, `+
			`and "sorrel group" replaces its nodes one by one`, g, name.Address)
	}
	return g, err
}

// Forget takes out a group that is lost for good, with its keys.
func (a *Admin) Forget(ctx context.Context, name Named) error {
	asking, cancel := briefly(ctx)
	defer cancel()
	g, err := a.removable(asking, name)
	if err != nil {
		return err
	}
	if a.DryRun {
		a.say("Unless it answers, %v would be given up, with the keys of %s.", g, describe(g.Slots))
		return a.rehearsed()
	}
	if err := a.Client.Forget(asking, g.ID); err != nil {
		return err
	}
	a.say("Gave up %v, with the keys of %s. Never start its nodes again.", g, describe(g.Slots))
	return a.summarise(ctx)
}

// Accept has a group that is back from an old backup serve what the map gives it.
func (a *Admin) Accept(ctx context.Context, name Named) error {
	asking, cancel := briefly(ctx)
	defer cancel()
	m, g, err := a.lookUp(asking, name)
	if err != nil {
		return err
	}
	s, err := a.Client.Status(asking)
	if err != nil {
		return err
	}
	if s.Map.Version != m.Version {
		return errors.New("the map is changing; try again when no slots move")
	}
	details := s.Groups[slices.IndexFunc(m.Groups, func(other cluster.Group) bool { return other.ID == g.ID })]
	if details.Err != nil {
		return fmt.Errorf("%v: %w", g, details.Err)
	}
	a.say("Accepting %v starts %s empty, and deletes any keys that it has of other groups' slots.", g, describe(g.Slots.Minus(details.Served)))
	if a.DryRun {
		return a.rehearsed()
	}
	if err := a.Client.Accept(asking, g.ID); err != nil {
		return err
	}
	return a.summarise(ctx)
}

// describe is like "100 slots (0-99)".
func describe(slots slot.Set) string {
	switch slots.Len() {
	case 0:
		return "no slots"
	case 1:
		return "slot " + slots.String()
	}
	return fmt.Sprintf("%d slots (%s)", slots.Len(), rangesOf(slots))
}
