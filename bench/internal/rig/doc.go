// Package rig is what the measurements share: the servers under comparison, the data that they hold, and turns at
// loading them.
//
// A measurement is a [Job] in a [Group]. It asks the [Rig] for servers in a certain [Setup], and gets the ones that the
// job before it used if that asked for the same, since loading takes longer than most measuring.
package rig
