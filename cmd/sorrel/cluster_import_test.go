//go:build unix

package main

import (
	"os"
	"testing"

	"github.com/sorreldb/sorrel/internal/testkit"
)

func TestImportRefusesWhatItCannotFinish(t *testing.T) {
	nobody := "127.0.0.1:" + testkit.FreePort(t)
	importing := func(args ...string) *program {
		return command(t, append([]string{"cluster", "import", nobody}, args...)...)
	}
	importing().fails("which clusters?")
	importing(nobody).fails("no terminal", "--cut-over-file")
	importing(nobody, "--cut-over-file", ".").fails("exists already")
	importing("--abandon", "--dry-run").fails("--dry-run with --abandon")
	importing(nobody, "--dry-run", "--source-cacert", "ca.pem").fails("the source", "rediss://")
	importing(nobody, "--dry-run").fails("Sorrel cluster", "refused")
}

func TestImportCutsOverWhenAFileAppears(t *testing.T) {
	addr := testkit.StartRedis(t, "--cluster-enabled", "yes", "--cluster-port", testkit.FreePort(t), "--repl-diskless-sync-delay", "0", "--requirepass", "secret")
	source := testkit.Dial(t, addr)
	source.Do("AUTH", "secret")
	source.Do("CLUSTER", "ADDSLOTSRANGE", "0", "16383")
	t.Parallel()
	target := onFreePort(t, "--cluster-enabled", "yes")
	target.start()
	target.await("out", readyLine)
	testkit.Eventually(t, "the source is up", func() bool { return !source.Do("SET", "k", "v").IsError() })

	importing := command(t, "cluster", "import", addr, target.addr, "--cut-over-file", "now")
	importing.Env = append(importing.Env, "SORREL_SOURCE_PASSWORD=secret")
	importing.start()
	importing.await("out", "then create now")
	must(t, os.WriteFile(importing.path("now"), nil, 0o600))
	must(t, importing.Wait())
	importing.await("out", "Sorrel serves 1 keys")
	target.do(`"v"`, "GET", "k")
}

func TestRestoreTakesASingleServersFile(t *testing.T) {
	t.Parallel()
	source, target := onFreePort(t), onFreePort(t, "--cluster-enabled", "yes")
	for _, p := range []*program{source, target} {
		p.start()
		p.await("out", readyLine)
	}
	source.do("+OK", "MSET", "a", "1", "b", "2")
	source.do("+OK", "SAVE")
	file := source.path("dump.rdb")
	command(t, "cluster", "restore", file, file).fails("into which cluster?")
	command(t, "cluster", "restore", file, file, target.addr).fails("both have slot")
	restoring := command(t, "cluster", "restore", file, target.addr)
	restoring.start()
	must(t, restoring.Wait())
	restoring.await("out", "Restored 2 keys")
	target.do(`"2"`, "GET", "b")
}
