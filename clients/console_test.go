package clients

import (
	"flag"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/sorreldb/sorrel/internal/testkit"
)

var consoleKeys = flag.Int("console-keys", 1000, "keys for the console to page through; its large values have a tenth as many elements")

// visit is a browser at the console of a server, and a client that sees what the server really holds.
type visit struct {
	*browser
	admin *testkit.Client
}

func TestConsole(t *testing.T) {
	port, httpPort := testkit.FreePort(t), testkit.FreePort(t)
	launch(t, port, "--dir", t.TempDir(), "--http-port", httpPort, "--requirepass", "secret", "--save", "", "--appendonly", "no")
	v := visit{startBrowser(t), testkit.Dial(t, loopback(port))}
	v.run("AUTH secret")
	v.do(chromedp.Navigate("http://" + loopback(httpPort)))
	for _, part := range []struct {
		name string
		run  func(visit)
	}{
		{"login", visit.login}, {"charts", visit.charts}, {"strings", visit.strings}, {"collections", visit.collections},
		{"whole keys", visit.wholeKeys}, {"reports", visit.reports}, {"operating", visit.operating}, {"command line", visit.commandLine},
		{"replication", visit.replication}, {"paging", visit.paging}, {"bytes", visit.bytes}, {"read-only user", visit.readOnlyUser},
	} {
		if !t.Run(part.name, func(t *testing.T) { part.run(visit{&browser{t, v.ctx}, v.admin}) }) {
			return
		}
	}
}

// run sends a command whose words are apart by spaces alone.
func (v visit) run(line string) testkit.Reply {
	v.t.Helper()
	reply := v.admin.Do(strings.Split(line, " ")...)
	if reply.IsError() {
		v.t.Fatalf("%s: %v", line, reply)
	}
	return reply
}

func (v visit) holds(line string, want ...string) {
	v.t.Helper()
	reply := v.run(line)
	if got := reply.Text + strings.Join(reply.Strings(), " "); got != strings.Join(want, " ") {
		v.t.Fatalf("%q gives %q, want %q", line, got, want)
	}
}

func (v visit) open(key string) {
	v.t.Helper()
	v.click("Refresh the list")
	v.click(key)
	await[bool](v.browser, `(key) => document.querySelector(".key h2")?.textContent === key`, key)
}

func (v visit) login() {
	v.fill("Password", "wrong")
	v.press(kb.Enter)
	v.see("password is wrong")
	v.look("login")
	v.fill("Password", "secret")
	v.click("Log in")
	v.click("Keys")
	v.see("This database is empty")
	v.look("empty")
}

func (v visit) charts() {
	v.press("1")
	const lines = `() => [...document.querySelectorAll(".chart")].map((chart) => chart.querySelector(".line")?.getAttribute("d") ?? "")`
	v.see("Hit ratio")
	before := await[[4]string](v.browser, lines)
	v.run("SET greeting hello")
	testkit.Eventually(v.t, "every chart moves", func() bool {
		v.run("MGET greeting absent")
		for i, line := range await[[4]string](v.browser, lines) {
			if line == before[i] || !strings.Contains(line, "L") {
				return false
			}
		}
		return strings.Contains(await[string](v.browser, `() => document.querySelector(".chart:last-child .readout").textContent`), "50%")
	})
	v.look("overview")
}

func (v visit) strings() {
	const markup = "<script>document.title='ran'</script><img/src=x>"
	v.run("SET <script> " + markup + " EX 9000")
	v.run("SET bin\xff\x00 \xc3\r\n\\x41")
	v.press("2")
	v.open("<script>")
	await[bool](v.browser, `(markup) => document.querySelector("textarea").value === markup && !document.querySelector("main script, main img")`, markup)
	v.fill("Value", "grüße\n")
	v.click("Save")
	v.see("Saved")
	v.holds("GET <script>", "grüße\n")
	if v.run("TTL <script>").Int() < 0 {
		v.t.Error("saving dropped the expiry")
	}
	v.run("SET <script> theirs")
	v.click("Save")
	v.see("has changed since")
	v.holds("GET <script>", "theirs")

	v.open(`bin\xff\x00`)
	v.look("string")
	v.fill("Notation of Value", "hex")
	v.fill("Value", await[string](v.browser, `() => document.querySelector("textarea").value`)+" fe")
	v.click("Save")
	v.see("8 bytes")
	v.holds("GET bin\xff\x00", "\xc3\r\n\\x41\xfe")

	v.run("SET latin1 [\"\xe9\"]")
	v.open("latin1")
	v.click("Indent JSON")
	v.click("Save")
	v.see("9 bytes")
	v.holds("GET latin1", "[\n  \"\xe9\"\n]")
}

