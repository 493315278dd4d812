package clients

import (
	"context"
	"fmt"
	"strconv"
	"sync"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/redis/rueidis"

	"github.com/sorreldb/sorrel/internal/testkit"
)

func TestGoRedisTransactionsAndMessages(t *testing.T) {
	for _, protocol := range []int{2, 3} {
		ctx, rdb := t.Context(), redis.NewClient(&redis.Options{Addr: loopback(startServer(t)), Protocol: protocol})
		defer rdb.Close()
		news := rdb.Subscribe(ctx, "news")
		defer news.Close()
		if _, err := news.Receive(ctx); err != nil {
			t.Fatal(err)
		}
		for _, want := range []error{redis.TxFailedErr, nil} {
			err := rdb.Watch(ctx, func(tx *redis.Tx) error {
				if want != nil {
					rdb.Incr(ctx, "n")
				}
				_, err := tx.TxPipelined(ctx, func(pipe redis.Pipeliner) error {
					pipe.Incr(ctx, "n")
					return pipe.Publish(ctx, "news", fmt.Sprint(want)).Err()
				})
				return err
			}, "n")
			if fmt.Sprint(err) != fmt.Sprint(want) {
				t.Errorf("RESP%d: the transaction gave %v, want %v", protocol, err, want)
			}
		}
		if message, err := news.ReceiveMessage(ctx); err != nil || message.Payload != "<nil>" || rdb.Get(ctx, "n").Val() != "2" {
			t.Errorf("RESP%d: the subscriber got %v, %v", protocol, message, err)
		}
	}
}

func TestRueidisEveryday(t *testing.T) {
	const keys, workers = 200, 8
	ctx, cancel := context.WithTimeout(t.Context(), testkit.Timeout)
	defer cancel()
	client, err := rueidis.NewClient(rueidis.ClientOption{InitAddress: []string{loopback(startServer(t))}})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	succeed := func(results ...rueidis.RedisResult) {
		for _, result := range results {
			if err := result.Error(); err != nil {
				t.Error(err)
			}
		}
	}

	var pipeline rueidis.Commands
	for i := range keys {
		pipeline = append(pipeline, client.B().Set().Key("item:"+strconv.Itoa(i)).Value("v").Build())
	}
	succeed(client.DoMulti(ctx, pipeline...)...)
	seen := 0
	for cursor, first := uint64(0), true; first || cursor != 0; first = false {
		page, err := client.Do(ctx, client.B().Scan().Cursor(cursor).Match("item:*").Count(30).Build()).AsScanEntry()
		if err != nil {
			t.Fatal(err)
		}
		cursor, seen = page.Cursor, seen+len(page.Elements)
	}

	var pool sync.WaitGroup
	for range workers {
		pool.Go(func() {
			c, release := client.Dedicate()
			defer release()
			succeed(c.DoMulti(ctx, c.B().Multi().Build(), c.B().Incr().Key("n").Build(), c.B().Exec().Build())...)
		})
	}
	pool.Wait()
	if n, err := client.Do(ctx, client.B().Get().Key("n").Build()).AsInt64(); n != workers || seen != keys {
		t.Errorf("counted %d (%v), and scanned %d keys", n, err, seen)
	}

	var heard string
	pool.Go(func() {
		_ = client.Receive(ctx, client.B().Subscribe().Channel("news").Build(), func(m rueidis.PubSubMessage) { // ends with ctx
			heard = m.Message
			cancel()
		})
	})
	testkit.Eventually(t, "someone listens", func() bool {
		receivers, _ := client.Do(t.Context(), client.B().Publish().Channel("news").Message("hello").Build()).AsInt64()
		return receivers > 0
	})
	if pool.Wait(); heard != "hello" {
		t.Errorf("the subscriber heard %q", heard)
	}
}
