package conformance

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/testkit"
)

// withoutProse renders a reply of COMMAND INFO or DOCS without the fields that are in Sorrel's own words, and
// without subcommands, which are compared one by one.
func withoutProse(r testkit.Reply) string {
	if len(r.Items) == 0 {
		return r.String()
	}
	var parts []string
	for i := 0; i < len(r.Items); i++ {
		prose := []string{"summary", "complexity", "history", "notes", "replaced_by", "subcommands"}
		if r.Type == '%' && i%2 == 0 && slices.Contains(prose, r.Items[i].Text) {
			i++
			continue
		}
		parts = append(parts, withoutProse(r.Items[i]))
	}
	return string(r.Type) + "[" + strings.Join(parts, " ") + "]"
}

func TestDeclarationsMatchRedis(t *testing.T) {
	redis, sorrel := dialEmptied(t, startRedis(t), resp3), dialEmptied(t, startSubject(t, "net"), resp3)
	names := slices.DeleteFunc(sorrel.Do("COMMAND", "LIST").Strings(), isSorrelsOwn)
	if !slices.Contains(names, "client|list") {
		t.Fatalf("COMMAND LIST gave %q", names)
	}
	describe := func(c *testkit.Client, name string) string {
		info := c.Do("COMMAND", "INFO", name).Items[0]
		if !info.Null {
			info.Items[9] = testkit.Reply{Type: '+', Text: string(info.Items[9].Type)}
		}
		return withoutProse(info) + "\n" + withoutProse(c.Do("COMMAND", "DOCS", name))
	}
	for _, name := range names {
		if got, want := describe(sorrel, name), describe(redis, name); got != want {
			t.Errorf("%s:\nSorrel: %s\nRedis:  %s", name, got, want)
		}
	}
	for _, filter := range []words{{"ACLCAT", "Admin"}, {"ACLCAT", "string"}, {"ACLCAT", "nosuch"}, {"PATTERN", "CONFIG*"}, {"MODULE", "x"}} {
		request := append(words{"COMMAND", "LIST", "FILTERBY"}, filter...)
		want := slices.DeleteFunc(redis.Do(request...).Strings(), func(name string) bool { return !slices.Contains(names, name) })
		got := slices.DeleteFunc(sorrel.Do(request...).Strings(), isSorrelsOwn)
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Errorf("%v gave %q, want %q", request, got, want)
		}
	}
	count := int(sorrel.Do("COMMAND", "COUNT").Int())
	if infos, docs := len(sorrel.Do("COMMAND").Items), len(sorrel.Do("COMMAND", "DOCS").Items)/2; infos != count || docs != count {
		t.Errorf("COMMAND COUNT is %d, but COMMAND has %d and COMMAND DOCS %d", count, infos, docs)
	}
}

// TestNoCommandIsLeftOut has the generator compare each command that exists, so here it is enough that it does.
func TestEveryRedisCommandExistsOrIsListed(t *testing.T) {
	page, err := os.ReadFile("../../docs/compatibility.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "## Missing commands")
	section, _, _ = strings.Cut(section, "\n## ")
	listed := map[string]bool{}
	for _, row := range regexp.MustCompile(`(?m)^\|.*`).FindAllString(section, -1) {
		for _, name := range regexp.MustCompile("`([A-Z_ -]+)`").FindAllStringSubmatch(row, -1) {
			listed[strings.ReplaceAll(strings.ToLower(name[1]), " ", "|")] = true
		}
	}
	redis := dialEmptied(t, startRedis(t), resp3)
	ours := dialEmptied(t, startSubject(t, "net"), resp3).Do("COMMAND", "LIST").Strings()
	arrays := redis.Do("COMMAND", "LIST", "FILTERBY", "ACLCAT", "array").Strings()
	theirs := redis.Do("COMMAND", "LIST").Strings()
	if len(theirs) < 400 {
		t.Fatalf("Redis has only %q", theirs)
	}
	for _, name := range theirs {
		switch exists := slices.Contains(ours, name); {
		case exists && listed[name]:
			t.Errorf("%s exists, but compatibility.md lists it as missing", name)
		case exists || listed[name] || slices.Contains(arrays, name):
		case !slices.Contains(redis.Do("COMMAND", "INFO", name).Items[0].Items[2].Strings(), "module"):
			t.Errorf("%s is missing, and compatibility.md does not list it", name)
		}
	}
}
