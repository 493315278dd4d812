package acl

import "fmt"

// Complaint is what is wrong with a rule or a name, in Redis's words.
type Complaint string

func (c Complaint) Error() string { return string(c) }

const (
	errSyntax         Complaint = "Syntax error"
	errUnknownCommand Complaint = "Unknown command or category name in ACL"
	errSubcommandArg  Complaint = "Allowing first-arg of a subcommand is not supported"
	errNoSuchPassword Complaint = "The password you are trying to remove from the user does not exist"
	errBadHash        Complaint = "The password hash must be exactly 64 characters and contain only lowercase hexadecimal characters"
	errBadName        Complaint = "Usernames can't contain spaces or null characters"
	errAfterAllKeys   Complaint = "Adding a pattern after the * pattern (or the 'allkeys' flag) is not valid and does not have " +
		"any effect. Try 'resetkeys' to start with an empty list of patterns"
	errAfterAllChannels Complaint = "Adding a pattern after the * pattern (or the 'allchannels' flag) is not valid and does not " +
		"have any effect. Try 'resetchannels' to start with an empty list of channels"

	errUnclosed Complaint = "Unmatched parenthesis in selector definition"
)

// RuleError is a rule that cannot be applied.
type RuleError struct {
	rule     string
	position int // among the rules given, from 1
	cause    error
}

// Error does not quote the rule, which may be a password or a slip for one, so it is fit for a log.
func (e *RuleError) Error() string { return fmt.Sprintf("rule %d: %v", e.position, e.cause) }

// Reply is the text for the client that sent the rule.
func (e *RuleError) Reply() string {
	if e.cause == errUnclosed { //nolint:errorlint // never wrapped
		return fmt.Sprintf("Unmatched parenthesis in acl selector starting at '%s'.", e.rule)
	}
	return fmt.Sprintf("Error in ACL SETUSER modifier '%s': %v", e.rule, e.cause)
}
