package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/server"
)

// peerSeries holds the releases that the published ratios refer to.
var peerSeries = map[string]string{"redis": "8.8", "valkey": "9.1"}

// Options are the flags that measurements look at.
type Options struct {
	Sorrel, Redis, Valkey string // paths
	Drivers               string
	SorrelArgs, SorrelEnv []string
	OnlySorrel            bool

	Rounds                 int
	Duration, Settle, Soak time.Duration
	Latency                bool
	Scale                  float64
}

// A Rig holds the servers under comparison, in the order of the columns.
type Rig struct {
	Options
	Columns report.Columns
	Specs   []server.Spec
	Servers []*server.Server

	held  string // the Setup of Servers
	forks map[string]*Rig
	job   string
	later []remainder
}

// New builds or finds the servers, and divides the cores.
func New(opts Options, dir string) (*Rig, error) {
	if opts.Sorrel == "" {
		opts.Sorrel = filepath.Join(dir, "sorrel")
		build := exec.Command("go", "build", "-C", "..", "-o", opts.Sorrel, "./cmd/sorrel")
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		if output, err := build.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("building Sorrel (-sorrel takes a binary instead): %w\n%s", err, output)
		}
	}
	core, err := server.ClaimCores()
	if err != nil {
		return nil, err
	}

	r := &Rig{Options: opts, Specs: sorrelSpecs(opts), forks: map[string]*Rig{}}
	for _, spec := range r.Specs {
		r.Columns.Subjects = append(r.Columns.Subjects, spec.Name)
	}
	if !opts.OnlySorrel {
		r.Specs = append(r.Specs, server.Spec{Name: "redis", Path: opts.Redis}, server.Spec{Name: "valkey", Path: opts.Valkey})
		r.Columns.Peers = []string{"redis", "valkey"}
	}
	for i := range r.Specs {
		spec := &r.Specs[i]
		spec.Core, spec.TempDir = core, dir
		if spec.Path, err = exec.LookPath(spec.Path); err != nil {
			return nil, fmt.Errorf("finding %s (-help lists the flags for paths): %w", spec.Name, err)
		}
		if spec.Path, err = filepath.Abs(spec.Path); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func sorrelSpecs(opts Options) []server.Spec {
	var specs []server.Spec
	for driver := range strings.SplitSeq(opts.Drivers, ",") {
		spec := server.Spec{Name: "sorrel", Path: opts.Sorrel, Args: opts.SorrelArgs, Env: opts.SorrelEnv}
		if driver != "" {
			spec.Name += " " + driver
			spec.Args = slices.Concat(spec.Args, []string{"--io-driver", driver})
		}
		specs = append(specs, spec)
	}
	return specs
}

// Describe returns what a reader needs to repeat the run.
func (r *Rig) Describe() (string, error) {
	defer r.Stop()
	if err := r.Start(); err != nil {
		return "", err
	}
	versions, err := Each(r.Servers, version)
	if err != nil {
		return "", err
	}
	machine, err := describeMachine()
	text := fmt.Sprintf("%s; %s; rounds: %d of %v", strings.Join(versions, ", "), machine, r.Rounds, r.Duration)
	if extra := slices.Concat(r.SorrelEnv, r.SorrelArgs); len(extra) > 0 {
		text += fmt.Sprintf("; Sorrel runs with `%s`", strings.Join(extra, " "))
	}
	if r.Scale != 1 {
		text += fmt.Sprintf("; **a trial: the data is %s of the size that the names say**", report.Percent(r.Scale))
	}
	return text, err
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
	return strconv.Itoa(runtime.NumCPU()) + " cores of " + model + ", Linux " + unix.ByteSliceToString(system.Release[:]), nil
}
