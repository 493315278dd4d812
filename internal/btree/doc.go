// Package btree is the off-heap B+ tree that keeps a large sorted set in order.
//
// It stores references to entries that its user lays out, each with a 64-bit key. Keys lie side by side in the
// nodes, so a search reads an entry only to order those with equal keys.
//
// A leaf is eight cache lines, which are fetched at once. A branch starts like a leaf, whose slots repeat the
// first slot under each child, and adds the children and how many entries each holds. Those counts give ranks.
// Nodes have no links to parents or siblings: a Cursor remembers its path, and a node can move alone.
//
// A full node shares with a neighbour, and splits only when both neighbours are full too. That keeps leaves
// about 85% full under random inserts, and nearly full under ordered ones. No node but the root is under half full.
//
// A Tree takes no locks.
package btree
