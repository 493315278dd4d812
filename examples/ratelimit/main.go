// Ratelimit allows so many requests in any minute. A sorted set has the times of the recent ones, by the server's clock.
package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sorreldb/sorrel/examples/internal/demo"
)

func main() { demo.Run(run) }

var allow = redis.NewScript(`
	local limit, window, request = tonumber(ARGV[1]), tonumber(ARGV[2]), ARGV[3]
	local time = redis.call('TIME')
	local now = time[1] * 1000 + math.floor(time[2] / 1000)
	redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - window)
	if redis.call('ZCARD', KEYS[1]) >= limit then
		return 0
	end
	redis.call('ZADD', KEYS[1], now, request)
	redis.call('PEXPIRE', KEYS[1], window)
	return 1`)

func run(ctx context.Context, rdb *redis.Client) error {
	const limit = 2
	for _, user := range []string{"ada", "ada", "ada", "alan"} {
		allowed, err := allow.Run(ctx, rdb, []string{"example:requests:" + user}, limit, time.Minute.Milliseconds(), rand.Text()).Bool()
		if err != nil {
			return err
		}
		fmt.Println(user, "allowed:", allowed)
	}
	return nil
}

// Output:
// ada allowed: true
// ada allowed: true
// ada allowed: false
// alan allowed: true
