package speed

import (
	"crypto/sha1"
	"embed"
	"fmt"

	"github.com/sorreldb/sorrel/bench/internal/rig"
	"github.com/sorreldb/sorrel/bench/internal/server"
)

//go:embed lua
var luaFiles embed.FS

// A released lock is taken again at once, by a plain SET, so that every release finds one.
var scriptWorkloads = []workload{
	scripted("lock-release", "SET lock:{key} {elem}", 100_000, "1 lock:{key} {elem}; SET lock:{key} {elem} PX 86400000", noZeros),
	scripted("rate-limit", "ZADD rate:{key} 0 {data:12}", 100_000, "1 rate:{key} 1000 100 {data:12}", noZeros),
	scripted("stock", "SET stock:{key} {digits:9}", 100_000, "1 stock:{key} {digits:1}", noZeros),
}

var applicationWorkloads = []workload{
	scripted("job-queue", "HSET queue:{key} id 0; XADD events MAXLEN 1 * event start", 1000, "2 queue:{key} events {data:12} 17{digits:11}", noNulls),
	scripted("window-counter", "HSET rate:{key} w0 0", 100_000, "1 rate:{key} 1000 60000 1700000040{digits:3}", noZeros),
	scripted("100-calls", "HSET counts:{key} field:1 0", 1000, "1 counts:{key} 100", noZeros),
	{
		"fcall", after(holding("HSET bucket:{key} tokens 100", 100_000, 0), "FUNCTION", "LOAD", lua("library")),
		"FCALL take_token 1 bucket:{key} 100 10 170000000{digits:4}", pipelined, noNulls,
	},
}

var computeWorkloads = []workload{scripted("sieve", "SET key:{key} 0", 1, "0 1000", noZeros)}

// scripted calls the script in the file of the same name.
func scripted(name, fill string, keys int, args string, want rig.Expectation) workload {
	source := lua(name)
	request := fmt.Sprintf("EVALSHA %x %s", sha1.Sum([]byte(source)), args)
	return workload{name, after(holding(fill, keys, 0), "SCRIPT", "LOAD", source), request, pipelined, want}
}

func lua(name string) string {
	source, err := luaFiles.ReadFile("lua/" + name + ".lua")
	if err != nil {
		panic(err)
	}
	return string(source)
}

// after makes a command part of a setup.
func after(setup rig.Setup, command ...string) rig.Setup {
	setup.Prepare = func(s *server.Server) error {
		_, err := s.Do(command...)
		return err
	}
	return setup
}
