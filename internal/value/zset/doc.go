// Package zset is the sorted set: distinct members, ordered by score and then by their bytes.
//
// A body starts with a byte that counts the members, or announces a wider count, or marks the large form.
//
// In the small form the members follow in order, each as a score and a packed element. As in Redis, this form
// stores -0 as 0.
//
// In the large form the roots of a members.Table and of a btree.Tree follow. A member is one entry, with its
// score as the tail, and both refer to it: the table finds it by name, the tree by score or rank.
//
// Both forms store a score in one to nine bytes, by how many digits it has, and read it without parsing.
//
// Every kind of range is first turned into a Span of ranks, so reading, counting and removing are each written once.
package zset
