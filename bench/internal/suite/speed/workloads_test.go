package speed

import (
	"cmp"
	"net/netip"
	"slices"
	"testing"

	"github.com/sorreldb/sorrel/bench/internal/catalog"
	"github.com/sorreldb/sorrel/bench/internal/resp"
	"github.com/sorreldb/sorrel/bench/internal/rig"
	"github.com/sorreldb/sorrel/bench/internal/server"
	"github.com/sorreldb/sorrel/bench/internal/template"
	"github.com/sorreldb/sorrel/sorreltest"
)

func TestEveryTemplateParses(t *testing.T) {
	all := slices.Concat(stringWorkloads(pipelined), collectionWorkloads, featureWorkloads(), shapeWorkloads(), durableWorkloads(), scriptWorkloads, applicationWorkloads, computeWorkloads)
	for _, w := range all {
		for _, text := range []string{w.request, cmp.Or(w.setup.Data[0].Fill, w.request)} {
			if _, err := template.Parse(text); err != nil {
				t.Error(err)
			}
		}
	}
}

// A derived request may be well formed and still fail, or find nothing.
func TestEveryCommandDoesRealWork(t *testing.T) {
	workloads, err := catalog.Workloads()
	if err != nil {
		t.Fatal(err)
	}
	addr := netip.MustParseAddrPort(sorreltest.Start(t).Addr())
	client, err := resp.Dial(addr)
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	for _, w := range workloads {
		if w.Size == "small" && w.Data.ServerArgs == nil {
			if err := tryOut(&server.Server{Client: client, Addr: addr}, w); err != nil {
				t.Errorf("%s: %v", w.Request, err)
			}
		}
	}
}

func tryOut(s *server.Server, w catalog.Workload) error {
	const keys, requests = 200, 50
	if _, err := s.Do("FLUSHALL"); err != nil {
		return err
	}
	space := template.Space{Keys: keys, Elements: min(w.Data.Elements, 10)}
	if err := rig.Sweep(w.Data.Fill, space, noNulls, s); err != nil {
		return err
	}
	if err := rig.Sweep(cmp.Or(w.Data.Finish, "PING"), template.Space{Keys: keys}, noNulls, s); err != nil {
		return err
	}
	r, err := newRace([]*server.Server{s}, w, space)
	if err != nil {
		return err
	}
	batch := r.source.Next(1, requests)[0]
	if err := s.Send(batch.Bytes); err != nil {
		return err
	}
	counts, err := s.Await(batch.Commands)
	return cmp.Or(err, r.check(counts, requests), checkLengths(s, w.Data.Length, space))
}
