// Package list is a sequence of strings with cheap ends.
//
// A small list is its body: a count, a weight and one packed.Chain. A large list's body is the root of a
// directory, a B+ tree that counts the elements under each entry and whose leaves are blocks:
//
//	root -> [entry entry ...] -> [entry entry ...] -> block: | room | chain | room |
//
// A block keeps its spare room at the ends, so that a push or a pop moves no other element. A node has at most
// 64 entries, so the directory never copies more than 2 KB, and three levels index 100 million short elements.
// An element too large to share a block has one of its own, which holds its bytes and nothing else.
//
// list-max-listpack-size bounds both the small form and a block. Its sizes are those of Redis's listpacks,
// which are larger than chains, so each chain carries a weight: the size that Redis would give its elements.
// That makes a list change form, in both directions, where users expect it to.
//
// Slices and Readers are valid until the list next changes.
package list
