package sorrel_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/sorreldb/sorrel"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// BenchmarkGet reads random keys of a million, in the process and from Redis. Redis is asked over a bare socket, so that
// no client library adds to its time.
func BenchmarkGet(b *testing.B) {
	const count, value = 1_000_000, "sixteen bytes..."
	keys := make([]string, count)
	for i, n := range rand.Perm(count) {
		keys[i] = fmt.Sprintf("key:%07d", n)
	}
	db, addr, ctx := open(b, sorrel.Options{}), testkit.StartRedis(b), b.Context()
	loader := testkit.Dial(b, addr)
	for some := range slices.Chunk(slices.Sorted(slices.Values(keys)), 1000) {
		mset := []string{"MSET"}
		for _, key := range some {
			mset = append(mset, key, value)
		}
		of(db.Do(ctx, mset)).is(b, loader.Do(mset...).Text)
	}

	b.Run("embedded", func(b *testing.B) {
		b.ReportAllocs()
		for i := 0; b.Loop(); i++ {
			if got, err := db.Get(ctx, keys[i%count]); got != value {
				b.Fatal(got, err)
			}
		}
	})
	b.Run("embedded-parallel", func(b *testing.B) {
		var readers atomic.Int64
		b.RunParallel(func(pb *testing.PB) {
			for i := int(readers.Add(1)) * count / 7; pb.Next(); i++ {
				if got, err := db.Get(ctx, keys[i%count]); got != value {
					b.Error(got, err)
				}
			}
		})
	})
	b.Run("redis-loopback", func(b *testing.B) {
		conn, err := net.Dial("tcp", addr)
		must(b, err)
		defer conn.Close()
		const header, want = "*2\r\n$3\r\nGET\r\n$11\r\n", "$16\r\n" + value + "\r\n"
		request, reply := []byte(header+keys[0]+"\r\n"), make([]byte, len(want))
		for i := 0; b.Loop(); i++ {
			copy(request[len(header):], keys[i%count])
			if _, err = conn.Write(request); err == nil {
				_, err = io.ReadFull(conn, reply)
			}
			if err != nil || string(reply) != want {
				b.Fatal(string(reply), err)
			}
		}
	})
}
