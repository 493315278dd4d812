package jobs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

const (
	maxRunning    = 4
	maxRemembered = 32
)

// Registry is a server's jobs. Any goroutine may use it.
type Registry struct {
	mu      sync.Mutex
	lastID  int64
	all     []*Job // oldest first
	stopped bool
	running sync.WaitGroup
}

// Start gives a job its ID, and runs it. An error is the reply that refuses it.
func (r *Registry) Start(j *Job) error {
	if len(j.Pattern) > maxPatternBytes {
		return fmt.Errorf("ERR the pattern is longer than %d bytes", maxPatternBytes)
	}
	w := &walk{Job: j}
	if err := w.followUser(); err != nil {
		return err
	}
	return r.start(j, w.steps)
}

func (r *Registry) start(j *Job, run func(context.Context) error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.stopped:
		return errors.New("ERR the server is stopping")
	case len(slices.DeleteFunc(slices.Clone(r.all), (*Job).isOver)) >= maxRunning:
		return fmt.Errorf("ERR %d jobs are running already; wait for one, or see SORREL JOBS and SORREL CANCEL", maxRunning)
	case len(r.all) == maxRemembered:
		oldest := slices.IndexFunc(r.all, (*Job).isOver)
		r.all = slices.Delete(r.all, oldest, oldest+1)
	}
	ctx, cancel := context.WithCancel(context.Background())
	r.lastID++
	j.id, j.cancel, j.progress.began, r.all = r.lastID, cancel, time.Now(), append(r.all, j)
	r.running.Go(func() {
		defer cancel()
		err := run(ctx)
		if j.update(func(p *progress) { p.over, p.err, p.ended = true, err, time.Now() }); j.OnEnd != nil {
			j.OnEnd()
		}
	})
	return nil
}

// All returns the jobs, oldest first.
func (r *Registry) All() []*Job {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.all)
}

// Stop cancels every job, and waits for them.
func (r *Registry) Stop() {
	r.mu.Lock()
	r.stopped = true
	for _, j := range r.all {
		j.cancel()
	}
	r.mu.Unlock()
	r.running.Wait()
}
