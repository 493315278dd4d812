// Package persist keeps a server's data in a directory: it recovers it, journals it, and takes snapshots.
//
//	dump.rdb                 a copy of the last snapshot, for backups; never read after the first start
//	sorrel-data/manifest     which of the files below count
//	            snapshot-N   the data at one position of the journal
//	            journal-N    the writes since
//
// Three rules make every crash safe. A file is durable before the manifest names it. The manifest is replaced
// in one step. A file is deleted only once a manifest that omits it is durable.
//
// Memory is ahead of the disk by the writes that are not yet settled. When the journal fails, those cannot be undone,
// so the [Store] loads the data again, and the clients that saw them are dropped.
//
// A start takes the directory (start.go), loads the snapshot and replays the journal (recover.go), starts a new run of
// the journal if the settings want one (settings.go, journalling.go), and lets clients in. A reload is the same from the
// second step on.
//
// Whatever changes the directory or the journal in use holds Store.work, so it happens one thing at a time.
package persist
