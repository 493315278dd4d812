package command

import (
	"slices"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/glob"
	"github.com/sorreldb/sorrel/internal/script"
)

const functionEngine = "LUA"

func functionList(c *Call) error {
	var pattern []byte
	var filtered, withCode bool
	for i := 2; i < len(c.Args); i++ {
		switch option := c.Args[i]; {
		case !withCode && handler.Is(option, "withcode"):
			withCode = true
		case filtered || !handler.Is(option, "libraryname"):
			return handler.Errorf("ERR Unknown argument %s", handler.UntilZero(option))
		case i+1 == len(c.Args):
			return handler.Error("ERR library name argument was not given")
		default:
			i++
			pattern, filtered = c.Args[i], true
		}
	}
	functions := &c.Instance().lua.Functions
	if err := c.Tx.AffordBytes(functions.Totals().Bytes); err != nil {
		return err
	}
	libraries := slices.DeleteFunc(functions.Libraries(), func(l *script.Library) bool {
		return filtered && !glob.MatchFold(pattern, []byte(l.Name))
	})
	c.Reply.Array(len(libraries))
	for _, library := range libraries {
		c.replyLibrary(library, withCode)
	}
	return nil
}

func (c *Call) replyLibrary(library *script.Library, withCode bool) {
	if withCode {
		c.Reply.Map(4)
	} else {
		c.Reply.Map(3)
	}
	c.Reply.Field("library_name", library.Name)
	c.Reply.Field("engine", functionEngine)
	c.Reply.BulkString("functions")
	c.Reply.Array(len(library.Functions))
	for _, function := range library.Functions {
		c.Reply.Map(3)
		c.Reply.Field("name", function.Name)
		if c.Reply.BulkString("description"); function.Description == nil {
			c.Reply.Null()
		} else {
			c.Reply.BulkString(*function.Description)
		}
		c.Reply.BulkString("flags")
		c.Reply.Flags(function.Flags.Names())
	}
	if withCode {
		c.Reply.Field("library_code", library.Source)
	}
}

func functionStats(c *Call) error {
	b, err := c.awaitBusyScript()
	if err != nil {
		return err
	}
	if b != nil && !b.isFunction {
		return errScriptBusy
	}
	c.Reply.Map(2)
	if c.Reply.BulkString("running_script"); b == nil {
		c.Reply.Null()
	} else {
		c.Reply.Map(3)
		c.Reply.Field("name", b.name)
		c.Reply.BulkString("command")
		c.Reply.Array(len(b.request))
		for _, arg := range b.request {
			c.Reply.BulkString(arg)
		}
		c.Reply.IntField("duration_ms", (c.Instance().Uptime() - b.began).Milliseconds())
	}
	totals := c.Instance().lua.Functions.Totals()
	c.Reply.BulkString("engines")
	c.Reply.Map(1)
	c.Reply.BulkString(functionEngine)
	c.Reply.Map(2)
	c.Reply.IntField("libraries_count", int64(totals.Libraries))
	c.Reply.IntField("functions_count", int64(totals.Functions))
	return nil
}
