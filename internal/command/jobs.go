package command

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/sorreldb/sorrel/internal/command/handler"
)

const (
	maxRunningJobs    = 4
	maxRememberedJobs = 32
)

// jobs is the walks over a database that run in the background, and those that have ended of late.
type jobs struct {
	mu      sync.Mutex
	lastID  int64
	all     []*job // oldest first
	stopped bool
	running sync.WaitGroup
}

// A task is what a job does with the keys that match.
type task interface {
	// request returns the command that the job's user must be allowed on a key, which is its last argument.
	request(key []byte) [][]byte
	// visit deals with some keys.
	visit(ctx context.Context, w *walk, names [][]byte) error
	// reply writes the findings as one value. It may be called during visit.
	reply(c *Call)
}

type job struct {
	id        int64
	kind      string
	user      string
	db        int
	pattern   []byte
	startedAt time.Time
	task      task
	cancel    context.CancelFunc

	mu       sync.Mutex
	progress jobProgress
}

type jobProgress struct {
	total, scanned, matched, denied int64
	began, ended                    time.Duration // by Instance.Uptime
	over                            bool
	err                             error
	position                        int64 // in the journal, of all that it has done or seen
}

func (j *job) seen() jobProgress {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.progress
}

func (j *job) update(change func(*jobProgress)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	change(&j.progress)
}

func (j *job) isOver() bool { return j.seen().over }

func (p jobProgress) status() (status, reason string) {
	switch {
	case !p.over:
		return "running", ""
	case p.err == nil:
		return "done", ""
	case errors.Is(p.err, context.Canceled):
		return "cancelled", ""
	}
	return "failed", p.err.Error()
}

// startJob replies with the new job's id.
func (c *Call) startJob(pattern []byte, t task) error {
	if len(pattern) > maxJobPatternBytes {
		return handler.Errorf("ERR the pattern is longer than %d bytes", maxJobPatternBytes)
	}
	in := c.Instance()
	j := &job{
		kind: c.command.word, user: c.Client.user.Load().Name(), db: c.Client.DB, pattern: slices.Clone(pattern),
		startedAt: in.engine.Now(), task: t, progress: jobProgress{began: in.Uptime()},
	}
	w := in.newWalk(j, c.Client.Peer)
	if err := w.followUser(); err != nil {
		return err
	}
	if err := in.jobs.start(j, w.run); err != nil {
		return err
	}
	c.Reply.Int(j.id)
	return nil
}

func (js *jobs) start(j *job, run func(context.Context)) error {
	js.mu.Lock()
	defer js.mu.Unlock()
	switch {
	case js.stopped:
		return handler.Error("ERR the server is stopping")
	case len(slices.DeleteFunc(slices.Clone(js.all), (*job).isOver)) >= maxRunningJobs:
		return handler.Errorf("ERR %d jobs are running already; wait for one, or see SORREL JOBS and SORREL CANCEL", maxRunningJobs)
	case len(js.all) == maxRememberedJobs:
		oldest := slices.IndexFunc(js.all, (*job).isOver)
		js.all = slices.Delete(js.all, oldest, oldest+1)
	}
	ctx, cancel := context.WithCancel(context.Background())
	js.lastID++
	j.id, j.cancel, js.all = js.lastID, cancel, append(js.all, j)
	js.running.Go(func() {
		defer cancel()
		run(ctx)
	})
	return nil
}

// stop cancels every job, and waits for them.
func (js *jobs) stop() {
	js.mu.Lock()
	js.stopped = true
	for _, j := range js.all {
		j.cancel()
	}
	js.mu.Unlock()
	js.running.Wait()
}
