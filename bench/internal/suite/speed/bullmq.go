package speed

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/rig"
	"github.com/sorreldb/sorrel/bench/internal/server"
)

const (
	bullmqVersion, ioredisVersion = "6.9.0", "6.2.0"
	bullmqJobs                    = 10_000
)

//go:embed bullmq.js
var bullmqProgram string

// bullmqGroup runs a real job queue, whose every step is a script.
func bullmqGroup() rig.Group {
	g := rig.Group{Name: "scripts/bullmq"}
	byCPU := g.Table("jobs per server CPU second (server busy)", report.Count, report.Higher)
	byClock := g.Table("jobs a second (server busy)", report.Count, report.Higher)
	g.Add("jobs", func(r *rig.Rig) error {
		dir, err := installBullMQ()
		if err != nil {
			return err
		}
		if err := r.Start(); err != nil {
			return err
		}
		samples, err := rig.Interleave(r.Servers, r.Rounds, func(s *server.Server) (rig.Sample, error) {
			return runBullMQ(dir, s, r.Scaled(bullmqJobs))
		})
		if err == nil {
			byCPU.Add("jobs", rig.RateRow(samples, rig.Sample.PerCPUSecond, rig.Sample.ServerShare))
			byClock.Add("jobs", rig.RateRow(samples, rig.Sample.PerSecond, rig.Sample.ServerShare))
		}
		return err
	})
	return g
}

// installBullMQ returns a directory in which Node finds it.
func installBullMQ() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "sorrel-bench")
	install := exec.Command("npm", "install", "--prefix", dir, "--prefer-offline", "--ignore-scripts", "--no-audit",
		"bullmq@"+bullmqVersion, "ioredis@"+ioredisVersion)
	if output, err := install.CombinedOutput(); err != nil {
		return "", fmt.Errorf("installing BullMQ with npm: %w\n%s", err, output)
	}
	return dir, nil
}

// runBullMQ leaves Node on this process's core, which is the load's.
func runBullMQ(dir string, s *server.Server, jobs int) (sample rig.Sample, err error) {
	node := exec.Command("node", "-", s.Addr.Addr().String(), fmt.Sprint(s.Addr.Port()), strconv.Itoa(jobs))
	node.Dir, node.Stdin, node.Stderr = dir, strings.NewReader(bullmqProgram), os.Stderr
	before, beforeErr := s.CPU()
	output, err := node.Output()
	after, afterErr := s.CPU()
	if err := errors.Join(beforeErr, err, afterErr); err != nil {
		return sample, fmt.Errorf("running BullMQ: %w", err)
	}
	sample.Replies, sample.ServerCPU = jobs, after-before
	sample.Elapsed, err = time.ParseDuration(strings.TrimSpace(string(output)) + "ns")
	return sample, err
}
