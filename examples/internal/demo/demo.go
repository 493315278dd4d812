// Package demo is the start and the end that all the examples share.
package demo

import (
	"cmp"
	"context"
	"log"
	"os"

	"github.com/redis/go-redis/v9"
)

// Run runs an example on the server at REDIS_URL, or else on the local one. It first removes what an earlier run has left,
// which is the keys that start with "example:".
func Run(example func(context.Context, *redis.Client) error) {
	if err := run(context.Background(), example); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, example func(context.Context, *redis.Client) error) error {
	options, err := redis.ParseURL(cmp.Or(os.Getenv("REDIS_URL"), "redis://127.0.0.1:6379"))
	if err != nil {
		return err
	}
	rdb := redis.NewClient(options)
	defer rdb.Close()
	left := rdb.Scan(ctx, 0, "example:*", 1000).Iterator()
	for key := range left.Vals(ctx) {
		if err := rdb.Unlink(ctx, key).Err(); err != nil {
			return err
		}
	}
	if err := left.Err(); err != nil {
		return err
	}
	return example(ctx, rdb)
}
