package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"
)

const (
	statsHeading = "------- data ------ --------------------- load -------------------- - child -\n" +
		"keys       mem      clients blocked requests            connections          \n"
	statsPerHeading = 20
	pingEvery       = 10 * time.Millisecond
)

// info is the fields of INFO.
type info map[string]string

func parseInfo(text string) info {
	fields := info{}
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		fields[name] = value
	}
	return fields
}

func (i info) number(name string) int64 {
	n, _ := strconv.ParseInt(i[name], 10, 64)
	return n
}

func (i info) keys() (total int64) {
	for name, value := range i {
		var keys int64
		if _, err := fmt.Sscanf(value, "keys=%d", &keys); err == nil && strings.HasPrefix(name, "db") {
			total += keys
		}
	}
	return total
}

func (i info) backgroundWork() string {
	switch saving, rewriting := i["rdb_bgsave_in_progress"] == "1", i["aof_rewrite_in_progress"] == "1"; {
	case i["loading"] == "1":
		return "LOAD"
	case saving && rewriting:
		return "SAVE+AOF"
	case saving:
		return "SAVE"
	case rewriting:
		return "AOF"
	}
	return ""
}

func (p *program) showStats(ctx context.Context) error {
	for line, before := 0, int64(0); p.out.err == nil; line++ {
		reply, err := p.session.call(ctx, "INFO")
		if err != nil {
			return err
		}
		i := parseInfo(textOf(reply))
		requests := i.number("total_commands_processed")
		if line%statsPerHeading == 0 {
			p.out.print(statsHeading)
		}
		p.out.printf("%-11d%-8s %-8d%-8d%-19s %-12d%s\n", i.keys(), humanBytes(i.number("used_memory")), i.number("connected_clients"),
			i.number("blocked_clients"), fmt.Sprintf("%d (%+d)", requests, requests-cmp.Or(before, requests)),
			i.number("total_connections_received"), i.backgroundWork())
		before = requests
		if err := pause(ctx, cmp.Or(p.interval, time.Second)); err != nil {
			return err
		}
	}
	return nil
}

// measureLatency redraws its line for ever in the annotated style on a terminal. Otherwise it prints one, after -i.
func (p *program) measureLatency(ctx context.Context) error {
	line := map[style]string{
		annotated: "min: %d, max: %d, avg: %.2f (%d samples)", raw: "%d %d %.2f %d", asCSV: "%d,%d,%.2f,%d",
		asJSON: `{"min": %d, "max": %d, "avg": %.2f, "count": %d}`,
	}[p.style]
	live, end := p.style == annotated && p.out.terminal, time.Now().Add(cmp.Or(p.interval, time.Second))
	var least, most, sum time.Duration
	for samples := 1; ; samples++ {
		sent := time.Now()
		if _, err := p.session.call(ctx, "PING"); err != nil {
			return err
		}
		took := time.Since(sent)
		least, most, sum = min(cmp.Or(least, took), took), max(most, took), sum+took
		figures := fmt.Sprintf(line, least.Milliseconds(), most.Milliseconds(), 1000*sum.Seconds()/float64(samples), samples)
		if live {
			p.out.control(clearLine)
			p.out.print(figures)
		} else if time.Now().After(end) {
			p.out.print(figures + "\n")
			return nil
		}
		if err := pause(ctx, pingEvery); err != nil {
			return err
		}
	}
}
