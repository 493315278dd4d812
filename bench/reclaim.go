package main

import (
	"fmt"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/server"
)

const reclaimKeys = 2_000_000

// A removal takes away nine keys in ten.
type removal struct {
	name    string
	fill    string
	request string
	delay   time.Duration // until the request takes effect
}

var removals = []removal{
	{"delete-strings", texts.fill, "DEL key:{key}", 0},
	{"delete-expiring", sessionFill, "DEL key:{key}", 0},
	{"expire", sessionFill, "PEXPIRE key:{key} 1000", time.Second},
}

func reclaimGroup() group {
	table := &report.Table{
		Title:  "memory/reclaim: fall in resident memory after 90% of 2M keys are gone",
		Format: report.Percent,
	}
	g := group{tables: []*report.Table{table}}
	for _, r := range removals {
		g.jobs = append(g.jobs, job{"memory/reclaim/" + r.name, func(b *bench) error {
			if err := b.startServers(); err != nil {
				return err
			}
			cells, err := each(b.servers, func(s *server.Server) (report.Cell, error) { return b.measureReclaim(s, r) })
			if err == nil {
				table.Add(r.name, cells)
			}
			return err
		}})
	}
	return g
}

func (b *bench) measureReclaim(s *server.Server, r removal) (report.Cell, error) {
	defer s.Stop() // or its unfinished clean-up would share the next server's core

	space := b.space(dataset{keys: reclaimKeys})
	if err := sweep(s, r.fill, space, noNulls); err != nil {
		return report.Cell{}, err
	}
	time.Sleep(b.settle / 10)
	before, err := s.Resident()
	if err != nil {
		return report.Cell{}, err
	}

	// The keys went in shuffled, so the last tenth lies all over the server's memory.
	space.Keys -= space.Keys / 10
	if err := sweep(s, r.request, space, noZeros); err != nil {
		return report.Cell{}, err
	}
	time.Sleep(r.delay + b.settle)
	after, err := s.Resident()
	if err != nil {
		return report.Cell{}, err
	}
	left, err := keyCount(s)
	note := fmt.Sprintf("%s to %s, %s keys left", report.Megabytes(before), report.Megabytes(after), report.Count(float64(left)))
	return report.Cell{Value: 1 - after/before, Note: note}, err
}
