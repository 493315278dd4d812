package clients

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sorreldb/sorrel/sorreltest"
)

// A connection through memory has no buffer, so a client that writes before it reads could wait on the server for ever.
func TestGoRedisWithoutASocket(t *testing.T) {
	ctx, db := t.Context(), sorreltest.Start(t)
	rdb := redis.NewClient(&redis.Options{Dialer: db.Dial})
	defer rdb.Close()

	value := strings.Repeat("x", 10<<10)
	replies, err := rdb.Pipelined(ctx, func(pipe redis.Pipeliner) error {
		for range 500 {
			pipe.Set(ctx, "k", value, time.Minute)
			pipe.Get(ctx, "k")
		}
		return nil
	})
	if err != nil || replies[999].(*redis.StringCmd).Val() != value {
		t.Fatalf("a pipeline of 5 MB each way: %v", err)
	}
	db.Advance(time.Hour)
	if err := rdb.Get(ctx, "k").Err(); !errors.Is(err, redis.Nil) {
		t.Errorf("an expired key gave %v", err)
	}

	news := rdb.Subscribe(ctx, "news")
	defer news.Close()
	if _, err := news.Receive(ctx); err != nil {
		t.Fatal(err)
	}
	if _, err := db.Publish(ctx, "news", "from inside"); err != nil {
		t.Fatal(err)
	}
	if message, err := news.ReceiveMessage(ctx); err != nil || message.Payload != "from inside" {
		t.Errorf("the subscriber got %v, %v", message, err)
	}
}
