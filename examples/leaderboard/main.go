// Leaderboard adds up players' points in a sorted set, and shows the best and one player's place.
package main

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/sorreldb/sorrel/examples/internal/demo"
)

func main() { demo.Run(run) }

const board = "example:leaderboard"

func run(ctx context.Context, rdb *redis.Client) error {
	for _, game := range []struct {
		player string
		points float64
	}{{"ada", 70}, {"alan", 95}, {"grace", 80}, {"ada", 50}} {
		if err := rdb.ZIncrBy(ctx, board, game.points, game.player).Err(); err != nil {
			return err
		}
	}
	best, err := rdb.ZRevRangeWithScores(ctx, board, 0, 1).Result()
	if err != nil {
		return err
	}
	for i, entry := range best {
		fmt.Printf("%d. %s %v\n", i+1, entry.Member, entry.Score)
	}
	ahead, err := rdb.ZRevRank(ctx, board, "grace").Result()
	if err != nil {
		return err
	}
	fmt.Println("grace is in place", ahead+1)
	return nil
}

// Output:
// 1. ada 120
// 2. alan 95
// grace is in place 3
