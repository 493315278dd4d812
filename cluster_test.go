package sorrel_test

import (
	"strings"
	"testing"

	"github.com/sorreldb/sorrel"
)

func TestSwitchingClusterModeLosesNothing(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	options := func(enabled string) sorrel.Options {
		return sorrel.Options{Dir: dir, Settings: map[string]string{"cluster-enabled": enabled}}
	}
	run := func(enabled string, work func(*sorrel.DB)) {
		db := open(t, options(enabled))
		if work(db); db.Close() != nil {
			t.Fatal("cannot close")
		}
	}
	run("no", func(db *sorrel.DB) {
		of(db.Do(ctx, "MSET", "a", "1", "b", "2", "c", "3")).is(t, "OK")
		of(db.Do(ctx, "MOVE", "c", "1")).is(t, int64(1))
	})
	if _, err := sorrel.Open(options("yes")); err == nil || !strings.Contains(err.Error(), "database 1 has 1 keys") {
		t.Fatalf("a cluster's node opened data in database 1 with %v", err)
	}
	run("no", func(db *sorrel.DB) {
		of(db.Do(ctx, "EVAL", "redis.call('select', 1) return redis.call('move', 'c', 0)", "0")).is(t, int64(1))
	})
	var id any
	run("yes", func(db *sorrel.DB) {
		id = of(db.Do(ctx, "CLUSTER", "MYID")).value
		of(db.Do(ctx, "CLUSTER", "GETKEYSINSLOT", "7365", "9")).is(t, []any{"c"})
		of(db.Do(ctx, "SAVE")).is(t, "OK")
		of(db.Do(ctx, "INCR", "a")).is(t, int64(2))
	})
	run("no", func(db *sorrel.DB) { of(db.Do(ctx, "MGET", "a", "b", "c")).is(t, []any{"2", "2", "3"}) })
	run("yes", func(db *sorrel.DB) { of(db.Do(ctx, "CLUSTER", "MYID")).is(t, id) })
}
