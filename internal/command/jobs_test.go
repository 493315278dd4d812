package command

import (
	"context"
	"testing"
)

func TestOnlySoManyJobsRun(t *testing.T) {
	var js jobs
	start := func() error {
		j := new(job)
		return js.start(j, func(ctx context.Context) {
			<-ctx.Done()
			j.update(func(p *jobProgress) { p.over, p.err = true, ctx.Err() })
		})
	}
	for i := range maxRunningJobs + 1 {
		if err := start(); (err != nil) != (i == maxRunningJobs) {
			t.Errorf("starting job %d: %v", i, err)
		}
	}
	js.stop()
	if status, _ := js.all[0].seen().status(); status != "cancelled" || start() == nil {
		t.Errorf("after a stop a job is %s, or another can start", status)
	}
}
