package cli

import (
	"context"
	"errors"
	"strconv"
	"strings"
)

// eachBatch passes the keys that match --pattern to visit, and pauses for -i after so many calls of SCAN.
func (p *program) eachBatch(ctx context.Context, callsPerPause int, visit func(keys []string) error) error {
	for cursor, calls := "0", 1; p.out.err == nil; calls++ {
		reply, err := p.session.call(ctx, "SCAN", cursor, "MATCH", p.pattern, "COUNT", strconv.Itoa(p.count))
		if err != nil {
			return err
		}
		if len(reply.Items) != 2 {
			return errors.New("the reply to SCAN is not a cursor and keys")
		}
		if err := visit(reply.Items[1].Strings()); err != nil {
			return err
		}
		if cursor = reply.Items[0].Text; cursor == "0" {
			break
		}
		if calls%callsPerPause == 0 {
			if err := pause(ctx, p.interval); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *program) listKeys(ctx context.Context) error {
	var bar progress
	if _, toFile := fileSize(p.out.to); toFile && p.errOut.terminal && p.pattern == "*" { // other output may reach the terminal
		total, _ := p.session.call(ctx, "DBSIZE") // the user may not be allowed to
		bar = p.startProgress("Listing", total.Int())
	}
	defer bar.erase()
	listed := int64(0)
	return p.eachBatch(ctx, 1, func(keys []string) error {
		var lines strings.Builder
		for _, key := range keys {
			if p.style == annotated {
				key = string(quoted(key))
			}
			lines.WriteString(key + "\n")
		}
		p.out.print(lines.String())
		listed += int64(len(keys))
		bar.reach(listed)
		return nil
	})
}
