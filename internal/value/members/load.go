package members

// Expect announces that the table is being filled to a total, as table.Table.Expect does.
func (t Table) Expect(total int) { t.root.table.Expect(t.env.Cache, t.owner, total) }

// Reserve gives a table that is being built, and is not empty, the size for a total, as table.Table.Reserve does.
func (t Table) Reserve(total int) { t.root.table.Reserve(t.env.Cache, t.owner, total) }
