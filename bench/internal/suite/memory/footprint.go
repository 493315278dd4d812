package memory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/rig"
	"github.com/sorreldb/sorrel/bench/internal/server"
	"github.com/sorreldb/sorrel/bench/internal/template"
)

// A footprint is some data, and the request that finds each element again.
type footprint struct {
	name string
	data rig.Dataset
	read string
}

const (
	sessionFill = "SET key:{key} {data:50} EX 86400"
	keyExists   = "EXISTS key:{key}"

	// A row's collections have this many elements of 10 bytes in all. Of larger ones, half as many take more room.
	totalElements = 1_000_000
	// packedElements is the size up to which no server keeps a collection in a hash table.
	packedElements = 100
	// warmUpElements are written and deleted before the empty server is measured.
	warmUpElements, warmUpTimes = 1000, 20
)

var elementCounts = []int{6, packedElements, 1000, 100_000}

func collections(name, fill, read string, total int) (rows []footprint) {
	for _, n := range elementCounts {
		rows = append(rows, footprint{fmt.Sprintf("%s/%d-per-key", name, n), rig.Dataset{Fill: fill, Keys: total / n, Elements: n}, read})
	}
	return rows
}

func stringKeys(name, fill string, millions ...float64) (rows []footprint) {
	for _, m := range millions {
		rows = append(rows, footprint{fmt.Sprintf("%s/%vm-keys", name, m), rig.Dataset{Fill: fill, Keys: int(m * 1e6)}, keyExists})
	}
	return rows
}

func elementsGroup() rig.Group {
	var rows []footprint
	for _, size := range []int{10, 30, 50} {
		element, value, suffix := strings.Repeat("{elem}", size/10), fmt.Sprintf("{data:%d}", size), fmt.Sprintf("/%d-bytes", size)
		total := totalElements
		if size > 10 {
			total /= 2
		}
		rows = slices.Concat(rows,
			stringKeys("string"+suffix, "SET key:{key} "+value, 0.7, 1, 1.5),
			collections("hash"+suffix, "HSET key:{key} "+element+" "+value, "HEXISTS key:{key} "+element, total),
			collections("set"+suffix, "SADD key:{key} "+element, "SISMEMBER key:{key} "+element, total),
			collections("zset"+suffix, "ZADD key:{key} {digits:9} "+element, "ZSCORE key:{key} "+element, total),
		)
	}
	return footprintGroup("memory/elements", rows)
}

func keysGroup() rig.Group {
	millions := []float64{10, 2, 1.5, 1} // the slowest first, so that its wait overlaps the others
	return footprintGroup("memory/keys", slices.Concat(
		stringKeys("string", rig.Texts.Fill, millions...),
		stringKeys("counter", rig.Counters.Fill, millions...),
		stringKeys("expiring", sessionFill, millions...),
	))
}

func othersGroup() rig.Group {
	return footprintGroup("memory/others", slices.Concat(
		collections("intset", "SADD key:{key} {id}", "SISMEMBER key:{key} {id}", totalElements),
		collections("stream", "XADD key:{key} * sensor {digits:4} reading {data:10}", "", totalElements),
		collections("list", "RPUSH key:{key} {elem}", "", totalElements),
	))
}

func footprintGroup(name string, rows []footprint) rig.Group {
	g := rig.Group{Name: name}
	table := g.Table("resident bytes per element or string (whole process)", report.Number, report.Lower)
	for _, f := range rows {
		g.Add(f.name, func(r *rig.Rig) error {
			own := r.Fork(f.name)
			empty, err := f.load(own)
			if err != nil {
				own.Stop()
				return err
			}
			r.Later(r.Settle, func() error {
				defer own.Stop()
				full, err := rig.Each(own.Servers, (*server.Server).Resident)
				if err == nil {
					table.Add(f.name, r.Row(func(i int) report.Cell {
						return report.Cell{Value: (full[i] - empty[i]) / float64(r.Space(f.data).Size()), Note: report.Megabytes(full[i])}
					}))
				}
				return err
			})
			return nil
		})
	}
	return g
}

// load returns what the servers took before they held the data.
func (f footprint) load(r *rig.Rig) (empty []float64, err error) {
	if err := r.Start(); err != nil {
		return nil, err
	}
	// A process's code and buffers become resident with its first use, however little it stores.
	few := template.Space{Keys: max(warmUpElements/max(f.data.Elements, 1), 1), Elements: min(f.data.Elements, warmUpElements)}
	for range warmUpTimes {
		if err := cmp.Or(rig.Sweep(f.data.Fill, few, rig.NoZeros, r.Servers...), rig.Sweep("FLUSHALL SYNC", template.Space{Keys: 1}, rig.NoNulls, r.Servers...)); err != nil {
			return nil, err
		}
	}
	if empty, err = rig.Each(r.Servers, (*server.Server).Resident); err != nil {
		return nil, err
	}
	if err := rig.Sweep(f.data.Fill, r.Space(f.data), rig.NoZeros, r.Servers...); err != nil {
		return nil, err
	}
	// Reads finish an incremental rehash, which holds two tables meanwhile.
	if packed := f.data.Elements > 0 && f.data.Elements <= packedElements; packed || f.read == "" {
		return empty, nil
	}
	return empty, rig.Sweep(f.read, r.Space(f.data), rig.NoZeros, r.Servers...)
}
