package conformance

import (
	"errors"
	"fmt"
	"time"

	"github.com/sorreldb/sorrel/internal/testkit"
)

// clockSlack allows for a server that reads its clock only now and then.
const clockSlack = 100 * time.Millisecond

// A pair is a connection to each of the two servers.
type pair struct {
	redis, subject *testkit.Client
	longest        time.Duration // of the calls to run
}

// run pipelines steps to both servers.
func (p *pair) run(steps []step) ([]exchange, error) {
	start := time.Now()
	for _, s := range steps {
		p.redis.Send(s.command...)
		s.send(p.subject)
	}
	if err := errors.Join(p.redis.TryFlush(), p.subject.TryFlush()); err != nil {
		return nil, err
	}
	exchanges := make([]exchange, len(steps))
	for i, s := range steps {
		x := &exchanges[i]
		x.step = s
		var err error
		if x.want, err = p.redis.TryReceive(); err != nil {
			return nil, fmt.Errorf("%v: Redis: %w", s.command, err)
		}
		if err = x.receive(p.subject); err != nil {
			return nil, err
		}
	}
	p.longest = max(p.longest, time.Since(start))
	for i := range exchanges {
		// The servers were apart once to set a deadline and once to read it.
		exchanges[i].slack = 2*p.longest + clockSlack
	}
	return exchanges, nil
}

func (p *pair) close() {
	p.redis.Close()
	p.subject.Close()
}
