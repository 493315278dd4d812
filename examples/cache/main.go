// Cache shows cache-aside: look in the cache, fall back to the database, and remove the cached copy after a write.
package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sorreldb/sorrel/examples/internal/demo"
)

func main() { demo.Run(run) }

// prices stands for the database.
type prices map[string]string

func (db prices) get(ctx context.Context, rdb *redis.Client, product string) (string, error) {
	key := "example:price:" + product
	price, err := rdb.Get(ctx, key).Result()
	if !errors.Is(err, redis.Nil) {
		return price, err
	}
	fmt.Println("asking the database")
	price = db[product]
	// The expiry bounds how long a copy can be stale, if a write has raced with this read.
	return price, rdb.Set(ctx, key, price, 5*time.Minute).Err()
}

func (db prices) set(ctx context.Context, rdb *redis.Client, product, price string) error {
	db[product] = price
	return rdb.Del(ctx, "example:price:"+product).Err()
}

func run(ctx context.Context, rdb *redis.Client) error {
	db := prices{}
	for _, newPrice := range []string{"3.50", "3.80"} {
		if err := db.set(ctx, rdb, "tea", newPrice); err != nil {
			return err
		}
		for range 2 {
			price, err := db.get(ctx, rdb, "tea")
			if err != nil {
				return err
			}
			fmt.Println("tea costs", price)
		}
	}
	return nil
}

// Output:
// asking the database
// tea costs 3.50
// tea costs 3.50
// asking the database
// tea costs 3.80
// tea costs 3.80
