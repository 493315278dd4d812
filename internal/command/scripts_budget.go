package command

import "github.com/sorreldb/sorrel/internal/script"

const (
	// A script may reach one part in headroomPerScript of what the process can still bear. The rest is for its garbage,
	// its replies and its effects.
	headroomPerScript = 5
	minScriptBytes    = 16 << 20
	// effectShare is the part of a script's memory that bounds its journal frame and its events, which last until it ends.
	effectShare = 2

	errScriptEffects script.Stop = "script has made more changes than can be committed at once"
	errScriptEvents  script.Stop = "script has caused more events than can be held until it ends"
)

// scriptBudget counts what the server holds for a script until it ends, outside the interpreter.
type scriptBudget struct {
	writtenBytes int
	shownBytes   int // to monitors
	memoryBytes  int // 0 until it is needed
}

// scriptRoom returns the memory that a script may have now. A full server has less to give.
func (in *Instance) scriptRoom() int {
	if in.state()&loading != 0 {
		return script.MaxMemoryBytes // a library that has been loaded once must load again
	}
	return min(max(in.engine.Headroom()/headroomPerScript, minScriptBytes), script.MaxMemoryBytes)
}

func (h *scriptHost) memory() int {
	if h.memoryBytes == 0 {
		h.memoryBytes = h.call.Instance().scriptRoom()
	}
	return h.memoryBytes
}

func (h *scriptHost) overflows(effectBytes int) bool {
	return effectBytes > minScriptBytes/effectShare && effectBytes > h.memory()/effectShare
}

// mayShow bounds the lines that wait for monitors. Being watched must not make a script fail.
func (h *scriptHost) mayShow(args [][]byte) bool {
	const lineBytes, share = 512, 4
	h.shownBytes += lineBytes
	for _, arg := range args {
		h.shownBytes += argBytes + len(arg)
	}
	return h.shownBytes <= h.memory()/share
}

// affordRead bounds tracked reads and misses, which are kept until the end too.
func (h *scriptHost) affordRead() error {
	if h.overflows(h.call.Tx.PendingBytes()) {
		return errScriptEvents
	}
	return nil
}

func (h *scriptHost) affordWrite(args [][]byte) error {
	// The requests are counted too, so that a script ends in the same way without a journal.
	for _, arg := range args {
		h.writtenBytes += 1 + len(arg)
	}
	if h.overflows(max(h.writtenBytes, h.call.Tx.PendingBytes())) {
		return errScriptEffects
	}
	return nil
}
