package slot

// OfPattern returns the slot of all the keys that a glob pattern can match, if it is plain that they have one.
func OfPattern(pattern []byte) (n Slot, ok bool) {
	open, mayBeTagged := -1, true
	for i, b := range pattern {
		switch {
		case b == '*' || b == '?' || b == '[' || b == '\\':
			return 0, false
		case b == '{' && open < 0:
			open = i
		case b == '}' && open >= 0 && mayBeTagged:
			if mayBeTagged = i > open+1; mayBeTagged {
				return Of(pattern), true
			}
		}
	}
	return Of(pattern), true
}
