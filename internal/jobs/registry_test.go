package jobs

import (
	"context"
	"testing"
)

func TestOnlySoManyJobsRun(t *testing.T) {
	var js Registry
	start := func() error {
		return js.start(new(Job), func(ctx context.Context) error {
			<-ctx.Done()
			return ctx.Err()
		})
	}
	for i := range maxRunning + 1 {
		if err := start(); (err != nil) != (i == maxRunning) {
			t.Errorf("starting job %d: %v", i, err)
		}
	}
	js.Stop()
	if status, _ := js.all[0].Status(); status != "cancelled" || start() == nil {
		t.Errorf("after a stop a job is %s, or another can start", status)
	}
}
