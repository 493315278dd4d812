package streamcmd

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/value/stream"
)

// Without LIMIT, "~" removes at most so many blocks' worth of entries, within bounds.
const (
	trimLimitBlocks   = 100
	fallbackTrimLimit = 10_000
	maxTrimLimit      = 1_000_000
)

func parsePolicy(word []byte) (stream.Policy, bool) {
	switch {
	case handler.Is(word, "delref"):
		return stream.DeleteReferences, true
	case handler.Is(word, "acked"):
		return stream.OnlyAcknowledged, true
	}
	return stream.KeepReferences, handler.Is(word, "keepref")
}

// trimOptions is what XADD and XTRIM share.
type trimOptions struct {
	trim                       stream.Trim
	trims, hasLimit, hasPolicy bool
}

// parseOption returns how many arguments the option at the start of args has, or 0 if there is none.
func (o *trimOptions) parseOption(args [][]byte) (used int, err error) {
	switch word := args[0]; {
	case len(args) > 1 && (handler.Is(word, "maxlen") || handler.Is(word, "minid")):
		return o.parseThreshold(args)
	case len(args) > 1 && handler.Is(word, "limit"):
		o.hasLimit = true
		o.trim.Limit, err = trimArgument("LIMIT", args[1])
		return 2, err
	case !o.hasPolicy:
		if o.trim.Policy, o.hasPolicy = parsePolicy(word); o.hasPolicy {
			return 1, nil
		}
	}
	return 0, nil
}

func (o *trimOptions) parseThreshold(args [][]byte) (used int, err error) {
	if o.trims {
		return 0, handler.Error("ERR syntax error, MAXLEN and MINID options at the same time are not compatible")
	}
	o.trims, used = true, 2
	if operator := string(args[1]); len(args) > 2 && (operator == "~" || operator == "=") {
		o.trim.Approximate, used = operator == "~", 3
	}
	if o.trim.ByID = handler.Is(args[0], "minid"); o.trim.ByID {
		o.trim.MinID, err = parseID(args[used-1])
	} else {
		o.trim.MaxLen, err = trimArgument("MAXLEN", args[used-1])
	}
	return used, err
}

func trimArgument(option string, arg []byte) (int64, error) {
	n, ok := number.ParseInt(arg)
	switch {
	case !ok:
		return 0, handler.ErrNotInteger
	case n < 0:
		return 0, handler.Errorf("ERR The %s argument must be >= 0.", option)
	}
	return n, nil
}

// settle checks the options together, once all are parsed.
func (o *trimOptions) settle(c *handler.Call) error {
	switch t := &o.trim; {
	case t.Limit != 0 && !o.trims:
		return handler.Error("ERR syntax error, LIMIT cannot be used without specifying a trimming strategy")
	case !o.trims && c.Name() == "xtrim":
		return handler.Error("ERR syntax error, XTRIM must be called with a trimming strategy")
	case c.Tx.Replaying():
		t.Limit = 0 // Redis's own log makes the threshold exact, and leaves LIMIT in
	case o.hasLimit && !t.Approximate:
		return handler.Error("ERR syntax error, LIMIT cannot be used without the special ~ option")
	case t.Approximate && !o.hasLimit:
		if t.Limit = min(trimLimitBlocks*c.Config().StreamNodeMaxEntries, maxTrimLimit); t.Limit <= 0 {
			t.Limit = fallbackTrimLimit
		}
	}
	return nil
}

func (o *trimOptions) afford(c *handler.Call, s stream.Stream) error {
	if !o.trims {
		return nil
	}
	return c.Tx.Afford(s.TrimCost(&o.trim, engine.ShortElements))
}

// apply trims, and returns how many entries went. Its effect is exact, since a replay may have other blocks.
func (o *trimOptions) apply(c *handler.Call, e *engine.Entry, s stream.Stream) int {
	if !o.trims {
		return 0
	}
	removed, last := s.Trim(&o.trim)
	if removed == 0 {
		return 0
	}
	e.Changed("xtrim")
	effect := c.Tx.Effect("XTRIM").Arg(e.Name())
	if kept, ok := last.Next(); ok && o.trim.Policy == stream.OnlyAcknowledged {
		withID(effect.Word("MINID"), kept)
	} else {
		effect.Word("MAXLEN").Int(int64(s.Len()))
	}
	switch o.trim.Policy {
	case stream.DeleteReferences:
		effect.Word("DELREF")
	case stream.OnlyAcknowledged:
		effect.Word("ACKED")
	}
	return removed
}

func xtrim(c *handler.Call) error {
	var o trimOptions
	for args := c.Args[2:]; len(args) > 0; {
		used, err := o.parseOption(args)
		if err != nil {
			return err
		}
		if args = args[used:]; used == 0 {
			return handler.ErrSyntax
		}
	}
	if err := o.settle(c); err != nil {
		return err
	}
	e, err := c.Write(0, keyspace.Stream)
	if err != nil || !e.Exists() {
		c.Reply.Count(0)
		return err
	}
	if err := o.afford(c, openStream(e)); err != nil {
		return err
	}
	c.Reply.Count(o.apply(c, e, openStream(e)))
	return nil
}
