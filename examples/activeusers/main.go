// Activeusers counts daily active users in a bitmap for each day, with a bit for each user's number: 125 KB for a million.
package main

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/sorreldb/sorrel/examples/internal/demo"
)

func main() { demo.Run(run) }

const monday, tuesday, result = "example:active:monday", "example:active:tuesday", "example:active:result"

func run(ctx context.Context, rdb *redis.Client) error {
	var onMonday, onBoth, onEither *redis.IntCmd
	if _, err := rdb.TxPipelined(ctx, func(tx redis.Pipeliner) error {
		for day, users := range map[string][]int64{monday: {7, 42, 900_000}, tuesday: {42, 64}} {
			for _, user := range users {
				tx.SetBit(ctx, day, user, 1)
			}
		}
		onMonday = tx.BitCount(ctx, monday, nil)
		tx.BitOpAnd(ctx, result, monday, tuesday)
		onBoth = tx.BitCount(ctx, result, nil)
		tx.BitOpOr(ctx, result, monday, tuesday)
		onEither = tx.BitCount(ctx, result, nil)
		tx.Del(ctx, result)
		return nil
	}); err != nil {
		return err
	}
	fmt.Println("on Monday:", onMonday.Val())
	fmt.Println("on both days:", onBoth.Val())
	fmt.Println("on either:", onEither.Val())
	return nil
}

// Output:
// on Monday: 3
// on both days: 1
// on either: 4
