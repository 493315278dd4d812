package uring

// The kernel's interface, from linux/io_uring.h.
const (
	setupCQSize       = 1 << 3
	setupSubmitAll    = 1 << 7
	setupSingleIssuer = 1 << 12
	setupDeferTaskrun = 1 << 13

	offsetRings   = 0
	offsetEntries = 0x10000000

	featureNoIOWait = 1 << 17

	enterNoIOWait         = 1 << 7
	enterGetEvents        = 1 << 0
	registerBufferRing    = 22
	bufferRingIncremental = 2

	opPoll        = 6
	opSendMessage = 9
	opAsyncCancel = 14
	opRead        = 22
	opSend        = 26
	opRecv        = 27

	submissionSelectBuffer = 1 << 5
	recvMultishot          = 1 << 1

	completionHasBuffer   = 1 << 0
	completionMore        = 1 << 1
	completionBufferShift = 16
)

type params struct {
	sqEntries, cqEntries, flags uint32
	_                           [2]uint32
	features                    uint32
	_                           [4]uint32
	sq                          struct {
		head, tail, _, _, _, _, array uint32
		_                             [3]uint32
	}
	cq struct {
		head, tail, _, _, _, entries uint32
		_                            [4]uint32
	}
}

type submission struct {
	opcode, flags uint8
	ioprio        uint16
	fd            int32
	_             uint64 // the offset, which sockets lack
	addr          uint64
	len, opFlags  uint32
	tag           uint64
	_             [24]byte // starts with the buffer group, which is 0
}

// Completion is the result of an operation.
type Completion struct {
	Tag uint64
	// Result is a count of bytes, or a negated errno.
	Result int32
	flags  uint32
}

// More reports whether the operation goes on, and will complete again.
func (c Completion) More() bool { return c.flags&completionMore != 0 }

type bufferRegistration struct {
	addr         uint64
	entries      uint32
	group, flags uint16
	_            [24]byte
}

// providedBuffer is a slot of the buffer ring. The ring's tail is the high half of the first slot's last word.
type providedBuffer struct {
	addr      uint64
	len       uint32
	idAndTail uint32
}
