package command

// Unready returns the error that an ordinary read would get from any user because of the server's state, or nil.
func (in *Instance) Unready() error {
	switch state := special(in.special.Load()); {
	case state&loading != 0:
		return errLoading
	case state&stale != 0:
		return errStale
	case state&following != 0:
		return in.outageRefusal(0)
	}
	return nil
}
