package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/server"
)

// peerSeries holds the releases that the published ratios refer to.
var peerSeries = map[string]string{"redis": "8.8", "valkey": "9.1"}

// newBench builds or finds the servers, and divides the cores.
func newBench(opts options, dir string) (*bench, error) {
	if opts.sorrel == "" {
		opts.sorrel = filepath.Join(dir, "sorrel")
		build := exec.Command("go", "build", "-C", "..", "-o", opts.sorrel, "./cmd/sorrel")
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		if output, err := build.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("building Sorrel (-sorrel takes a binary instead): %w\n%s", err, output)
		}
	}
	core, err := server.ClaimCores()
	if err != nil {
		return nil, err
	}

	b := &bench{options: opts, specs: sorrelSpecs(opts)}
	for _, spec := range b.specs {
		b.columns.Subjects = append(b.columns.Subjects, spec.Name)
	}
	if !opts.onlySorrel {
		b.specs = append(b.specs, server.Spec{Name: "redis", Path: opts.redis}, server.Spec{Name: "valkey", Path: opts.valkey})
		b.columns.Peers = []string{"redis", "valkey"}
	}
	for i := range b.specs {
		spec := &b.specs[i]
		spec.Core, spec.TempDir = core, dir
		if spec.Path, err = exec.LookPath(spec.Path); err != nil {
			return nil, fmt.Errorf("finding %s (-help lists the flags for paths): %w", spec.Name, err)
		}
		if spec.Path, err = filepath.Abs(spec.Path); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func sorrelSpecs(opts options) []server.Spec {
	var specs []server.Spec
	for driver := range strings.SplitSeq(opts.drivers, ",") {
		spec := server.Spec{Name: "sorrel", Path: opts.sorrel, Args: opts.sorrelArgs, Env: opts.sorrelEnv}
		if driver != "" {
			spec.Name += " " + driver
			spec.Args = slices.Concat(spec.Args, []string{"--io-driver", driver})
		}
		specs = append(specs, spec)
	}
	return specs
}

// printSetup prints what a reader needs to repeat the run.
func (b *bench) printSetup() error {
	defer b.stopServers()
	if err := b.startServers(); err != nil {
		return err
	}
	versions, err := each(b.servers, version)
	if err != nil {
		return err
	}
	machine, err := describeMachine()
	if err != nil {
		return err
	}
	fmt.Printf("- Servers: %s\n- Machine: %s\n", strings.Join(versions, ", "), machine)
	fmt.Printf("- Rounds: %d of %v; settling time: %v\n", b.rounds, b.duration, b.settle)
	if extra := slices.Concat(b.sorrelEnv, b.sorrelArgs); len(extra) > 0 {
		fmt.Printf("- Sorrel runs with: `%s`\n", strings.Join(extra, " "))
	}
	if b.scale != 1 {
		fmt.Printf("- **A trial: the data is %s of the size that the names say**\n", report.Percent(b.scale))
	}
	fmt.Println()
	return nil
}

// version says what a server is. Valkey installs itself as redis-server too,
// so the name of the binary proves nothing.
func version(s *server.Server) (string, error) {
	info, err := s.Info("server")
	if err != nil {
		return "", err
	}
	product := "redis"
	for _, other := range []string{"valkey", "sorrel"} {
		if info[other+"_version"] != "" {
			product = other
		}
	}
	number := info[product+"_version"]
	series, isPeer := peerSeries[s.Name]
	switch {
	case isPeer && product != s.Name:
		return "", fmt.Errorf("the binary is really %s %s; give the right path with -%s", product, number, s.Name)
	case isPeer && !strings.HasPrefix(number, series+"."):
		return fmt.Sprintf("%s %s (**not %s**)", s.Name, number, series), nil
	case !isPeer && product != "sorrel":
		return fmt.Sprintf("%s (**really %s %s**)", s.Name, product, number), nil
	}
	return s.Name + " " + number, nil
}

func describeMachine() (string, error) {
	var system unix.Utsname
	if err := unix.Uname(&system); err != nil {
		return "", err
	}
	cpus, err := os.ReadFile("/proc/cpuinfo")
	if err != nil {
		return "", err
	}
	model := unix.ByteSliceToString(system.Machine[:])
	if _, rest, ok := strings.Cut(string(cpus), "model name\t: "); ok {
		model, _, _ = strings.Cut(rest, "\n")
	}
	return model + ", Linux " + unix.ByteSliceToString(system.Release[:]), nil
}
