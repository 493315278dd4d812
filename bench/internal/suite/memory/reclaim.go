package memory

import (
	"fmt"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/rig"
	"github.com/sorreldb/sorrel/bench/internal/server"
)

const reclaimKeys = 2_000_000

// A removal takes away nine keys in ten.
type removal struct {
	name, fill, request string
	delay               time.Duration // until the request takes effect
}

var removals = []removal{
	{"delete", rig.Texts.Fill, "DEL key:{key}", 0},
	{"expire", sessionFill, "PEXPIRE key:{key} 1000", time.Second},
}

func reclaimGroup() rig.Group {
	g := rig.Group{Name: "memory/reclaim"}
	table := g.Table("fall in resident memory after 90% of 2M keys are gone", report.Percent, report.Unranked)
	for _, removal := range removals {
		g.Add(removal.name, func(r *rig.Rig) error { return removal.measure(r, table) })
	}
	return g
}

func (removal removal) measure(r *rig.Rig, table *report.Table) error {
	data := rig.Dataset{Fill: removal.fill, Keys: reclaimKeys}
	if err := r.Hold(rig.Holding(data)); err != nil {
		return err
	}
	r.Spoil()
	time.Sleep(r.Settle / 10)
	before, err := rig.Each(r.Servers, (*server.Server).Resident)
	if err != nil {
		return err
	}

	// The keys went in shuffled, so the last tenth lies all over the server's memory.
	space := r.Space(data)
	space.Keys -= space.Keys / 10
	if err := rig.Sweep(removal.request, space, rig.NoZeros, r.Servers...); err != nil {
		return err
	}
	time.Sleep(removal.delay + r.Settle)
	after, err := rig.Each(r.Servers, (*server.Server).Resident)
	if err != nil {
		return err
	}
	left, err := rig.Each(r.Servers, rig.KeyCount)
	if err == nil {
		table.Add(removal.name, r.Row(func(i int) report.Cell {
			note := fmt.Sprintf("%s to %s, %s keys left", report.Megabytes(before[i]), report.Megabytes(after[i]), report.Count(float64(left[i])))
			return report.Cell{Value: 1 - after[i]/before[i], Note: note}
		}))
	}
	return err
}