func (v visit) collections() {
	for _, c := range []struct {
		kind, noun, read string
		first, second    []string // labels and what is typed there
		edit             []string
		edited, removed  string
	}{
		{"hash", "field", "HGETALL", []string{"Field", "name", "Value", "Ada"}, []string{"Field", "born", "Value", "1815"},
			[]string{"Value", "Ada Lovelace"}, "name Ada Lovelace born 1815", "born 1815"},
		{"list", "element", "LRANGE 0 -1", []string{"Element", "a"}, []string{"Element", "b"}, []string{"Element", "c"}, "c b", "b"},
		{"set", "member", "SORT ALPHA", []string{"Member", "red"}, []string{"Member", "blue"}, []string{"Member", "green"}, "blue green", "green"},
		{"zset", "member", "ZRANGE 0 -1 WITHSCORES", []string{"Member", "ada", "Score", "9"}, []string{"Member", "alan", "Score", "1.5"},
			[]string{"Score", "inf"}, "alan 1.5 ada inf", "alan 1.5"},
		{"stream", "entry", "XLEN", []string{"ID", "1-1", "Fields", "a=1"}, []string{"Fields", "event=login\nwho=\\xff"}, nil, "2", "1"},
	} {
		key := "my:" + c.kind
		command, options, _ := strings.Cut(c.read, " ")
		read := strings.TrimSpace(command + " " + key + " " + options)
		enter := func(fields []string, button string) {
			for i := 0; i < len(fields); i += 2 {
				v.fill(fields[i], fields[i+1])
			}
			v.submit(button)
		}
		v.click("New key")
		enter(append([]string{"Name", key, "Type", c.kind}, c.first...), "Create")
		v.see("1 " + c.noun)
		v.click("Add " + c.noun)
		enter(c.second, "Add")
		v.look(c.kind)
		if c.edit != nil {
			v.click("Edit")
			enter(c.edit, "Save")
		}
		v.holds(read, c.edited)
		v.click("Remove")
		v.submit("Remove")
		v.holds(read, c.removed)
	}
}

func (v visit) wholeKeys() {
	v.open("greeting")
	v.click("Expiry")
	v.fill("Expires in", "soon")
	v.click("Save")
	v.see("Give a time")
	v.look("dialog")
	v.fill("Expires in", "1d 12h 30m")
	v.submit("Save")
	v.see("Expires in 1d 12h")
	v.click("Rename")
	v.fill("New name", "farewell")
	v.submit("Rename")
	v.holds("GET farewell", "hello")
	v.open("farewell")
	v.click("Delete")
	v.submit("Delete")
	v.holds("EXISTS farewell", "0")

	v.run("MSET old:1 a old:2 b older c")
	v.click("Delete by pattern")
	v.fill("Pattern", "old:*")
	v.click("Count keys")
	v.see("Delete 2 keys?")
	v.holds("EXISTS old:1 old:2 older", "3")
	v.submit("Delete 2")
	v.holds("EXISTS old:1 old:2 older", "1")
}

func (v visit) reports() {
	v.run("SETRANGE cache:page:home 300000 x")
	v.click("Memory")
	v.see("cache:page:home")
	v.look("memory")
	v.click("cache:")
	v.click("cache:page:")
	v.see("No longer prefix")

	v.click("Hot keys")
	v.see("Nothing has been recorded")
	v.fill("How long to record", "600")
	v.click("Record")
	v.see("Recording")
	v.run("GET cache:page:home")
	v.click("Stop")
	v.see("Finished")
	v.look("hot")
	v.click("cache:page:home")
	v.see("cannot be edited here")
	v.click("Next page")
	v.see("Bytes from 32,768")
}

func (v visit) operating() {
	v.run("CONFIG SET slowlog-log-slower-than 0")
	v.run("CLIENT SETNAME <b>app</b>")
	v.run("CONFIG SET slowlog-log-slower-than 10000000")
	v.click("Slow log")
	v.see("CLIENT SETNAME <b>app</b>")
	v.look("slow")
	v.click("Clear")
	v.submit("Clear")
	v.see("No slow commands")

	v.click("Clients")
	v.see("<b>app</b>")
	v.look("clients")
}

