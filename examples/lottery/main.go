// Lottery draws winners from a set. Entering twice counts once, and no one can win twice.
package main

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/sorreldb/sorrel/examples/internal/demo"
)

func main() { demo.Run(run) }

const entrants = "example:entrants"

func run(ctx context.Context, rdb *redis.Client) error {
	if err := rdb.SAdd(ctx, entrants, "ada", "alan", "grace", "ada", "edsger", "barbara").Err(); err != nil {
		return err
	}
	for place, prizes := range []int64{1, 2} {
		// SPOP removes those whom it picks. SRANDMEMBER would leave them in the next draw.
		winners, err := rdb.SPopN(ctx, entrants, prizes).Result()
		if err != nil {
			return err
		}
		left, err := rdb.SCard(ctx, entrants).Result()
		if err != nil {
			return err
		}
		fmt.Printf("draw %d: %d won, %d left\n", place+1, len(winners), left)
	}
	return nil
}

// Output:
// draw 1: 1 won, 4 left
// draw 2: 2 won, 2 left
