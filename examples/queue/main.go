// Queue is a message queue on a stream. A job stays pending until its worker acknowledges it, so another can take over from
// one that has died.
package main

import (
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sorreldb/sorrel/examples/internal/demo"
)

func main() { demo.Run(run) }

const jobs, group = "example:jobs", "workers"

func run(ctx context.Context, rdb *redis.Client) error {
	if err := rdb.XGroupCreateMkStream(ctx, jobs, group, "0").Err(); err != nil {
		return err
	}
	for _, task := range []string{"resize", "email"} {
		if err := rdb.XAdd(ctx, &redis.XAddArgs{Stream: jobs, Values: []string{"task", task}}).Err(); err != nil {
			return err
		}
	}

	if _, err := take(ctx, rdb, "unlucky"); err != nil { // and then it dies
		return err
	}
	job, err := take(ctx, rdb, "steady")
	if err != nil {
		return err
	}
	// In earnest, MinIdle would be longer than any job takes.
	abandoned, _, err := rdb.XAutoClaim(ctx, &redis.XAutoClaimArgs{Stream: jobs, Group: group, Consumer: "steady", Start: "0", MinIdle: 0, Count: 1}).Result()
	if err != nil {
		return err
	}
	for _, job := range append([]redis.XMessage{job}, abandoned...) {
		fmt.Println("done:", job.Values["task"])
		if err := rdb.XAck(ctx, jobs, group, job.ID).Err(); err != nil {
			return err
		}
	}

	pending, err := rdb.XPending(ctx, jobs, group).Result()
	if err != nil {
		return err
	}
	fmt.Println("pending:", pending.Count)
	return nil
}

// take waits for a job that no worker has had.
func take(ctx context.Context, rdb *redis.Client, worker string) (redis.XMessage, error) {
	streams, err := rdb.XReadGroup(ctx, &redis.XReadGroupArgs{
		Group: group, Consumer: worker, Streams: []string{jobs, ">"}, Count: 1, Block: time.Minute,
	}).Result()
	if err != nil {
		return redis.XMessage{}, err
	}
	return streams[0].Messages[0], nil
}

// Output:
// done: email
// done: resize
// pending: 0
