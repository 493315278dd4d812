package persist_test

import (
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/testkit"
)

func (n *node) loadLibrary(name string) {
	n.Do("FUNCTION", "LOAD", "#!lua name="+name+"\nredis.register_function('"+name+"', function() return '"+name+"' end)")
}

func TestFunctionsAndScriptsEffectsOutlastAPowerCut(t *testing.T) {
	s := newSite(t)
	n := s.start()
	n.loadLibrary("restored")
	payload := n.Do("FUNCTION", "DUMP").Text
	n.expect("FUNCTION FLUSH", "+OK")
	n.loadLibrary("saved")
	n.loadLibrary("deleted")
	n.expect("SAVE", "+OK")
	n.loadLibrary("journalled")
	n.expect("FUNCTION DELETE deleted", "+OK")
	n.Do("FUNCTION", "RESTORE", payload)
	n.Do("EVAL", `redis.call('sadd', 's', 'a', 'b', 'c') local drawn = redis.call('spop', 's')
		redis.call('select', 1) redis.call('set', 'drawn', drawn) error('late')`, "0")

	n = s.afterPowerCut().start()
	for _, name := range []string{"restored", "saved", "journalled"} {
		n.expect("FCALL "+name+" 0", `"`+name+`"`)
	}
	n.expect("FCALL deleted 0", "-ERR Function not found")
	n.expect("SELECT 1", "+OK")
	drawn := n.Do("GET", "drawn").Text
	n.expect("SELECT 0", "+OK")
	n.expect("SADD s "+drawn, ":1")
	n.expect("SCARD s", ":3")
}

func TestAScriptThatIsCutOffLeavesNothingOnDisk(t *testing.T) {
	s := newSite(t)
	n := s.start("--busy-reply-threshold", "1")
	n.expect("SET k before", "+OK")
	runner := testkit.Dial(t, n.addr)
	runner.Send("EVAL", "redis.call('set', 'k', 'half') while true do end", "0")
	runner.Flush()
	testkit.Eventually(t, "the server is busy", func() bool { return strings.HasPrefix(n.Do("GET", "k").Raw, "-BUSY") })
	if reply, err := n.TryDo("SHUTDOWN", "NOSAVE"); err == nil {
		t.Fatalf("SHUTDOWN NOSAVE gave %v", reply)
	}
	n.stop()
	s.start().expect("GET k", `"before"`)
}
