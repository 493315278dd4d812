package script

import (
	"strings"

	"github.com/sorreldb/sorrel/internal/resp"
	"github.com/sorreldb/sorrel/internal/script/lua"
)

const (
	// ReplyShare is the part of a script's memory that bounds the reply of its command, and of the table that it
	// returns. Either can repeat its parts, and so be far larger than the data or the script's memory.
	ReplyShare = 2
	// maxReplySlots bounds nesting as Redis's stack does, where an array takes one slot, and a map or a set three.
	maxReplySlots = 7995

	formatLen = 3 // of a verbatim string

	errReplySize Stop = "script's reply is too large"
)

// output turns a script's result into a reply.
type output struct {
	world *world
	reply *resp.Writer
	start resp.Mark
}

func (o *output) write(result lua.Value) {
	if _, isTable := result.(*lua.Table); isTable {
		o.value(result, 0)
	} else {
		o.scalar(result)
	}
}

func (o *output) scalar(v lua.Value) {
	switch v := v.(type) {
	case lua.String:
		o.reply.BulkString(string(v))
	case lua.Number:
		o.reply.Int(lua.ToInteger(float64(v)))
	case lua.Bool:
		switch {
		case o.world.replies.RESP3:
			o.reply.Bool(bool(v))
		case bool(v):
			o.reply.Int(1)
		default:
			o.reply.Null()
		}
	default:
		o.reply.Null()
	}
}

// admit accounts for a value with some bytes of text.
func (o *output) admit(bytes int) {
	const framing = 32
	if size := int(o.reply.Mark()-o.start) + bytes; size > maxKeptBytes && size > o.world.state.MemoryLimit()/ReplyShare {
		o.world.state.Abort(errReplySize)
	}
	o.world.state.Spend(8 + bytes>>5)
	o.reply.Reserve(0, bytes+framing)
}

func (o *output) text(v lua.Value) (string, bool) {
	text, ok := v.(lua.String)
	if ok {
		o.admit(len(text))
	}
	return string(text), ok
}

func (o *output) value(v lua.Value, slots int) {
	text, _ := v.(lua.String)
	o.admit(len(text))
	if t, isTable := v.(*lua.Table); slots >= maxReplySlots {
		o.fail("ERR reached lua stack limit", false)
	} else if !isTable {
		o.scalar(v)
	} else if !o.wrapped(t, slots) {
		o.array(t, slots)
	}
}

func (o *output) fail(text string, fromCall bool) {
	o.reply.Error(text)
	o.world.host.Failed(text, fromCall)
}

func (o *output) array(t *lua.Table, slots int) {
	count := 0
	for t.At(count+1) != lua.Nil {
		count++
	}
	o.reply.Array(count)
	for i := range count {
		o.value(t.At(i+1), slots+1)
	}
}

// wrapped writes a table that stands for another type, and reports whether t is one.
func (o *output) wrapped(t *lua.Table, slots int) bool {
	if text, ok := o.text(t.Field("err")); ok {
		o.fail(strings.TrimRight(cString(text), "\r\n"), isFromCall(t))
	} else if text, ok := o.text(t.Field("ok")); ok {
		o.reply.Status(cString(text))
	} else if f, ok := t.Field("double").(lua.Number); ok {
		o.reply.Double(float64(f))
	} else if digits, ok := o.text(t.Field("big_number")); ok {
		o.reply.BigNumber(digits)
	} else if o.verbatim(t.Field("verbatim_string")) {
		return true
	} else if pairs, ok := t.Field("map").(*lua.Table); ok {
		o.reply.Map(countKeys(pairs))
		for key, v := range pairs.All {
			o.value(key, slots+3)
			o.value(v, slots+3)
		}
	} else if members, ok := t.Field("set").(*lua.Table); ok {
		o.reply.Set(countKeys(members))
		for key := range members.All {
			o.value(key, slots+3)
		}
	} else {
		return false
	}
	return true
}

func (o *output) verbatim(v lua.Value) bool {
	t, ok := v.(*lua.Table)
	if !ok {
		return false
	}
	format, hasFormat := t.Field("format").(lua.String)
	text, hasText := o.text(t.Field("string"))
	if hasFormat && hasText {
		padded := cString(string(format[:min(len(format), formatLen)])) + "   "
		o.reply.Verbatim(padded[:formatLen], text)
	}
	return hasFormat && hasText
}

func countKeys(t *lua.Table) (count int) {
	for range t.All {
		count++
	}
	return count
}
