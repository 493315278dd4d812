package main

import (
	"io"
	"strings"
	"testing"
)

func TestLogQueueDropsAndCountsRatherThanWait(t *testing.T) {
	r, w := io.Pipe()
	q := newLogQueue(w)
	_, _ = io.WriteString(q, ">first\n")
	// Reading one byte leaves the queue's goroutine stuck in the first line.
	if _, err := r.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	for range maxQueuedLogLines + 5 {
		_, _ = io.WriteString(q, "queued\n")
	}
	go func() {
		q.flush()
		<-q.done
		_ = w.Close()
	}()
	out, _ := io.ReadAll(r)
	if strings.Count(string(out), "queued\n") != maxQueuedLogLines || !strings.Contains(string(out), "lines=5\n") {
		t.Errorf("%d bytes of log begin %.200q", len(out), out)
	}
}
