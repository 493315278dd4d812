package packed

// A weight is a size in Redis's listpack format, in which some of its settings are measured.

// WeighText returns the weight of a string that is not an integer, if it is under 2 MB.
func WeighText(text []byte) int {
	switch length := len(text); {
	case length < 64:
		return length + 2
	case length < 126:
		return length + 3
	case length < 4096:
		return length + 4
	case length < 16378:
		return length + 7
	default:
		return length + 8
	}
}

// WeighInt returns the weight of an integer.
func WeighInt(n int64) int {
	switch magnitude := n ^ n>>63; {
	case uint64(n) < 1<<7:
		return 2
	case magnitude < 1<<12:
		return 3
	case magnitude < 1<<15:
		return 4
	case magnitude < 1<<23:
		return 5
	case magnitude < 1<<31:
		return 6
	}
	return 10
}
