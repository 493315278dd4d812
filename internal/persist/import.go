package persist

// Import loads what a start would, for a caller that will keep the data somewhere else. It takes the place of Start,
// and only Close may follow.
func (s *Store) Import() error {
	s.work.Lock()
	defer s.work.Unlock()
	if err := s.dir.open(); err != nil {
		return s.advise(err)
	}
	if !s.dir.manifest.blank() {
		if err := s.dir.checkDump(s.settings.Load().DBFilename); err != nil {
			return err
		}
	}
	return s.advise(s.load())
}
