package push_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/sorreldb/sorrel/internal/push"
)

func take(q *push.Queue) (text string, after int64, held int) {
	after, held = q.Take(func(bytes []byte, _ bool) { text += string(bytes) })
	return text, after, held
}

func TestABurstWakesOnceAndWaitsForItsHighestPosition(t *testing.T) {
	var q push.Queue
	wakes := 0
	q.Open(new(push.Pool), func() { wakes++ })
	large := ">" + strings.Repeat("x", push.SharedBytes)
	frame := []byte(large)
	q.Push([]byte(">a"), 7)
	q.Push(frame, 9)
	q.Push([]byte("+b"), 8)
	if text, after, _ := take(&q); text != "*a*"+large[1:]+"+b" || after != 9 || wakes != 1 || q.Pending() {
		t.Errorf("got %.20q after %d, with %d wake-ups", text, after, wakes)
	}
	q.SetRESP3(true)
	q.Push(frame, 0)
	if text, _, _ := take(&q); text != large || wakes != 2 {
		t.Errorf("in RESP3, got %.20q with %d wake-ups", text, wakes)
	}
}

func TestAHeldQueueGivesOnlyItsSize(t *testing.T) {
	var q push.Queue
	q.Open(new(push.Pool), func() {})
	q.Hold()
	q.Push([]byte("+a"), 0)
	if text, _, held := take(&q); text != "" || held != 2 {
		t.Errorf("got %q, and %d bytes held", text, held)
	}
	if q.Release(); !q.Pending() {
		t.Error("nothing is pending after the release")
	}
	if text, _, _ := take(&q); text != "+a" {
		t.Errorf("got %q", text)
	}
}

func TestEachSendersOrderIsKeptAndNoWakeUpIsLost(t *testing.T) {
	const senders, each = 4, 5000
	var q push.Queue
	woken := make(chan struct{}, 1)
	q.Open(new(push.Pool), func() {
		select {
		case woken <- struct{}{}:
		default:
		}
	})
	var running sync.WaitGroup
	defer running.Wait()
	for sender := range senders {
		running.Go(func() {
			for i := range each {
				q.Push(fmt.Appendf(nil, "%d %d\n", sender, i), 0)
			}
		})
	}
	var next [senders]int
	for received := 0; received < senders*each; {
		<-woken
		text, _, _ := take(&q)
		for line := range strings.Lines(text) {
			sender := line[0] - '0'
			if want := fmt.Sprintf("%d %d\n", sender, next[sender]); line != want {
				t.Fatalf("got %q, want %q", line, want)
			}
			next[sender]++
			received++
		}
	}
}
