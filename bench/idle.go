package main

import (
	"time"

	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/server"
)

func idleGroup() group {
	resident := &report.Table{Title: "memory/idle: resident memory", Format: report.Megabytes}
	cpu := &report.Table{Title: "memory/idle: share of a core", Format: report.Percent}
	idle := func(name string, d dataset) job {
		return job{"memory/idle/" + name, func(b *bench) error {
			if err := b.preload(d); err != nil {
				return err
			}
			sizes, err := b.residentAfter(b.settle)
			if err != nil {
				return err
			}
			shares, err := b.cpuShares(b.settle)
			if err != nil {
				return err
			}
			resident.Add(name, b.row(func(i int) report.Cell { return report.Cell{Value: sizes[i]} }))
			cpu.Add(name, shares)
			return nil
		}}
	}
	return group{
		tables: []*report.Table{resident, cpu},
		jobs:   []job{idle("empty", dataset{}), idle("1M-expiring-keys", expiring)},
	}
}

func (b *bench) cpuShares(window time.Duration) ([]report.Cell, error) {
	began := time.Now()
	before, err := each(b.servers, (*server.Server).CPU)
	if err != nil {
		return nil, err
	}
	time.Sleep(window)
	elapsed := time.Since(began)
	after, err := each(b.servers, (*server.Server).CPU)
	if err != nil {
		return nil, err
	}
	return b.row(func(i int) report.Cell {
		return report.Cell{Value: (after[i] - before[i]).Seconds() / elapsed.Seconds()}
	}), nil
}
