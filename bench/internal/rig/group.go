package rig

import (
	"fmt"
	"os"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/report"
)

// A Group is a set of measurements that share their tables, and their servers where they can.
type Group struct {
	Name   string
	Tables []*report.Table
	Jobs   []Job
}

// A Job is one measurement. It adds rows to its group's tables.
type Job struct {
	Name string
	Run  func(r *Rig) error
}

// Add appends a job, whose name will follow the group's.
func (g *Group) Add(name string, run func(r *Rig) error) {
	g.Jobs = append(g.Jobs, Job{g.Name + "/" + name, run})
}

// Table appends a table, whose title will follow the group's name.
func (g *Group) Table(title string, format func(float64) string, goal report.Goal) *report.Table {
	t := &report.Table{Title: g.Name + ": " + title, Format: format, Goal: goal}
	g.Tables = append(g.Tables, t)
	return t
}

// An Outcome is what a job has measured.
type Outcome struct {
	Job  string
	Rows []report.Row
	Err  error
}

// A remainder is the end of a job, which waits while other jobs run.
type remainder struct {
	job string
	due time.Time
	run func() error
}

// Later has the rest of the current job run between two others, once a delay is over.
func (r *Rig) Later(delay time.Duration, run func() error) {
	r.later = append(r.later, remainder{r.job, time.Now().Add(delay), run})
}

// Run runs a group. It carries on past a failure, so that one does not cost a long run.
func (r *Rig) Run(g Group) (outcomes []Outcome) {
	defer r.stopAll()
	finish := func(job string, err error) {
		o := Outcome{Job: job, Err: err}
		for _, t := range g.Tables {
			o.Rows, t.Rows = append(o.Rows, t.Rows...), nil
		}
		if err != nil {
			Progress("%s failed: %v", job, err)
			r.Stop()
			for _, fork := range r.forks {
				fork.Spoil()
			}
		}
		if err != nil || o.Rows != nil {
			outcomes = append(outcomes, o)
		}
	}
	for i, j := range g.Jobs {
		Progress("%s", j.Name)
		r.job = j.Name
		finish(j.Name, j.Run(r))
		for ; len(r.later) > 0 && (i == len(g.Jobs)-1 || time.Now().After(r.later[0].due)); r.later = r.later[1:] {
			time.Sleep(time.Until(r.later[0].due))
			finish(r.later[0].job, r.later[0].run())
		}
	}
	return outcomes
}

// Progress tells the user how a run is going.
func Progress(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }
