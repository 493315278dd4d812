package speed

import (
	"slices"

	"github.com/sorreldb/sorrel/bench/internal/floor"
	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/rig"
	"github.com/sorreldb/sorrel/bench/internal/template"
)

// floorGroup runs workloads on a server that only answers with fixed bytes, too. Their requests are all of one length.
func floorGroup() rig.Group {
	g := rig.Group{Name: "floor"}
	perCPUSecond := g.Table("commands per server CPU second, each as a share of the floor's (server busy)", report.Count, report.Higher)
	perSecond := g.Table("commands a second (load generator busy)", report.Count, report.Higher)
	for _, t := range g.Tables {
		t.Columns = func(c report.Columns) report.Columns {
			return report.Columns{Subjects: slices.Concat(c.Subjects, c.Peers), Peers: []string{"floor"}}
		}
	}
	for _, shape := range []struct {
		workloads  []workload
		valueBytes int
	}{
		{getAndSet("pipelined", texts, pipelined)[:1], 14},
		{getAndSet("unpipelined", texts, rig.Unpipelined)[:1], 14},
		{getAndSet("1-connection", texts, rig.One)[:1], 14},
		{getAndSet("1kb", rig.Holding(rig.Values1KB), pipelined), 1000},
		{getAndSet("100kb", values100KB, rig.Unpipelined), 100_000},
		{getAndSet("10mb", values10MB, rig.Few), 10_000_000},
	} {
		for _, w := range shape.workloads {
			g.Add(w.name, func(r *rig.Rig) error {
				samples, err := raceFloor(r, w, shape.valueBytes)
				if err == nil {
					perCPUSecond.Add(w.name, rig.RateRow(samples, rig.Sample.PerCPUSecond, rig.Sample.ServerShare))
					perSecond.Add(w.name, rig.RateRow(samples, rig.Sample.PerSecond, rig.Sample.LoadShare))
				}
				return err
			})
		}
	}
	return g
}

func raceFloor(r *rig.Rig, w workload, valueBytes int) ([][]rig.Sample, error) {
	request, err := template.Parse(w.request)
	if err != nil {
		return nil, err
	}
	if err := r.Hold(w.setup); err != nil {
		return nil, err
	}
	traffic := floor.Traffic{Conns: w.clients.Conns, Pipeline: w.clients.Pipeline, RequestBytes: len(request.Once(template.Space{Keys: 1}, 1)[0].Bytes)}
	if w.request == get {
		traffic.ValueBytes = valueBytes
	}
	s, err := floor.Start(r.Specs[0], traffic)
	if err != nil {
		return nil, err
	}
	defer s.Stop()
	return r.FlatOut(w.trial(), s)
}
