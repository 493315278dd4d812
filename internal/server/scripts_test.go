package server

import (
	"crypto/sha1"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/sorreldb/sorrel/internal/resp"
)

// BenchmarkScripts runs short scripts as a loop does, without sockets. An op is one script.
func BenchmarkScripts(b *testing.B) {
	const keys = 100000
	for _, script := range []struct{ name, source string }{
		{"empty", "return 1"},
		{"stock", `local stock, wanted = tonumber(redis.call('GET', KEYS[1])), tonumber(ARGV[1])
			if not stock or stock < wanted then return 0 end
			return redis.call('DECRBY', KEYS[1], wanted)`},
	} {
		d := newSocketless(b, newSocketlessServer(b))
		d.fill(keys, true)
		var load resp.Writer
		load.Array(3)
		for _, word := range []string{"SCRIPT", "LOAD", script.source} {
			load.BulkString(word)
		}
		d.exchange(load.Buf)
		pipelines := render(fmt.Sprintf("EVALSHA %x 1 # 3", sha1.Sum([]byte(script.source))), 2*keys, func() int { return rand.IntN(keys) })
		b.Run(script.name, func(b *testing.B) {
			b.ReportAllocs()
			for i := range b.N / pipeline {
				d.exchange(pipelines[i%len(pipelines)])
			}
		})
	}
}
