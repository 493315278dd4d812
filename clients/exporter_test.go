package clients

import (
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/testkit"
)

// scrape returns the values at a port's /metrics, by name and labels.
func scrape(t *testing.T, port string) map[string]string {
	var response *http.Response
	testkit.Eventually(t, "the port answers", func() bool {
		response, _ = http.Get("http://" + loopback(port) + "/metrics")
		return response != nil
	})
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body) // the test notices what is missing
	samples := map[string]string{}
	for line := range strings.SplitSeq(string(text), "\n") {
		if at := strings.LastIndexByte(line, ' '); at > 0 && line[0] != '#' {
			samples[line[:at]] = line[at+1:]
		}
	}
	return samples
}

func TestRedisExporterAgreesWithTheMetrics(t *testing.T) {
	program := testkit.Program(t, "prometheus-redis-exporter")
	port, httpPort, exporterPort := testkit.FreePort(t), testkit.FreePort(t), testkit.FreePort(t)
	launch(t, port, "--dir", t.TempDir(), "--http-port", httpPort)
	c := testkit.Dial(t, loopback(port))
	testkit.Eventually(t, "the data is loaded", func() bool { return !c.Do("DBSIZE").IsError() })
	for _, line := range []string{"SET a 1 EX 9000", "GET a", "GET b", "LPUSH a x", "RPUSH l x y", "XADD s * f v", "XGROUP CREATE s g 0"} {
		c.Do(strings.Fields(line)...)
	}
	own := scrape(t, httpPort)

	exporter := exec.CommandContext(t.Context(), program, "-redis.addr", loopback(port), "-web.listen-address", loopback(exporterPort),
		"-check-keys", "l*", "-check-streams", "s", "-count-keys", "db0=*", "-check-key-groups", "^(.)", "-export-client-list", "-include-config-metrics")
	var log strings.Builder
	exporter.Stderr = &log
	if err := exporter.Start(); err != nil {
		t.Fatal(err)
	}
	exported := scrape(t, exporterPort)
	_ = exporter.Process.Kill() // fails only if it has already exited
	_ = exporter.Wait()
	if strings.Contains(log.String(), "level=error") {
		t.Errorf("the exporter's log:\n%s", &log)
	}

	for name, want := range map[string]string{
		`redis_key_size{db="db0",key="l"}`: "2", `redis_stream_groups{db="db0",stream="s"}`: "1",
		`redis_keys_count{db="db0",key="*"}`: "3", `redis_key_group_count{db="db0",key_group="a"}`: "1",
	} {
		if exported[name] != want {
			t.Errorf("the exporter has %s %q, want %s", name, exported[name], want)
		}
	}
	for _, name := range []string{
		"redis_up", "redis_keyspace_misses_total", "redis_aof_enabled", "redis_aof_last_write_status", "redis_config_maxclients",
		`redis_db_keys{db="db0"}`, `redis_db_keys_expiring{db="db0"}`, `redis_errors_total{err="WRONGTYPE"}`,
		`redis_commands_total{cmd="rpush"}`, `redis_commands_failed_calls_total{cmd="lpush"}`,
	} {
		if own[name] == "" || own[name] == "0" || own[name] != exported[name] {
			t.Errorf("%s is %q, and %q from the exporter", name, own[name], exported[name])
		}
	}
}
