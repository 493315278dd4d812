// Timeline copies each post to a list for each of the author's followers, so that reading a page is one command.
package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/sorreldb/sorrel/examples/internal/demo"
)

func main() { demo.Run(run) }

const postsKept = 1000

func post(ctx context.Context, rdb *redis.Client, author, text string) error {
	followers, err := rdb.SMembers(ctx, "example:followers:"+author).Result()
	if err != nil {
		return err
	}
	_, err = rdb.Pipelined(ctx, func(pipe redis.Pipeliner) error {
		for _, follower := range followers {
			pipe.LPush(ctx, "example:timeline:"+follower, author+": "+text)
			pipe.LTrim(ctx, "example:timeline:"+follower, 0, postsKept-1)
		}
		return nil
	})
	return err
}

func run(ctx context.Context, rdb *redis.Client) error {
	if err := errors.Join(
		rdb.SAdd(ctx, "example:followers:ada", "alan", "grace").Err(),
		rdb.SAdd(ctx, "example:followers:alan", "grace").Err(),
		post(ctx, rdb, "ada", "wrote a program"),
		post(ctx, rdb, "alan", "it halts"),
	); err != nil {
		return err
	}
	for _, reader := range []string{"alan", "grace"} {
		page, err := rdb.LRange(ctx, "example:timeline:"+reader, 0, 19).Result()
		if err != nil {
			return err
		}
		fmt.Printf("%s sees %q\n", reader, page)
	}
	return nil
}

// Output:
// alan sees ["ada: wrote a program"]
// grace sees ["alan: it halts" "ada: wrote a program"]
