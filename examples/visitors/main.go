// Visitors estimates unique visitors with a HyperLogLog for each page: 12 KB at most, and right to within about 1%.
package main

import (
	"context"
	"fmt"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/sorreldb/sorrel/examples/internal/demo"
)

func main() { demo.Run(run) }

const home, shop = "example:visitors:home", "example:visitors:shop"

func run(ctx context.Context, rdb *redis.Client) error {
	// 10,000 people see the home page. Half of them go to the shop, as do 5,000 others.
	if _, err := rdb.Pipelined(ctx, func(pipe redis.Pipeliner) error {
		for i := range 10_000 {
			pipe.PFAdd(ctx, home, "visitor-"+strconv.Itoa(i))
			pipe.PFAdd(ctx, shop, "visitor-"+strconv.Itoa(i+5000))
		}
		return nil
	}); err != nil {
		return err
	}
	for _, pages := range [][]string{{home}, {home, shop}} {
		count, err := rdb.PFCount(ctx, pages...).Result()
		if err != nil {
			return err
		}
		fmt.Printf("about %.0f thousand on %v\n", float64(count)/1000, pages)
	}
	return nil
}

// Output:
// about 10 thousand on [example:visitors:home]
// about 15 thousand on [example:visitors:home example:visitors:shop]
