package speed

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sorreldb/sorrel/bench/internal/catalog"
	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/rig"
)

var (
	collectionFamilies = []string{"hash", "list", "set", "sorted-set"}
	growthSizes        = [2]int{100_000, 1_000_000}
)

// complexityGroup shows how the time of each command on a collection grows with it, beside what the reference says.
func complexityGroup() rig.Group {
	g := rig.Group{Name: "complexity"}
	table := g.Table("growth of Sorrel's time for a command (at 100,000 and at 1M elements)", report.Times, report.Unranked)
	table.Sorted, table.Columns = true, report.SubjectsOnly
	workloads, _ := catalog.Workloads() // the group of commands reports an error
	for _, w := range workloads {
		if w.Size != "large" || !slices.Contains(collectionFamilies, w.Family) {
			continue
		}
		g.Add(commandName(w), func(r *rig.Rig) (err error) {
			var rates [2][]report.Cell
			for i, elements := range growthSizes {
				setup := catalogSetup(w.Data, elements)
				setup.OnlySorrel = true
				// Only the order of growth matters, so one round will do.
				if rates[i], err = measureCommand(r.Fork(strconv.Itoa(elements)), w, setup, 1); err != nil {
					return err
				}
			}
			var cells []report.Cell
			for i := range rates[0] {
				smaller, larger := 1e9/rates[0][i].Value, 1e9/rates[1][i].Value
				cells = append(cells, report.Cell{Value: larger / smaller, Note: report.Time(smaller) + ", " + report.Time(larger)})
			}
			order, _, _ := strings.Cut(w.Complexity, ") ")
			table.Add(fmt.Sprintf("%s%s, %s)", w.Command, companions(w), strings.TrimSuffix(order, ")")), cells)
			return nil
		})
	}
	return g
}
