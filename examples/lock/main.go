// Lock is a lock between machines. It expires, in case its holder dies, so it has a token: a holder that was too slow must
// not release the next one's lock.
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

const key = "example:lock:report"

var release = redis.NewScript(`
	if redis.call('GET', KEYS[1]) == ARGV[1] then
		return redis.call('DEL', KEYS[1])
	end
	return 0`)

func run(ctx context.Context, rdb *redis.Client) error {
	tokens := map[string]string{"ada": rand.Text(), "alan": rand.Text()}
	for _, who := range []string{"ada", "alan"} {
		held, err := rdb.SetNX(ctx, key, tokens[who], 30*time.Second).Result()
		if err != nil {
			return err
		}
		fmt.Println(who, "takes the lock:", held)
	}
	for _, who := range []string{"alan", "ada"} {
		released, err := release.Run(ctx, rdb, []string{key}, tokens[who]).Bool()
		if err != nil {
			return err
		}
		fmt.Println(who, "releases it:", released)
	}
	return nil
}

// Output:
// ada takes the lock: true
// alan takes the lock: false
// alan releases it: false
// ada releases it: true
