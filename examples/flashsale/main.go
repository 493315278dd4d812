// Flashsale sells ten items to a crowd, one each, and never an eleventh. A script checks and sells in one step.
package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/redis/go-redis/v9"

	"github.com/sorreldb/sorrel/examples/internal/demo"
)

func main() { demo.Run(run) }

const stock, buyers = "example:sale:stock", "example:sale:buyers"

var buy = redis.NewScript(`
	if tonumber(redis.call('GET', KEYS[1])) < 1 or redis.call('SADD', KEYS[2], ARGV[1]) == 0 then
		return 0
	end
	redis.call('DECR', KEYS[1])
	return 1`)

func run(ctx context.Context, rdb *redis.Client) error {
	if err := rdb.Set(ctx, stock, 10, 0).Err(); err != nil {
		return err
	}
	var crowd sync.WaitGroup
	var sold atomic.Int64
	failures := make([]error, 200)
	for click := range failures {
		crowd.Go(func() {
			customer := click / 2 // everyone clicks twice
			n, err := buy.Run(ctx, rdb, []string{stock, buyers}, customer).Int64()
			sold.Add(n)
			failures[click] = err
		})
	}
	crowd.Wait()
	customers, err := rdb.SCard(ctx, buyers).Result()
	if err := errors.Join(err, errors.Join(failures...)); err != nil {
		return err
	}
	fmt.Println(sold.Load(), "sold to", customers, "customers")
	return nil
}

// Output:
// 10 sold to 10 customers
