package push

// Member is what a Roster lists. Once it has ended it stays so.
type Member interface{ Ended() bool }

// Roster is a list, oldest first, whose snapshots cost nothing and may be read without a lock: it only ever
// appends, or moves to a new array. Its owner's lock guards its methods.
type Roster[M Member] struct {
	members []M
	live    int
}

// Add appends a member.
func (r *Roster[M]) Add(m M) {
	r.members = append(r.members, m)
	r.live++
}

// NoteEnd says that one member has just ended.
func (r *Roster[M]) NoteEnd() {
	if r.live--; r.live*2 > len(r.members) {
		return
	}
	kept := make([]M, 0, r.live)
	for _, m := range r.members {
		if !m.Ended() {
			kept = append(kept, m)
		}
	}
	r.members = kept
}

// Len returns the number of members that have not ended.
func (r *Roster[M]) Len() int { return r.live }

// Snapshot returns the members. Up to half of them may have ended, and the rest may at any time.
func (r *Roster[M]) Snapshot() []M { return r.members }
