// Package released holds only a test: that files which earlier versions wrote still open, with all that they held.
//
// Each archive in testdata is some nodes' directories, as a version left them, and is never rewritten:
//
//	NODE/flags.txt       the node's settings
//	NODE/contents.txt    commands, and the replies that it must give once it has started
//	NODE/sorrel-*/...    its files
//
// Nodes know each other by names, which the test routes to the ports that they have this time. A version that changes
// what it stores adds archives of its own, with -write.
package released
