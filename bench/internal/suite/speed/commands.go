package speed

import (
	"slices"
	"strings"

	"github.com/sorreldb/sorrel/bench/internal/catalog"
	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/rig"
	"github.com/sorreldb/sorrel/bench/internal/server"
)

// There are hundreds of rows, so a turn is this many times shorter than -duration.
const commandTurnDivisor = 6

func commandsGroup() rig.Group {
	g := rig.Group{Name: "commands"}
	table := g.Table("commands per server CPU second", report.Count, report.Higher)
	table.Sorted = true
	workloads, err := catalog.Workloads()
	if err != nil {
		g.Add("catalog", func(*rig.Rig) error { return err })
	}
	for _, w := range workloads {
		name := commandName(w) + "/" + w.Size
		g.Add(name, func(r *rig.Rig) error {
			cells, err := measureCommand(r, w, catalogSetup(w.Data, w.Data.Elements), r.Rounds)
			if err == nil {
				table.Add(name+companions(w), cells)
			}
			return err
		})
	}
	return g
}

func commandName(w catalog.Workload) string {
	return w.Family + "/" + strings.ReplaceAll(w.Command, "|", "-")
}

// companions names the other commands of a workload, whose time is part of its figure.
func companions(w catalog.Workload) string {
	own, _, _ := strings.Cut(w.Command, "|")
	var names []string
	for line := range strings.SplitSeq(strings.ToLower(w.Request), ";") {
		if name := strings.Fields(line)[0]; name != own && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if names == nil {
		return ""
	}
	return " (with " + strings.Join(names, ", ") + ")"
}

func catalogSetup(d *catalog.Dataset, elements int) rig.Setup {
	return rig.Setup{Args: d.ServerArgs, Data: []rig.Dataset{{Fill: d.Fill, Keys: d.Keys, Elements: elements}, {Fill: d.Finish, Keys: d.Keys}}}
}

// measureCommand returns each server's commands per CPU second.
func measureCommand(r *rig.Rig, w catalog.Workload, setup rig.Setup, rounds int) ([]report.Cell, error) {
	if err := r.Hold(setup); err != nil {
		return nil, err
	}
	if w.Spoils {
		r.Spoil()
	}
	if r.OnlySorrel {
		rig.Progress("  %s", w.Request)
	}
	space := r.Space(setup.Data[0])
	race, err := newRace(r.Servers, w, space)
	if err != nil {
		return nil, err
	}
	defer race.close()
	samples, err := race.run(rounds, r.Duration/commandTurnDivisor)
	if err != nil {
		return nil, err
	}
	cells := slices.Repeat([]report.Cell{{Absent: true}}, len(r.Servers))
	for i, s := range race.servers {
		cells[slices.Index(r.Servers, s)] = report.Cell{Value: report.Median(samples[i], rig.Sample.PerCPUSecond)}
	}
	return cells, rig.All(race.servers, func(s *server.Server) error { return checkLengths(s, w.Data.Length, space) })
}
