package main

import (
	"bytes"
	"io"
	"log/slog"
	"sync/atomic"
	"time"
)

const (
	maxQueuedLogLines = 1024
	logFlushTimeout   = 2 * time.Second
)

// A logQueue writes lines from a goroutine of its own, so that an event loop
// that logs never waits for a disk or a full pipe. Lines that don't fit are
// dropped and counted.
type logQueue struct {
	lines   chan []byte // nil ends the goroutine
	done    chan struct{}
	dropped atomic.Int64
}

func newLogQueue(out io.Writer) *logQueue {
	q := &logQueue{lines: make(chan []byte, maxQueuedLogLines), done: make(chan struct{})}
	go q.drain(out)
	return q
}

func (q *logQueue) Write(line []byte) (int, error) {
	select {
	case q.lines <- bytes.Clone(line):
	default:
		q.dropped.Add(1)
	}
	return len(line), nil
}

func (q *logQueue) drain(out io.Writer) {
	defer close(q.done)
	direct := slog.New(slog.NewTextHandler(out, nil))
	for line := <-q.lines; line != nil; line = <-q.lines {
		_, _ = out.Write(line) // there is nowhere to report a failure to log
		if n := q.dropped.Swap(0); n > 0 {
			direct.Warn("The log fell behind and dropped lines", "lines", n)
		}
	}
}

// flush writes out the queue and ends it. It gives up on a pipe that no one
// reads rather than keep the process alive.
func (q *logQueue) flush() {
	go func() { q.lines <- nil }()
	select {
	case <-q.done:
	case <-time.After(logFlushTimeout):
	}
}
