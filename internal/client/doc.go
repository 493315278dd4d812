// Package client talks to a server as a client does: it dials, logs in, sends commands and reads replies.
//
// A reply is read in two passes. The first copies its bytes while counting the values still due, so it needs no
// recursion, checks the limits, and takes memory only as bytes arrive, whatever a header claims. The second builds a
// tree whose texts are all parts of that one copy. Nothing is interpreted, so a reply can be shown as it was sent.
package client
