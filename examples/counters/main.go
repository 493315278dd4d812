// Counters counts page views, and gives out IDs. Sorrel answers only once a write is on the disk, so by default no ID is
// given twice, even after a crash.
package main

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/sorreldb/sorrel/examples/internal/demo"
)

func main() { demo.Run(run) }

func run(ctx context.Context, rdb *redis.Client) error {
	for _, page := range []string{"/", "/about", "/"} {
		if err := rdb.HIncrBy(ctx, "example:views", page, 1).Err(); err != nil {
			return err
		}
	}
	views, err := rdb.HGetAll(ctx, "example:views").Result()
	if err != nil {
		return err
	}
	fmt.Println("views:", views)

	id, err := rdb.Incr(ctx, "example:order-id").Result()
	if err != nil {
		return err
	}
	fmt.Println("one order:", id)

	// A busy producer takes a block of IDs in one round trip.
	const block = 1000
	last, err := rdb.IncrBy(ctx, "example:order-id", block).Result()
	if err != nil {
		return err
	}
	fmt.Println("a block:", last-block+1, "to", last)
	return nil
}

// Output:
// views: map[/:2 /about:1]
// one order: 1
// a block: 2 to 1001
