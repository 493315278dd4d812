package pauses

import (
	"fmt"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/load"
	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/resp"
	"github.com/sorreldb/sorrel/bench/internal/rig"
	"github.com/sorreldb/sorrel/bench/internal/server"
	"github.com/sorreldb/sorrel/bench/internal/template"
)

const (
	bystanders    = 50
	bystanderRate = 10_000 // GETs a second
	// stallWindow is how many times -duration the GETs go on, unless the command takes longer.
	stallWindow = 5
)

// The first three make 10M keys.
var (
	readKeys   = rig.Texts
	keptKeys   = rig.Dataset{Fill: "SET kept:{key} {data:14}", Keys: 4_000_000}
	doomedKeys = rig.Dataset{Fill: "SET soon:{key} {data:14}", Keys: 5_000_000}
	hugeSet    = rig.Dataset{Fill: "SADD huge {elem}", Keys: 1, Elements: 5_000_000}
)

// A disturbance is what happens while others read. Each finds the data as the one before left it.
type disturbance struct {
	name     string
	commands []string
	// prepare returns when the measurement is to start. fillTook is how long doomedKeys took to write.
	prepare func(r *rig.Rig, s *server.Server, fillTook time.Duration) error
}

var disturbances = []disturbance{
	{name: "nothing"},
	{name: "KEYS *x* on 10M keys", commands: []string{"KEYS *x*"}},
	{name: "SMEMBERS of 5M", commands: []string{"SMEMBERS huge"}},
	{name: "DEL of 5M members", commands: []string{"DEL huge"}},
	{name: "5M keys expire", prepare: awaitMassExpiry},
	{name: "FLUSHDB of another database", commands: []string{"SELECT 1", "FLUSHDB", "SELECT 0"}, prepare: moveAllAside},
}

func stallsGroup() rig.Group {
	g := rig.Group{Name: "stalls"}
	table := g.Table("p99.9 of GETs at 10k a second (the slowest; time for the command)", report.Time, report.Lower)
	g.Add("all", func(r *rig.Rig) error {
		if err := r.Start(); err != nil {
			return err
		}
		cells, err := rig.Each(r.Servers, func(s *server.Server) ([]report.Cell, error) { return measureStalls(r, s) })
		for row := 0; err == nil && row < len(disturbances); row++ {
			table.Add(disturbances[row].name, r.Row(func(i int) report.Cell { return cells[i][row] }))
		}
		return err
	})
	return g
}

func measureStalls(r *rig.Rig, s *server.Server) (cells []report.Cell, err error) {
	defer s.Stop() // or its unfinished clean-up would share the next server's core

	var fillTook time.Duration
	for _, d := range []rig.Dataset{hugeSet, readKeys, keptKeys, doomedKeys} {
		began := time.Now()
		if err := rig.Sweep(d.Fill, r.Space(d), rig.NoZeros, s); err != nil {
			return nil, err
		}
		fillTook = time.Since(began)
	}
	get, err := template.Parse("GET key:{key}")
	if err != nil {
		return nil, err
	}
	g, err := load.Connect(load.TCP(s.Addr), bystanders+1, get.Once(r.Space(readKeys), 1))
	if err != nil {
		return nil, err
	}
	defer g.Close()
	debug.FreeOSMemory()
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // the collector would share the load's core

	for _, d := range disturbances {
		if d.prepare != nil {
			if err := d.prepare(r, s, fillTook); err != nil {
				return nil, err
			}
		}
		plan := load.Plan{Duration: stallWindow * r.Duration, Rate: bystanderRate}
		for _, command := range d.commands {
			plan.Aside = template.Batch{Bytes: resp.AppendCommand(plan.Aside.Bytes, strings.Fields(command)...), Commands: plan.Aside.Commands + 1}
		}
		result, err := g.Run(plan)
		if err == nil {
			err = rig.NoNulls.Check(result.Counts)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", d.name, err)
		}
		note := report.Time(float64(result.Latency(100)))
		if d.commands != nil {
			note += "; " + report.Time(float64(result.AsideTook))
		}
		cells = append(cells, report.Cell{Value: float64(result.Latency(99.9)), Note: note})
	}
	return cells, nil
}

func awaitMassExpiry(r *rig.Rig, s *server.Server, fillTook time.Duration) error {
	deadline := time.Now().Add(fillTook*2 + r.Duration)
	if err := rig.Sweep("PEXPIREAT soon:{key} "+strconv.FormatInt(deadline.UnixMilli(), 10), r.Space(doomedKeys), rig.NoZeros, s); err != nil {
		return err
	}
	if time.Now().After(deadline) {
		return fmt.Errorf("setting the expiry times took %v too long", time.Since(deadline))
	}
	time.Sleep(time.Until(deadline))
	return nil
}

// moveAllAside leaves all the data in database 1, and a copy of what is read in database 0.
func moveAllAside(r *rig.Rig, s *server.Server, _ time.Duration) error {
	if _, err := s.Do("SWAPDB", "0", "1"); err != nil {
		return err
	}
	return rig.Sweep(readKeys.Fill, r.Space(readKeys), rig.NoNulls, s)
}
