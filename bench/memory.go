package main

import (
	"fmt"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/server"
)

// A footprint is a kind of data whose memory is measured at several sizes.
type footprint struct {
	name string
	fill string
	read string // finds each element again
}

const (
	sessionFill = "SET key:{key} {data:50} EX 86400"
	keyExists   = "EXISTS key:{key}"

	totalElements = 2_000_000 // over all the collections of one measurement
)

var (
	keyCounts        = []int{1_000_000, 1_500_000, 2_000_000, 10_000_000}
	stringFootprints = []footprint{
		{"string", texts.fill, keyExists},
		{"counter", counters.fill, keyExists},
		{"expiring", sessionFill, keyExists},
	}

	elementCounts        = []int{6, 100, 200, 1000, 100_000}
	collectionFootprints = []footprint{
		{"hash", hashFill, "HEXISTS key:{key} {elem}"},
		{"set", setFill, "SISMEMBER key:{key} {elem}"},
		{"intset", "SADD key:{key} {id}", "SISMEMBER key:{key} {id}"},
		{"zset", "ZADD key:{key} {digits:9} {elem}", "ZSCORE key:{key} {elem}"},
		{"list", listFill, "LLEN key:{key}"},
		{"stream", oneLog.fill, "XLEN key:{key}"},
	}
)

func memoryGroups() []group {
	var groups []group
	for _, f := range stringFootprints {
		groups = append(groups, f.group("key", "keys", keyCounts, func(n int) dataset {
			return dataset{fill: f.fill, keys: n}
		}))
	}
	for _, f := range collectionFootprints {
		groups = append(groups, f.group("element", "elements per key", elementCounts, func(n int) dataset {
			return dataset{f.fill, totalElements / n, n}
		}))
	}
	return groups
}

func (f footprint) group(unit, sizeUnit string, sizes []int, sized func(int) dataset) group {
	table := &report.Table{
		Title:  fmt.Sprintf("memory/%s: resident bytes per %s (whole process)", f.name, unit),
		Format: report.Number, Goal: report.Lower,
	}
	g := group{tables: []*report.Table{table}}
	for _, n := range sizes {
		g.jobs = append(g.jobs, job{fmt.Sprintf("memory/%s/%d", f.name, n), func(b *bench) error {
			cells, err := b.measureFootprint(sized(n), f.read)
			if err == nil {
				table.Add(fmt.Sprintf("%d %s", n, sizeUnit), cells)
			}
			return err
		}})
	}
	return g
}

func (b *bench) measureFootprint(d dataset, read string) ([]report.Cell, error) {
	if err := b.startServers(); err != nil {
		return nil, err
	}
	empty, err := b.residentAfter(b.settle / 10)
	if err != nil {
		return nil, err
	}
	space := b.space(d)
	if err := b.sweepAll(d.fill, space, noZeros); err != nil {
		return nil, err
	}
	// Reads also finish an incremental rehash, which holds two tables meanwhile.
	if err := b.sweepAll(read, space, noZeros); err != nil {
		return nil, err
	}
	full, err := b.residentAfter(b.settle)
	if err != nil {
		return nil, err
	}
	return b.row(func(i int) report.Cell {
		return report.Cell{Value: (full[i] - empty[i]) / float64(space.Size()), Note: report.Megabytes(full[i])}
	}), nil
}

func (b *bench) residentAfter(wait time.Duration) ([]float64, error) {
	time.Sleep(wait)
	return each(b.servers, (*server.Server).Resident)
}
