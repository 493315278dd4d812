package jobs

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/resp"
)

// Task is what a job does with the keys that match: a Deletion, BigKeys or Prefixes.
type Task interface {
	// request returns the command that the job's user must be allowed on a key, which is its last argument.
	request(key []byte) [][]byte
	// visit deals with some keys.
	visit(ctx context.Context, w *walk, names [][]byte) error
	// write writes the findings as one value. It may be called during visit.
	write(w *resp.Writer)
}

// Actor stands for the client that started a job, and outlives it. A request names its command as that is declared.
type Actor interface {
	// FollowUser takes up the user's present rules. It fails if they allow one of some requests on no key at all.
	FollowUser(requests ...[][]byte) error
	// MayRun reports whether those rules allow a request.
	MayRun(request [][]byte) bool
	// Run runs a request, and writes a typed reply. It returns the journal position that the reply waits for.
	Run(ctx context.Context, request [][]byte, reply *resp.Writer) (position int64, err error)
	// WithWorker lends a worker, for transactions that wait for nothing.
	WithWorker(use func(*engine.Worker))
	// LoadingError returns nil unless the data is being loaded.
	LoadingError() error
}

// Job is one walk over a database. Its exported fields must not change once it has been started.
type Job struct {
	Kind, User string
	DB         int
	Pattern    []byte
	StartedAt  time.Time
	Task       Task
	Engine     *engine.Engine
	Actor      Actor
	// OnEnd, if it is set, is called once the job is over.
	OnEnd func()

	id     int64
	cancel context.CancelFunc

	mu       sync.Mutex
	progress progress
}

type progress struct {
	total, scanned, matched, denied int64
	began, ended                    time.Time
	over                            bool
	err                             error
	position                        int64
}

func (j *Job) seen() progress {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.progress
}

func (j *Job) update(change func(*progress)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	change(&j.progress)
}

func (j *Job) isOver() bool { return j.seen().over }

// ID returns the number that Registry.Start gave it.
func (j *Job) ID() int64 { return j.id }

// Position returns where the journal has all that the job has done or seen. Ask after Describe, whose reply must wait for that.
func (j *Job) Position() int64 { return j.seen().position }

// Cancel stops the job soon, and reports whether it was running.
func (j *Job) Cancel() bool {
	defer j.cancel()
	return !j.isOver()
}

// Status returns a word for how the job stands, and the reason if it has failed.
func (j *Job) Status() (status, reason string) { return j.seen().status() }

func (p progress) status() (status, reason string) {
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

// Describe writes the job's progress as a map, and if asked its findings so far.
func (j *Job) Describe(w *resp.Writer, withFindings bool) {
	p := j.seen()
	if !p.over {
		p.ended = time.Now()
	}
	status, reason := p.status()
	w.Map(13 + oneIf(withFindings))
	w.IntField("id", j.id)
	w.Field("kind", j.Kind)
	w.Field("status", status)
	w.Field("error", reason)
	w.Field("user", j.User)
	w.IntField("db", int64(j.DB))
	w.Field("pattern", string(j.Pattern))
	w.IntField("started-unix-ms", j.StartedAt.UnixMilli())
	w.IntField("elapsed-ms", p.ended.Sub(p.began).Milliseconds())
	w.IntField("total", p.total)
	w.IntField("scanned", p.scanned)
	w.IntField("matched", p.matched)
	if w.IntField("denied", p.denied); withFindings {
		w.BulkString("result")
		j.Task.write(w)
	}
}

func oneIf(set bool) int {
	if set {
		return 1
	}
	return 0
}
