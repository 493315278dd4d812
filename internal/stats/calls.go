package stats

import "time"

// Calls is one command's figures. It is not safe for concurrent use.
type Calls struct {
	Count, Rejected, Failed int64
	Spent                   time.Duration
	Latencies               *Histogram // nil until a call is tracked
}

// Record counts some calls that each took as long, and if they are tracked adds them to Latencies.
func (c *Calls) Record(count int, each time.Duration, tracked bool) {
	c.Count += int64(count)
	c.Spent += each * time.Duration(count)
	if tracked {
		c.histogram().add(count, each)
	}
}

// Add adds other to c.
func (c *Calls) Add(other *Calls) {
	c.Count += other.Count
	c.Rejected += other.Rejected
	c.Failed += other.Failed
	if c.Spent += other.Spent; other.Latencies != nil {
		c.histogram().merge(other.Latencies)
	}
}

func (c *Calls) histogram() *Histogram {
	if c.Latencies == nil {
		c.Latencies = new(Histogram)
	}
	return c.Latencies
}
