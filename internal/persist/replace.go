package persist

import (
	"context"
	"io"
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/persist/image"
	"github.com/sorreldb/sorrel/internal/rdb"
)

// Verify reads an RDB file through, and returns the reason that Replace could not load its keys.
func (s *Store) Verify(ctx context.Context, file io.ReaderAt, size int64) (image.Info, error) {
	return image.Check(ctx, file, size, image.LoadOptions{
		Limits: rdb.LimitsOf(s.settings.Load()), Workers: s.Cores, Databases: s.Engine.Databases(),
	})
}

// Replace makes an RDB file's data the server's. mayProceed is asked once clients are being turned away, and an error
// from it leaves all as it was. The directory has the old data until it has all of the new, and after any other error
// that is loaded again.
func (s *Store) Replace(file io.ReaderAt, size int64, mayProceed func() error) error {
	s.takeWork(func(running purpose) bool { return running != forSave })
	defer s.work.Unlock()
	if !s.loaded || s.stopping {
		return errStopped
	}
	s.setLoading(true)
	if err := mayProceed(); err != nil {
		s.setLoading(false)
		return err
	}
	s.unload()
	s.progress.begin(0)
	info, err := s.loadImage(file, size, nil)
	if err != nil {
		_ = s.reload() // it has stopped the server if it must
		return err
	}
	s.warnOfModules(info)
	v := s.settings.Load()
	s.change(func() { s.loaded, s.ahead, s.saveAsked = true, true, s.saveAsked || !v.AppendOnly && len(v.Save) > 0 })
	s.restUntil = time.Time{}
	s.reconcile() // a journal starts with a snapshot
	s.setLoading(false)
	s.Engine.Alone((*engine.Tx).WakeAll)
	s.wake.Ring()
	return nil
}
