package command

import (
	"errors"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/resp"
)

func TestAPauseStopsACommandThatWasWaitingForTheGate(t *testing.T) {
	pauseAtTheGate(t, "SET k v", writesPaused)
	pauseAtTheGate(t, "GET k", writesPaused|allPaused)
}

func pauseAtTheGate(t *testing.T, request string, pause special) {
	// A transaction reads the clock just after it has passed the gate.
	var atGate atomic.Pointer[func()]
	var pausing sync.Mutex // if the janitor reads it first, the command must still find the pause begun
	s := newSocketlessAt(t, func() time.Time {
		pausing.Lock()
		defer pausing.Unlock()
		if f := atGate.Swap(nil); f != nil {
			(*f)()
		}
		return time.Now()
	})
	c, x := s.connect(t), s.Borrow()
	defer s.Return(x)
	defer x.Finish()
	if err := x.Queue(c, []byte(request+"\r\n")); err != nil {
		t.Fatal(err)
	}
	x.worker.Leave() // as if the gate had been closed when the request was queued
	atGate.Store(new(func() { s.startPause(pause, time.Hour) }))
	_, err := x.Run(c, new(resp.Writer), 0, 1, &Allowance{ReplyBytes: math.MaxInt, Work: math.MaxInt})
	if retry, _ := errors.AsType[*engine.Retry](err); retry != &s.pause.retry {
		t.Errorf("%s ended with %v, and does not wait for the pause", request, err)
	}
}

func TestATransactionReadsNothingOnceTheReplicaIsStale(t *testing.T) {
	s := newSocketless(t)
	c := s.connect(t)
	for queued, want := range map[string]string{"GET k": "-EXECABORT Transaction discarded because of: MASTERDOWN", "ECHO x": "*1"} {
		var got string
		for _, request := range []string{"MULTI", queued, "EXEC"} {
			s.setSpecial(following|stale, request == "EXEC")
			got, _ = s.do(c, request)
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("after %s, EXEC gave %q", queued, got)
		}
	}
}

func TestAnErrandEndsWithItsCommand(t *testing.T) {
	s := newSocketless(t)
	errands := 0
	s.table.named([]byte("echo")).Run = onServer(func(c *Call) error {
		if c.backFromErrand() && string(c.Args[1]) == "refused" { // as SHUTDOWN is, once a script is busy
			return errScriptBusy
		}
		return c.replyOKAfter(func() error { errands++; return nil })
	})
	c := s.connect(t)
	for _, request := range []string{"ECHO refused", "ECHO done"} {
		if _, err := s.do(c, request); err != nil {
			t.Fatal(err)
		}
	}
	if errands != 2 {
		t.Error("a command has reported the errand of the one before it, and not run its own")
	}
}
