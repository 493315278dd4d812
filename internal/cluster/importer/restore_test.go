package importer

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sorreldb/sorrel/internal/cluster"
	"github.com/sorreldb/sorrel/internal/cluster/clustertest"
	"github.com/sorreldb/sorrel/internal/slot"
	"github.com/sorreldb/sorrel/internal/testkit"
	"github.com/sorreldb/sorrel/internal/vfs"
)

func writeFile(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "dump.rdb")
	must(t, os.WriteFile(path, data, 0o600))
	return path
}

func backUp(t *testing.T, g *clustertest.Group) (dump []byte) {
	t.Helper()
	if reply := g.Do("SAVE"); reply.IsError() {
		t.Fatal(reply)
	}
	dump, err := vfs.ReadFile(g.Nodes[0].Disk, filepath.Join(g.Nodes[0].Dir, "sorrel-group", "dump.rdb"), 1<<30)
	must(t, err)
	return dump
}

func TestABackupTakenDuringAMoveIsRestored(t *testing.T) {
	t.Parallel()
	old := clustertest.New(t)
	var copied atomic.Bool
	old.Faults = func(*clustertest.Node) cluster.Faults {
		return cluster.Faults{AtStep: func(reign context.Context, s cluster.Step) {
			if s == cluster.Copied {
				copied.Store(true)
				<-reign.Done()
			}
		}}
	}
	from, to := old.StartGroup(1), old.StartGroup(1)
	old.Create(from, to)
	from.Do("FUNCTION", "LOAD", library)
	writers := startLoad(t, old.Addresses()[0])
	writers.await(500)
	writers.stop()
	moving := keyIn(0, 99, "moving")
	from.Do("SET", moving, "old")
	from.Do("SETRANGE", keyIn(200, 299, "large"), "2000000", "x")
	operator := old.Client()
	m, err := operator.Map(old.Context())
	must(t, err)
	_, err = operator.Want(old.Context(), m.Version, []cluster.Move{{From: from.ID(), To: to.ID(), Slots: slot.SetOf(slot.Range{Last: 99})}})
	must(t, err)
	testkit.Eventually(t, "the target has a hidden copy", copied.Load)
	to.Do("FUNCTION", "LOAD", "REPLACE", library+" -- another version")
	dump := backUp(t, to)
	from.Do("DEL", moving)
	paths := []string{writeFile(t, dump), writeFile(t, backUp(t, from))}

	target := startGroups(t, 3)
	o := options("", target)
	_, err = Restore(t.Context(), o, Backup{Paths: paths[:1]})
	wantError(t, err, "no file has the slots 0-8191", "--partial")
	_, err = Restore(t.Context(), o, Backup{Paths: []string{paths[1], writeFile(t, dump[:len(dump)-1])}})
	wantError(t, err, "dump.rdb")
	_, err = CheckRestore(t.Context(), o, Backup{Paths: paths[:1], Partial: true})
	if must(t, err); len(contents(t, target)) > 0 {
		t.Error("the cluster has keys already")
	}

	told, listening := "", o
	listening.Notice = func(text string) { told += text }
	_, err = CheckRestore(t.Context(), listening, Backup{Paths: append(paths, paths[1])})
	if must(t, err); strings.Count(told, "are left out, since") != 1 {
		t.Errorf("of a file that another overlaps, it says: %s", told)
	}

	// The first run is stopped between the two files.
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	stopped, files := o, 0
	stopped.Notice = func(text string) {
		if files += strings.Count(text, "Loading"); files == len(paths) {
			stop()
		}
	}
	_, err = Restore(ctx, stopped, Backup{Paths: paths})
	wantError(t, err, ErrUnfinished.Error())
	keys, err := Restore(t.Context(), o, Backup{Paths: paths})
	if must(t, err); int(keys) != len(contents(t, target)) {
		t.Errorf("it has counted %d keys", keys)
	}
	wantSame(t, old.Addresses()[0], target)
	for _, addr := range primariesOf(t, target) {
		if got := testkit.Dial(t, addr).Do("FCALL", "hello", "0"); got.Text != "hi" {
			t.Errorf("the function gives %s", got)
		}
	}
	_, err = Restore(t.Context(), o, Backup{Paths: paths})
	wantError(t, err, "needs an empty cluster")
}

func TestEachSlotIsRestoredFromOneFile(t *testing.T) {
	file := func(first, last slot.Slot, namesSlots bool) *backupFile {
		return &backupFile{slots: slot.SetOf(slot.Range{First: first, Last: last}), namesSlots: namesSlots}
	}
	// A spare group's file has neither keys nor a list of slots, and does not stand in for one that is missing.
	wantError(t, shareSlots([]*backupFile{file(0, 9000, true), {}}, false), "no file has the slots 9001-16383")
	must(t, shareSlots([]*backupFile{{}}, false))
	older, newer := file(0, 9000, true), file(8000, 16383, true)
	if must(t, shareSlots([]*backupFile{newer, older}, false)); older.slots.String() != "0-7999" || newer.slots.String() != "8000-16383" {
		t.Errorf("got %v and %v", older.slots, newer.slots)
	}
	// Redis's files show only the slots that have keys.
	must(t, shareSlots([]*backupFile{file(0, 5, false), file(7, 9, false)}, false))
	wantError(t, shareSlots([]*backupFile{file(0, 5, false), file(5, 9, true)}, true), "both have slot 5")
}
