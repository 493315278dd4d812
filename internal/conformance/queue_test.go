package conformance

import (
	"flag"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/sorreldb/sorrel/internal/testkit"
)

var jobCount = flag.Int("jobs", 3000, "how many jobs TestQueueDeliversOnce moves on each driver")

const (
	producers = 50
	consumers = 200
	lastJob   = "stop"
)

// consumerCommand gives consumers each way to wait, some with timeouts that race with the producers.
func consumerCommand(consumer int) []string {
	return strings.Fields([]string{
		"BLPOP jobs 0", "BRPOP idle jobs 0", "BLPOP jobs 0.001", "BLMPOP 0 2 jobs idle LEFT COUNT 1",
		fmt.Sprintf("BLMOVE jobs taken:%d LEFT RIGHT 0", consumer),
	}[consumer%5])
}

// consume takes jobs until it gets the last, and counts each in deliveries.
func consume(c *testkit.Client, command []string, deliveries []atomic.Int32, delivered func()) error {
	for {
		reply, err := c.TryDo(command...)
		if err != nil {
			return err
		}
		for len(reply.Items) > 0 {
			reply = reply.Items[len(reply.Items)-1]
		}
		if reply.Text == lastJob {
			return nil
		}
		if !reply.Null {
			job, err := strconv.Atoi(reply.Text)
			if err != nil {
				return err
			}
			deliveries[job].Add(1)
			delivered()
		}
	}
}

func TestQueueDeliversOnce(t *testing.T) {
	eachDriver(t, func(t *testing.T, _, addr string) {
		s := &stage{t, addr, testkit.Dial(t, addr)}
		deliveries := make([]atomic.Int32, *jobCount)
		// Fewer jobs than consumers are under way, so that nearly every one is handed to a blocked client.
		underWay := make(chan struct{}, consumers/2)
		var consuming, producing sync.WaitGroup
		for i := range consumers {
			c := testkit.Dial(t, addr)
			consuming.Go(func() {
				if err := consume(c, consumerCommand(i), deliveries, func() { <-underWay }); err != nil {
					t.Errorf("consumer %d: %v", i, err)
				}
			})
		}
		for i := range producers {
			c := testkit.Dial(t, addr)
			producing.Go(func() {
				for job := i; job < len(deliveries); job += producers {
					underWay <- struct{}{}
					if reply, err := c.TryDo("RPUSH", "jobs", strconv.Itoa(job)); err != nil || reply.IsError() {
						t.Errorf("producer %d: %v %v", i, reply, err)
						return
					}
				}
			})
		}
		producing.Wait()
		for range cap(underWay) {
			underWay <- struct{}{}
		}
		s.expect("RPUSH jobs"+strings.Repeat(" "+lastJob, consumers), fmt.Sprint(":", consumers))
		consuming.Wait()
		for job := range deliveries {
			if n := deliveries[job].Load(); n != 1 {
				t.Fatalf("job %d was delivered %d times", job, n)
			}
		}
		s.expect("EXISTS jobs", ":0")
		s.awaitBlocked(0)
	})
}
