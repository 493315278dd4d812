package rig

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/resp"
)

func TestExpectations(t *testing.T) {
	for _, tc := range []struct {
		want   Expectation
		counts resp.Counts
		met    bool
	}{
		{NoNulls, resp.Counts{Replies: 1000, Zeros: 1000}, true},
		{NoNulls, resp.Counts{Replies: 1000, Nulls: 1}, false},
		{NoZeros, resp.Counts{Replies: 1000, Zeros: 10}, true},
		{NoZeros, resp.Counts{Replies: 1000, Zeros: 11}, false},
		{NoZeros, resp.Counts{Replies: 1000, Nulls: 1}, false},
		{AllNulls, resp.Counts{Replies: 1000, Nulls: 1000}, true},
		{AllNulls, resp.Counts{Replies: 1000, Nulls: 999}, false},
	} {
		if err := tc.want.Check(tc.counts); (err == nil) != tc.met {
			t.Errorf("%+v: got %v", tc, err)
		}
	}
}

func TestRunCreditsLateRowsAndFailuresToTheirJobs(t *testing.T) {
	g := Group{Name: "g"}
	table := g.Table("figures", report.Number, report.Unranked)
	g.Add("late", func(r *Rig) error {
		r.Later(time.Millisecond, func() error { table.Add("late", nil); return nil })
		return nil
	})
	g.Add("broken", func(*Rig) error { return errors.New("no") })
	g.Add("prompt", func(*Rig) error { table.Add("prompt", nil); return nil })
	var got []string
	for _, o := range new(Rig).Run(g) {
		got = append(got, fmt.Sprint(o.Job, o.Rows, o.Err))
	}
	slices.Sort(got)
	if want := []string{"g/broken[] no", "g/late[{g: figures late []}] <nil>", "g/prompt[{g: figures prompt []}] <nil>"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
