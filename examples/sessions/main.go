// Sessions keeps each login under a random token, which expires after half an hour without use.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sorreldb/sorrel/examples/internal/demo"
)

func main() { demo.Run(run) }

const idleLimit = 30 * time.Minute

func key(token string) string { return "example:session:" + token }

func logIn(ctx context.Context, rdb *redis.Client, user string) (token string, err error) {
	token = rand.Text()
	return token, rdb.Set(ctx, key(token), user, idleLimit).Err()
}

func greet(ctx context.Context, rdb *redis.Client, token string) error {
	// GETEX reads the session and extends it in one step.
	switch user, err := rdb.GetEx(ctx, key(token), idleLimit).Result(); {
	case errors.Is(err, redis.Nil):
		fmt.Println("please log in")
	case err != nil:
		return err
	default:
		fmt.Println("hello,", user)
	}
	return nil
}

func run(ctx context.Context, rdb *redis.Client) error {
	token, err := logIn(ctx, rdb, "ada")
	if err != nil {
		return err
	}
	if err := greet(ctx, rdb, token); err != nil {
		return err
	}
	if err := rdb.Del(ctx, key(token)).Err(); err != nil { // logging out
		return err
	}
	return greet(ctx, rdb, token)
}

// Output:
// hello, ada
// please log in
