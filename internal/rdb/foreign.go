package rdb

// What Sorrel cannot hold is still read to its end, so that a check can go on and list every such key.

// skipForeign passes over a value if it is of a type that Sorrel lacks, and describes it.
func (d *decoder) skipForeign(typ byte) Unsupported {
	switch {
	case typ == typeOldModule:
		d.fail(malformed("value of the module type " + d.moduleName() + ", in a form that Redis no longer reads"))
	case typ == typeModule:
		name := d.moduleName()
		d.skipModuleData()
		return Unsupported("a value of the module type " + name)
	case typ == typeArray && d.version != ValkeyVersion:
		d.skipArray()
		return "an array"
	}
	return ""
}

// moduleName reads a module type's nine letters, of six bits each, and its version.
func (d *decoder) moduleName() string {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	var name [9]byte
	id := d.number()
	for i := range name {
		name[i] = letters[id>>(58-6*i)&63]
	}
	return string(name[:])
}

// skipModuleData passes over tagged items, up to a tag of 0.
func (d *decoder) skipModuleData() {
	for tag := d.number(); tag != 0; tag = d.number() {
		switch d.forget(); tag {
		case 1, 2:
			d.number()
		case 3:
			d.take(4)
		case 4:
			d.take(8)
		case 5:
			d.text()
		default:
			d.fail(malformed("module data"))
		}
	}
}

// skipKeyMetadata passes over what modules have attached to the next key.
func (d *decoder) skipKeyMetadata() {
	for classes := d.count(); classes > 0 && d.err == nil; classes-- {
		d.take(4)
		d.skipModuleData()
	}
}

// skipArray passes over a count, an optional cursor, and for each element its index, a tag and its contents.
func (d *decoder) skipArray() {
	count := d.count()
	if d.number() != 0 {
		d.number()
	}
	for ; count > 0 && d.err == nil; count-- {
		d.forget()
		d.number()
		switch d.number() {
		case 0, 3:
			d.text()
		case 1, 2:
			d.take(8)
		default:
			d.fail(malformed("array"))
		}
	}
}
