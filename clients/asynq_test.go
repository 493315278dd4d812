package clients

import (
	"context"
	"errors"
	"flag"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/hibiken/asynq"

	"github.com/sorreldb/sorrel/internal/testkit"
)

var patient = flag.Bool("patient", false, "wait the minutes that asynq takes to reclaim the jobs that were active at a crash")

const (
	asynqJobs  = 300
	asynqQueue = "default"
)

// jobLog runs jobs, failing every third on its first attempt, and remembers those that succeeded.
type jobLog struct {
	mu   sync.Mutex
	done map[string]bool
}

func (l *jobLog) ProcessTask(ctx context.Context, task *asynq.Task) error {
	id := string(task.Payload())
	n, _ := strconv.Atoi(id)
	if retried, _ := asynq.GetRetryCount(ctx); retried == 0 && n%3 == 0 {
		return errors.New("the first attempt fails")
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.done[id] = true
	return nil
}

func (l *jobLog) unfinished() (ids []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for n := range asynqJobs {
		if id := strconv.Itoa(n); !l.done[id] {
			ids = append(ids, id)
		}
	}
	return ids
}

func TestAsynqLosesNoJobInACrash(t *testing.T) {
	port, crash := startDurable(t)
	address := asynq.RedisClientOpt{Addr: loopback(port)}
	enqueueJobs(t, address)

	log := &jobLog{done: map[string]bool{}}
	workers := asynq.NewServer(address, asynq.Config{
		Concurrency: 4, LogLevel: asynq.FatalLevel, ShutdownTimeout: time.Second,
		TaskCheckInterval: 20 * time.Millisecond, DelayedTaskCheckInterval: 50 * time.Millisecond,
		RetryDelayFunc: func(int, error, *asynq.Task) time.Duration { return 0 },
	})
	if err := workers.Start(log); err != nil {
		t.Fatal(err)
	}
	defer workers.Shutdown()
	testkit.Eventually(t, "some jobs are done", func() bool { return len(log.unfinished()) < asynqJobs*3/4 })
	crash()

	// A job that was taken as the server died stays active until its lease has run out.
	inspector := asynq.NewInspector(address)
	defer inspector.Close()
	testkit.Eventually(t, "every job is done or has a lease", func() bool {
		active, err := inspector.ListActiveTasks(asynqQueue, asynq.PageSize(asynqJobs))
		return err == nil && !slices.ContainsFunc(log.unfinished(), func(id string) bool {
			return !slices.ContainsFunc(active, func(task *asynq.TaskInfo) bool { return task.ID == id })
		})
	})
	for *patient && len(log.unfinished()) > 0 {
		time.Sleep(time.Second)
	}
	queue, err := inspector.GetQueueInfo(asynqQueue)
	if err != nil {
		t.Fatal(err)
	}
	if queue.Archived != 0 || queue.Scheduled != 0 || queue.FailedTotal == 0 {
		t.Errorf("the queue ended as %+v", queue)
	}
}

func enqueueJobs(t *testing.T, address asynq.RedisClientOpt) {
	client := asynq.NewClient(address)
	defer client.Close()
	for n := range asynqJobs {
		id := strconv.Itoa(n)
		options := []asynq.Option{asynq.TaskID(id)}
		if n%5 == 0 {
			options = append(options, asynq.ProcessIn(time.Second))
		}
		if _, err := client.Enqueue(asynq.NewTask("work", []byte(id)), options...); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := client.Enqueue(asynq.NewTask("work", nil), asynq.TaskID("1")); !errors.Is(err, asynq.ErrTaskIDConflict) {
		t.Errorf("enqueuing a job twice: got %v", err)
	}
}
