package clients

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sorreldb/sorrel/internal/testkit"
)

const poolSize = 8

func TestGoRedis(t *testing.T) {
	// go-redis has one logger for the process.
	warnings := &logger{}
	redis.SetLogger(warnings)
	for _, protocol := range []int{2, 3} {
		t.Run(fmt.Sprint("RESP", protocol), func(t *testing.T) {
			client := redis.NewClient(&redis.Options{
				Addr: loopback(startServer(t)), Protocol: protocol, DB: 3, ClientName: "app",
				PoolSize: poolSize, ReadTimeout: testkit.Timeout,
				MaxRetries: -1, // a retry would hide a dropped connection
			})
			defer client.Close()
			t.Run("handshake", func(t *testing.T) { testHandshake(t, client) })
			t.Run("cache", func(t *testing.T) { testCache(t, client) })
			t.Run("pool", func(t *testing.T) { testPool(t, client) })
			t.Run("pipeline and scan", func(t *testing.T) { testPipelineAndScan(t, client) })
		})
	}
	warnings.mu.Lock()
	defer warnings.mu.Unlock()
	for _, line := range warnings.lines {
		t.Errorf("go-redis logged: %s", line)
	}
}

func testHandshake(t *testing.T, client *redis.Client) {
	info, err := client.ClientInfo(t.Context()).Result()
	if err != nil {
		t.Fatal(err)
	}
	if info.Resp != client.Options().Protocol || info.DB != 3 || info.Name != "app" || !strings.HasPrefix(info.LibName, "go-redis") {
		t.Errorf("CLIENT INFO: %+v", info)
	}
	commands, err := client.Command(t.Context()).Result()
	if get := commands["get"]; err != nil || get == nil || !get.ReadOnly || get.FirstKeyPos != 1 {
		t.Errorf("COMMAND gave %+v for GET, and error %v", get, err)
	}
	expect(t, client.ConfigGet(t.Context(), "databases"), map[string]string{"databases": "16"})
}

func testCache(t *testing.T, client *redis.Client) {
	ctx, deadline := t.Context(), time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)
	if err := client.Get(ctx, "page").Err(); !errors.Is(err, redis.Nil) {
		t.Errorf("GET of an absent key: %v", err)
	}
	expect(t, client.Set(ctx, "page", "\x00\r\n\xff", time.Hour), "OK")
	expect(t, client.SetNX(ctx, "page", "other", time.Hour), false)
	expect(t, client.MGet(ctx, "page", "absent"), []any{"\x00\r\n\xff", nil})
	expect(t, client.ExpireAt(ctx, "page", deadline), true)
	expect(t, client.ExpireTime(ctx, "page"), time.Duration(deadline.Unix())*time.Second)
	expect(t, client.IncrByFloat(ctx, "price", 1.25), 1.25)
	if err := client.Incr(ctx, "page").Err(); !redis.HasErrorPrefix(err, "value is not an integer") {
		t.Errorf("INCR of text: %v", err)
	}
	expect(t, client.Del(ctx, "page", "price", "absent"), 2)
}

func testPool(t *testing.T, client *redis.Client) {
	const workers, increments = 4 * poolSize, 100
	var wg sync.WaitGroup
	for range workers {
		wg.Go(func() {
			for range increments {
				if err := client.Incr(t.Context(), "hits").Err(); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	wg.Wait()
	expect(t, client.Get(t.Context(), "hits"), strconv.Itoa(workers*increments))
	if stats := client.PoolStats(); stats.StaleConns > 0 {
		t.Errorf("the pool discarded connections: %+v", stats)
	}
}

func testPipelineAndScan(t *testing.T, client *redis.Client) {
	ctx, pipe := t.Context(), client.Pipeline()
	var (
		keys  []string
		reads []*redis.StringCmd
	)
	for i := range 2000 {
		key := fmt.Sprintf("user:%04d", i)
		pipe.Set(ctx, key, strings.Repeat(key, 100), 0)
		keys, reads = append(keys, key), append(reads, pipe.Get(ctx, key))
	}
	if _, err := pipe.Exec(ctx); err != nil {
		t.Fatal(err)
	}
	for i, read := range reads {
		expect(t, read, strings.Repeat(keys[i], 100))
	}

	scan := client.Scan(ctx, 0, "user:*", 50).Iterator()
	scanned := slices.Sorted(scan.Vals(ctx))
	if scanned = slices.Compact(scanned); scan.Err() != nil || !slices.Equal(scanned, keys) {
		t.Errorf("SCAN found %d of %d keys, with error %v", len(scanned), len(keys), scan.Err())
	}
}

type result[T any] interface {
	Result() (T, error)
	Args() []any
}

func expect[T any](t *testing.T, cmd result[T], want T) {
	t.Helper()
	if got, err := cmd.Result(); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("%v = %v, %v; want %v", cmd.Args(), got, err, want)
	}
}

type logger struct {
	mu    sync.Mutex
	lines []string
}

func (l *logger) Printf(_ context.Context, format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lines = append(l.lines, fmt.Sprintf(format, args...))
}
