package command

import (
	"slices"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/hashcmd"
	"github.com/sorreldb/sorrel/internal/command/keycmd"
	"github.com/sorreldb/sorrel/internal/command/listcmd"
	"github.com/sorreldb/sorrel/internal/command/setcmd"
	"github.com/sorreldb/sorrel/internal/command/sortcmd"
	"github.com/sorreldb/sorrel/internal/command/streamcmd"
	"github.com/sorreldb/sorrel/internal/command/stringcmd"
	"github.com/sorreldb/sorrel/internal/command/zsetcmd"
)

// Command is the one declaration of a command or subcommand.
type Command = handler.Command

// Declarations returns every command.
func Declarations() []Command {
	return slices.Concat(
		stringcmd.Commands(),
		listcmd.Commands(),
		sortcmd.Commands(),
		setcmd.Commands(),
		hashcmd.Commands(),
		zsetcmd.Commands(),
		streamcmd.Commands(),
		keycmd.Commands(),

		migrateCommands(),
		memoryCommands(),
		databaseCommands(),
		transactionCommands(),
		connectionCommands(),
		configCommands(),
		catalogCommands(),
		infoCommands(),
		clientCommands(),
		aclCommands(),
		slowlogCommands(),
		hotKeysCommands(),
		sorrelCommands(),
		latencyCommands(),
		monitorCommands(),
		publishCommands(),
		subscribeCommands(),
		processCommands(),
		persistenceCommands(),
		replicationCommands(),
		debugCommands(),
		clusterCommands(),
		scriptCommands(),
		functionCommands(),
	)
}
