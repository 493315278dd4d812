// Package zset is the sorted set: distinct members, ordered by score and then by their bytes.
//
// A body starts with four bytes that hold a count of members, or else mark the large form.
//
// In the small form the members follow in order, each as a binary score and a packed element. Most scores take
// one to five bytes, and none needs parsing. As in Redis, this form stores -0 as 0.
//
// In the large form the roots of a members.Table and of a btree.Tree follow. A member is one entry, with its
// score as the tail, and both refer to it: the table finds it by name, the tree by score or rank.
//
// Every kind of range is first turned into a Span of ranks, so reading, counting and removing are each written once.
package zset
