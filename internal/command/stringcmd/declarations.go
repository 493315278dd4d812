package stringcmd

import (
	"slices"

	"github.com/sorreldb/sorrel/internal/command/handler"
)

// Commands declares the family.
func Commands() []handler.Command {
	return slices.Concat(
		stringCommands(),
		assignCommands(),
		substringCommands(),
		digestCommands(),
		lcsCommands(),
		counterCommands(),
		bitmapCommands(),
		hyperLogLogCommands(),
	)
}
