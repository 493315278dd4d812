// Cart keeps a shopping cart as a hash of quantities, which is forgotten a week after the last addition.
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

const cart = "example:cart:ada"

func add(ctx context.Context, rdb *redis.Client, product string, quantity int64) error {
	_, err := rdb.TxPipelined(ctx, func(tx redis.Pipeliner) error {
		tx.HIncrBy(ctx, cart, product, quantity)
		tx.Expire(ctx, cart, 7*24*time.Hour)
		return nil
	})
	return err
}

// checkOut takes the contents and empties the cart in one step, so a double click orders once.
func checkOut(ctx context.Context, rdb *redis.Client) (map[string]string, error) {
	var contents *redis.MapStringStringCmd
	_, err := rdb.TxPipelined(ctx, func(tx redis.Pipeliner) error {
		contents = tx.HGetAll(ctx, cart)
		tx.Del(ctx, cart)
		return nil
	})
	return contents.Val(), err
}

func run(ctx context.Context, rdb *redis.Client) error {
	if err := errors.Join(add(ctx, rdb, "tea", 2), add(ctx, rdb, "milk", 1), add(ctx, rdb, "tea", 1)); err != nil {
		return err
	}
	for range 2 {
		order, err := checkOut(ctx, rdb)
		if err != nil {
			return err
		}
		fmt.Println("ordered:", order)
	}
	return nil
}

// Output:
// ordered: map[milk:1 tea:3]
// ordered: map[]
