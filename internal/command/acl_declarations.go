package command

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
)

func aclCommands() []Command {
	const (
		anyone   = spec.NoScript | spec.Loading | spec.Stale
		admin    = anyone | spec.Admin
		allNodes = "request_policy:all_nodes response_policy:all_succeeded"
	)
	return []Command{
		{Spec: spec.Spec{Name: "acl", Arity: -2, Group: spec.Server, Since: "6.0.0",
			Summary: "Manage users and their permissions."}, Subcommands: []Command{
			{Run: onServer(aclSetUser), Spec: spec.Spec{Name: "acl|setuser", Arity: -3, Flags: admin, Group: spec.Server, Since: "6.0.0",
				Tips:    allNodes,
				Syntax:  "username [rule...]",
				Summary: "Create or change a user: apply all the rules, or none.", Complexity: "O(N) in the clients, and for each rule in the user's rules"}},
			{Run: onServer(aclDelUser), Spec: spec.Spec{Name: "acl|deluser", Arity: -3, Flags: admin, Group: spec.Server, Since: "6.0.0",
				Tips:    allNodes,
				Syntax:  "username...",
				Summary: "Remove users, and close their connections.", Complexity: "O(N) in the clients"}},
			{Run: onServer(aclGetUser), Spec: spec.Spec{Name: "acl|getuser", Arity: 3, Flags: admin, Group: spec.Server, Since: "6.0.0",
				Syntax:  "username",
				Summary: "Describe a user.", Complexity: "O(N) in its rules"}},
			{Run: onServer(aclList), Spec: spec.Spec{Name: "acl|list", Arity: 2, Flags: admin, Group: spec.Server, Since: "6.0.0",
				Summary: "Get each user's rules, as a line of an ACL file.", Complexity: "O(N log N) in the users"}},
			{Run: onServer(aclUsers), Spec: spec.Spec{Name: "acl|users", Arity: 2, Flags: admin, Group: spec.Server, Since: "6.0.0",
				Summary: "List the users' names.", Complexity: "O(N log N) in the users"}},
			{Run: onServer(aclWhoAmI), Spec: spec.Spec{Name: "acl|whoami", Arity: 2, Flags: anyone, Group: spec.Server, Since: "6.0.0",
				Summary: "Get the name of the connection's user.", Complexity: "O(1)"}},
			{Run: onServer(aclCat), Spec: spec.Spec{Name: "acl|cat", Arity: -2, Flags: anyone, Group: spec.Server, Since: "6.0.0",
				Syntax:  "[category]",
				Summary: "List the categories, or the commands in one.", Complexity: "O(N) in the commands"}},
			{Run: onServer(aclDryRun), Spec: spec.Spec{Name: "acl|dryrun", Arity: -4, Flags: admin, Group: spec.Server, Since: "7.0.0",
				Syntax:  "username command [arg...]",
				Summary: "Ask whether a user may run a command.", Complexity: "O(N) in the user's patterns, for each key"}},
			{Run: onServer(aclGenPass), Spec: spec.Spec{Name: "acl|genpass", Arity: -2, Flags: anyone, Group: spec.Server, Since: "6.0.0",
				Syntax:  "[bits:int]",
				Summary: "Make a random password, of 256 bits unless told.", Complexity: "O(1)"}},
			{Run: onServer(aclLog), Spec: spec.Spec{Name: "acl|log", Arity: -2, Flags: admin, Group: spec.Server, Since: "6.0.0",
				Syntax:  "[operation=(count:int | RESET)]",
				Summary: "Get the latest refusals, or forget them.", Complexity: "O(N) in the entries returned"}},
			{Run: onServer(withACLFile(aclLoad)), Spec: spec.Spec{Name: "acl|load", Arity: 2, Flags: admin, Group: spec.Server, Since: "6.0.0",
				Summary: "Replace the users with those of the ACL file, if it has no mistake.", Complexity: "O(N) in the file and the clients"}},
			{Run: onServer(withACLFile(aclSave)), Spec: spec.Spec{Name: "acl|save", Arity: 2, Flags: admin, Group: spec.Server, Since: "6.0.0",
				Tips:    allNodes,
				Summary: "Write the users to the ACL file.", Complexity: "O(N log N) in the users"}},
			{Run: handler.ListSubcommands, Spec: spec.Spec{Name: "acl|help", Arity: 2, Flags: spec.Loading | spec.Stale, Group: spec.Server, Since: "6.0.0",
				Summary: "List the subcommands of ACL.", Complexity: "O(1)"}},
		}},
	}
}
