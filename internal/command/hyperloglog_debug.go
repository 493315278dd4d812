package command

import (
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/value/hll"
)

func pfdebug(c *Call) error {
	verb := c.Args[1]
	if is(verb, "simd") {
		return replyVectorised(c)
	}
	e := c.Tx.Write(&c.Keys[0])
	if !e.Exists() {
		return replyError("ERR The specified key does not exist")
	}
	s, err := writeSketch(e)
	if err != nil {
		return err
	}
	if err := c.Tx.Afford(len(e.Bytes())); err != nil {
		return err
	}
	switch {
	case is(verb, "getreg"):
		return replyRegisters(c, e, &s)
	case is(verb, "todense"):
		c.Reply.Flag(!s.IsDense())
		return makeDense(e, &s)
	case is(verb, "encoding") && s.IsDense():
		c.Reply.Status("dense")
	case is(verb, "encoding"):
		c.Reply.Status("sparse")
	case is(verb, "decode") && s.IsDense():
		return replyError("ERR HLL encoding is not sparse")
	case is(verb, "decode"):
		c.Reply.Bulk(s.Describe())
	default:
		return errorf("ERR Unknown PFDEBUG subcommand '%s'", excerpt(verb, len(verb)))
	}
	return nil
}

// replyVectorised tells what is in use whatever was asked for, since the processor alone decides that.
func replyVectorised(c *Call) error {
	switch {
	case !is(c.Args[2], "on") && !is(c.Args[2], "off"):
		return replyError("ERR Argument must be ON or OFF")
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
func replyRegisters(c *Call, e *engine.Entry, s *hll.Sketch) error {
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

func pfselftest(c *Call) error {
	if err := c.LeaveLoop(); err != nil {
		return err
	}
	if err := hll.SelfTest(); err != nil {
		return errorf("TESTFAILED %v", err)
	}
	c.Reply.OK()
	return nil
}
