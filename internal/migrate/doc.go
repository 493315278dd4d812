// Package migrate is MIGRATE's connection to another server.
//
// A Link sends commands, whose long arguments come a piece at a time, and reads their one-line replies. Its timeout
// bounds each silence and not the whole exchange, so a value of any size can go through. A Pool keeps a link to each
// target for a few seconds, since keys are usually moved in many small calls.
//
// The package knows nothing of keys or locks. Every method of a Link may wait for the network.
package migrate
