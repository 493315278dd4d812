package conformance

import (
	"flag"
	"testing"

	"github.com/sorreldb/sorrel/internal/testkit"
)

var (
	commandCount = flag.Int("commands", 48_000, "how many commands to generate")
	firstSeed    = flag.Uint64("seed", 1, "the first episode's seed; each later one takes the next")
)

// maxReports is how many distinct differences end a run.
const maxReports = 20

func TestGenerated(t *testing.T) {
	if *subject == "redis" {
		t.Skip("TestRedisAgreesWithItself does this, for the commands that have pools")
	}
	redis, subjects := startRedis(t), startSubjects(t)
	differences := generate(t, redis, subjects, declarationsOf(t, subjects[0]), *commandCount, nil)
	for _, d := range differences {
		t.Error(d.report)
	}
	if len(differences) > 0 {
		t.Logf("to repeat one: go test ./internal/conformance -run 'TestGenerated$' -commands %d -seed SEED", episodeCommands)
	}
}

// generate runs episodes, taking the subjects in turn, and returns the first
// difference of each kind.
func generate(t *testing.T, redis string, subjects []string, all declarations, commands int, observe func(*exchange)) (distinct []difference) {
	t.Helper()
	seen := map[string]bool{}
	for seed := *firstSeed; commands > 0 && len(distinct) < maxReports; seed++ {
		subject := subjects[seed/uint64(len(protocols))%uint64(len(subjects))]
		dial := func() *pair { return &pair{redis: testkit.Dial(t, redis), subject: testkit.Dial(t, subject)} }
		e := episode{seed: seed, declarations: all, client: dial(), inspector: dial(), observe: observe}
		err := e.run(min(commands, episodeCommands))
		e.client.close()
		e.inspector.close()
		for _, d := range e.differences {
			if !seen[d.signature] {
				seen[d.signature] = true
				distinct = append(distinct, d)
			}
		}
		if err != nil {
			t.Errorf("seed %d, %v: %v", seed, e.protocol, err)
		}
		if err != nil || e.compared == 0 { // not even the setup agreed
			break
		}
		commands -= e.compared
	}
	return distinct
}

// TestNoCommandIsLeftOut keeps the generator from passing over a command, or
// over an option that a declaration omits.
func TestNoCommandIsLeftOut(t *testing.T) {
	redis := declarationsOf(t, startRedis(t))
	for _, ours := range declarationsOf(t, startSubject(t, "auto")).sorted() {
		theirs := redis[ours.name]
		if isSorrelsOwn(ours.name) && theirs == nil {
			continue
		}
		if theirs == nil {
			t.Errorf("%s is not a Redis command, so there is nothing to compare it with", ours.name)
			continue
		}
		if *subject == "redis" && theirs.needsRule() != "" {
			continue
		}
		for _, d := range []*declaration{theirs, ours} {
			if reason := d.needsRule(); reason != "" {
				t.Errorf("%s needs an entry in rules.go: %s", d.name, reason)
				break
			}
		}
		want, got := syntax(theirs.arguments, " "), syntax(ours.arguments, " ")
		if want != got && rules[ours.name].forms == nil {
			t.Errorf("%s is declared with other arguments\n  Redis:  %s\n  Sorrel: %s", ours.name, want, got)
		}
	}
}
