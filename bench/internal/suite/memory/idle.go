package memory

import (
	"time"

	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/rig"
	"github.com/sorreldb/sorrel/bench/internal/server"
)

func idleGroup() rig.Group {
	g := rig.Group{Name: "memory/idle"}
	resident := g.Table("resident memory", report.Megabytes, report.Unranked)
	cpu := g.Table("share of a core", report.Percent, report.Unranked)
	idle := func(name string, d rig.Dataset) {
		g.Add(name, func(r *rig.Rig) error {
			own := r.Fork(name)
			if err := own.Hold(rig.Holding(d)); err != nil {
				return err
			}
			time.Sleep(r.Settle / 10)
			began := time.Now()
			before, err := rig.Each(own.Servers, (*server.Server).CPU)
			if err != nil {
				return err
			}
			r.Later(r.Settle, func() error {
				after, err := rig.Each(own.Servers, (*server.Server).CPU)
				if err != nil {
					return err
				}
				cpu.Add(name, r.Row(func(i int) report.Cell {
					return report.Cell{Value: (after[i] - before[i]).Seconds() / time.Since(began).Seconds()}
				}))
				sizes, err := rig.Each(own.Servers, (*server.Server).Resident)
				if err == nil {
					resident.Add(name, r.Row(func(i int) report.Cell { return report.Cell{Value: sizes[i]} }))
				}
				return err
			})
			return nil
		})
	}
	idle("empty", rig.Dataset{})
	idle("1m-expiring-keys", rig.Expiring)
	return g
}
