// Package balance decides which slots to move. It knows groups only by their places in a list, and touches nothing.
//
//	shares.go  how many slots each group should have
//	plan.go    which slots those are
//
// A plan moves the fewest slots that there can be: a group either gives or takes, and rounding favours whoever has the
// slot already. Among such plans it looks for one with few ranges, since CLUSTER SLOTS has an entry for each.
package balance