func (v visit) commandLine() {
	v.click("Command line")
	v.fill("Command", "hgeta")
	v.see("HGETALL")
	v.press(kb.Tab + "my:hash" + kb.Enter)
	v.see(`1# "born" => "1815"`)
	v.fill("Command", "SUBSCRIBE news")
	v.press(kb.Enter)
	v.see(`"subscribe"`)
	v.run("PUBLISH news \x1b[2J")
	v.see(`"\x1b[2J"`)
	v.press(kb.Escape)
	v.see("Stopped.")
	v.fill("Command", "CONFIG SET group-secret hunter2")
	v.press(kb.Enter)
	v.see("CONFIG (hidden)")
	v.see("immutable")
	v.fill("Command", "ZADD scores ")
	v.look("terminal")
}

func (v visit) replication() {
	port, httpPort := testkit.FreePort(v.t), testkit.FreePort(v.t)
	primaryPort := v.run("CONFIG GET port").Field("port").Text
	launch(v.t, port, "--dir", v.t.TempDir(), "--http-port", httpPort, "--replicaof", "127.0.0.1", primaryPort, "--masterauth", "secret")
	v.click("Overview")
	v.see("online")
	v.see(loopback(port))
	await[bool](v.browser, `() => (document.querySelector("main").scrollTop = 1000) > 0`)
	v.look("primary")
	testkit.Eventually(v.t, "the replica's metrics show its link", func() bool {
		return scrape(v.t, httpPort)[`redis_master_link_up{master_host="127.0.0.1",master_port="`+primaryPort+`"}`] == "1"
	})
}

func (v visit) paging() {
	const fill = `for i = ARGV[1], ARGV[2] do redis.call('SET', 'user:' .. i, i)
		if i % 10 == 0 then redis.call('HSET', 'big:hash', 'f' .. i, i) redis.call('RPUSH', 'big:list', 'e' .. i) end end`
	for from := 1; from <= *consoleKeys; from += 100_000 {
		v.admin.Do("EVAL", fill, "0", strconv.Itoa(from), strconv.Itoa(min(from+99_999, *consoleKeys)))
	}
	const names = `() => [...document.querySelectorAll(".key-list a")].map((a) => a.dataset.key).join(" ")`
	v.click("Keys")
	v.see("Page 1")
	first := await[string](v.browser, names)
	v.click("Next page")
	v.see("Page 2")
	for name := range strings.FieldsSeq(await[string](v.browser, names)) {
		if strings.Contains(" "+first+" ", " "+name+" ") {
			v.t.Errorf("%s is on two pages", name)
		}
	}
	v.fill("Search keys", "big:hash")
	v.click("big:hash")
	v.see("Add field")
	v.look("paged")
	v.fill("Search fields", "f990")
	v.see("f990")
	await[bool](v.browser, `() => location.hash = "#/keys?key=big:list"`)
	v.fill("Go to an index", strconv.Itoa(*consoleKeys/10-1))
	v.see("e" + strconv.Itoa(*consoleKeys))
}

// bytes is a property test of the page's own code: every notation gives back what it was given.
func (v visit) bytes() {
	problem := await[string](v.browser, `async () => {
		const {isText, read, write} = await import("./bytes.js");
		const parts = ["a", "\\", "x41", "\r", "\n", "\0", "\xef\xbb\xbf", "\xc3\xa9", "\xe2\x80\xae", "\xed\xa0\x80", "\xf0\x9f\x8c\xbf", "\xf4\x90\x80\x80"];
		let seed = 1;
		const random = (n) => (seed = seed * 48271 % 2147483647) % n;
		for (let i = 0; i < 5000; i++) {
			const bytes = Array.from({length: random(6)}, () => random(4) ? parts[random(parts.length)] : String.fromCharCode(random(256))).join("");
			for (const notation of ["escaped", "hex", ...isText(bytes) ? ["text"] : []]) {
				const box = document.createElement("textarea");
				box.value = write(bytes, notation);
				if (read(box.value, notation) !== bytes) return notation + " changes " + escape(bytes);
			}
		}
		return "none";
	}`)
	if problem != "none" {
		v.t.Error(problem)
	}
}

func (v visit) readOnlyUser() {
	v.run("ACL SETUSER reader on >read ~* +@read")
	v.click("Log out")
	await[bool](v.browser, `() => location.hash = "#/keys?key=my:hash"`)
	v.fill("User", "reader")
	v.fill("Password", "read")
	v.click("Log in")
	v.see("Read-only")
	v.lacks("Edit", "Remove", "Add field", "Delete", "Rename", "Expiry", "New key", "Delete by pattern")
	v.click("Command line")
	v.fill("Command", "HSET my:hash born 1900")
	v.press(kb.Enter)
	v.see("NOPERM")
	v.holds("HGET my:hash born", "1815")
	v.click("Overview")
	v.see("Your user may not see this")
	v.look("denied")
	v.run("ACL DELUSER reader")
	v.see("Your session has ended")
}
