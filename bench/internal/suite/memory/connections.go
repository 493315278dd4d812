package memory

import (
	"fmt"
	"strconv"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/report"
	"github.com/sorreldb/sorrel/bench/internal/resp"
	"github.com/sorreldb/sorrel/bench/internal/rig"
	"github.com/sorreldb/sorrel/bench/internal/server"
)

const crowdSize = 10_000

func connectionsGroup() rig.Group {
	g := rig.Group{Name: "memory/connections"}
	table := g.Table("time to answer one command on each (resident bytes per connection)", report.Time, report.Unranked)
	g.Add("10000", func(r *rig.Rig) error {
		n := r.Scaled(crowdSize)
		// Redis's default limit has no room for the control connection as well.
		if err := r.Start("--maxclients", strconv.Itoa(n+100)); err != nil {
			return err
		}
		cells, err := rig.Each(r.Servers, func(s *server.Server) (report.Cell, error) { return serveCrowd(s, n) })
		if err == nil {
			table.Add(fmt.Sprintf("%d open at once, all served", n), cells)
		}
		return err
	})
	return g
}

func serveCrowd(s *server.Server, n int) (report.Cell, error) {
	before, err := s.Resident()
	if err != nil {
		return report.Cell{}, err
	}
	crowd := make([]*resp.Client, n)
	for i := range crowd {
		if crowd[i], err = resp.Dial(s.Addr); err != nil {
			return report.Cell{}, fmt.Errorf("connection %d (check ulimit -n): %w", i, err)
		}
		defer crowd[i].Close()
		if _, err := crowd[i].Do("SET", "shared", "value"); err != nil {
			return report.Cell{}, fmt.Errorf("connection %d: %w", i, err)
		}
	}

	began := time.Now()
	if err := echoAll(crowd); err != nil {
		return report.Cell{}, err
	}
	elapsed := time.Since(began)
	after, err := s.Resident()
	return report.Cell{Value: float64(elapsed), Note: report.Count((after - before) / float64(n))}, err
}

// echoAll sends on every connection before it reads, and checks that each gets its own reply.
func echoAll(crowd []*resp.Client) error {
	for i, c := range crowd {
		if err := c.Send(resp.AppendCommand(nil, "ECHO", strconv.Itoa(i))); err != nil {
			return fmt.Errorf("connection %d: %w", i, err)
		}
	}
	for i, c := range crowd {
		reply, err := c.Receive()
		if err != nil {
			return fmt.Errorf("connection %d: %w", i, err)
		}
		if reply != strconv.Itoa(i) {
			return fmt.Errorf("connection %d got the reply %q", i, reply)
		}
	}
	return nil
}
