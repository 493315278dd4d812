package members

// Expect announces that the table is being filled to a total, as table.Table.Expect does.
func (t Table) Expect(total int) { t.root.table.Expect(t.env.Cache, t.owner, total) }
