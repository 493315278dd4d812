package pauses

import (
	"fmt"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/rig"
	"github.com/sorreldb/sorrel/bench/internal/server"
)

// measureRestart times each server's start from a snapshot that it has written itself.
func measureRestart(r *rig.Rig, name string, setup rig.Setup, table *report.Table) error {
	if err := r.Hold(setup); err != nil {
		return err
	}
	r.Spoil()
	var cells []report.Cell
	for i, old := range r.Servers {
		took, err := restart(r, i)
		if err != nil {
			return old.Explain(err)
		}
		used, err := r.Servers[i].CPU()
		if err != nil {
			return err
		}
		cells = append(cells, report.Cell{Value: float64(took), Note: report.Time(float64(used))})
	}
	table.Add(name, cells)
	return nil
}

// restart replaces a server with one that loads its snapshot, and returns how long that took to start.
func restart(r *rig.Rig, i int) (time.Duration, error) {
	old := r.Servers[i]
	keys, err := rig.KeyCount(old)
	if err == nil {
		_, err = old.Do("SAVE")
	}
	if err != nil {
		return 0, err
	}
	old.Stop()
	began := time.Now()
	s, err := r.Specs[i].Start("--dir", old.Dir())
	if err != nil {
		return 0, err
	}
	r.Servers[i] = s
	err = awaitKeys(s, keys)
	return time.Since(began), err
}

func awaitKeys(s *server.Server, want int) error {
	for ; ; time.Sleep(5 * time.Millisecond) {
		info, err := s.Info("persistence")
		if err != nil {
			return err
		}
		if info["loading"] == "0" {
			break
		}
	}
	keys, err := rig.KeyCount(s)
	if err == nil && keys != want {
		err = fmt.Errorf("it loaded %d keys of %d", keys, want)
	}
	return err
}
