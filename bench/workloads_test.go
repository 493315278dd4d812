package main

import (
	"slices"
	"testing"

	"github.com/sorreldb/sorrel/bench/internal/resp"
	"github.com/sorreldb/sorrel/bench/internal/template"
)

func TestEveryTemplateParses(t *testing.T) {
	var templates []string
	for _, w := range slices.Concat(stringWorkloads(pipelined), shapeWorkloads, streamWorkloads, analyticsWorkloads, collectionWorkloads, scriptWorkloads, applicationWorkloads, computeWorkloads) {
		templates = append(templates, w.request)
		if w.data.fill != "" {
			templates = append(templates, w.data.fill)
		}
	}
	for _, f := range slices.Concat(stringFootprints, collectionFootprints) {
		templates = append(templates, f.fill, f.read)
	}
	for _, r := range removals {
		templates = append(templates, r.fill, r.request)
	}
	for _, f := range families {
		templates = append(templates, f.fill)
		for _, c := range f.costs {
			templates = append(templates, c.request)
		}
	}
	for _, text := range templates {
		if _, err := template.Parse(text); err != nil {
			t.Error(err)
		}
	}
}

func TestNamesAreUnique(t *testing.T) {
	seen := map[string]bool{}
	for _, g := range allGroups() {
		for _, j := range g.jobs {
			if seen[j.name] {
				t.Errorf("two measurements are named %s", j.name)
			}
			seen[j.name] = true
		}
	}
}

func TestExpectations(t *testing.T) {
	for _, tc := range []struct {
		want   expectation
		counts resp.Counts
		met    bool
	}{
		{noNulls, resp.Counts{Replies: 1000, Zeros: 1000}, true},
		{noNulls, resp.Counts{Replies: 1000, Nulls: 1}, false},
		{noZeros, resp.Counts{Replies: 1000, Zeros: 10}, true},
		{noZeros, resp.Counts{Replies: 1000, Zeros: 11}, false},
		{noZeros, resp.Counts{Replies: 1000, Nulls: 1}, false},
		{allNulls, resp.Counts{Replies: 1000, Nulls: 1000}, true},
		{allNulls, resp.Counts{Replies: 1000, Nulls: 999}, false},
	} {
		if err := tc.want.check(tc.counts); (err == nil) != tc.met {
			t.Errorf("%+v: got %v", tc, err)
		}
	}
}
