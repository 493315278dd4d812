package stringcmd

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/value/hll"
)

func pfdebug(c *handler.Call) error {
	verb := c.Args[1]
	if handler.Is(verb, "simd") {
		return replyVectorised(c)
	}
	e := c.Tx.Write(&c.Keys[0])
	if !e.Exists() {
		return handler.Error("ERR The specified key does not exist")
	}
	s, err := writeSketch(e)
	if err != nil {
		return err
	}
	if err := c.Tx.Afford(len(e.Bytes())); err != nil {
		return err
	}
	switch {
	case handler.Is(verb, "getreg"):
		return replyRegisters(c, e, &s)
	case handler.Is(verb, "todense"):
		c.Reply.Flag(!s.IsDense())
		return makeDense(e, &s)
	case handler.Is(verb, "encoding") && s.IsDense():
		c.Reply.Status("dense")
	case handler.Is(verb, "encoding"):
		c.Reply.Status("sparse")
	case handler.Is(verb, "decode") && s.IsDense():
		return handler.Error("ERR HLL encoding is not sparse")
	case handler.Is(verb, "decode"):
		c.Reply.Bulk(s.Describe())
	default:
		return handler.Errorf("ERR Unknown PFDEBUG subcommand '%s'", handler.UntilZero(verb))
	}
	return nil
}

// replyVectorised tells what is in use whatever was asked for, since the processor alone decides that.
func replyVectorised(c *handler.Call) error {
	switch {
	case !handler.Is(c.Args[2], "on") && !handler.Is(c.Args[2], "off"):
		return handler.Error("ERR Argument must be ON or OFF")
	case hll.Vectorised():
		c.Reply.Status("enabled")
	default:
		c.Reply.Status("disabled")
	}
	return nil
}

func makeDense(e *engine.Entry, s *hll.Sketch) error {
	if s.IsDense() {
		return nil
	}
	err := s.MakeDense()
	if err == nil {
		e.ChangedAside("")
	}
	return err
}

// replyRegisters leaves the sketch dense, as Redis does.
func replyRegisters(c *handler.Call, e *engine.Entry, s *hll.Sketch) error {
	var registers hll.Registers
	if err := s.MergeInto(&registers); err != nil {
		return err
	}
	c.Reply.Array(len(registers))
	for _, rank := range &registers {
		c.Reply.Int(int64(rank))
	}
	return makeDense(e, s)
}

func pfselftest(c *handler.Call) error {
	if err := c.Server.LeaveLoop(); err != nil {
		return err
	}
	if err := hll.SelfTest(); err != nil {
		return handler.Errorf("TESTFAILED %v", err)
	}
	c.Reply.OK()
	return nil
}
