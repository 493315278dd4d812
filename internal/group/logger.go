package group

import (
	"fmt"
	"log/slog"
)

// raftLogger passes on the library's log. The node says what matters in its own words, so most of it is for debugging.
type raftLogger struct{ to *slog.Logger }

func (raftLogger) Debug(...any)          {}
func (raftLogger) Debugf(string, ...any) {}

func (l raftLogger) Info(v ...any)    { l.to.Debug("Raft", "says", fmt.Sprint(v...)) }
func (l raftLogger) Warning(v ...any) { l.Info(v...) }
func (l raftLogger) Error(v ...any)   { l.to.Error("Raft", "says", fmt.Sprint(v...)) }
func (l raftLogger) Fatal(v ...any)   { l.Panic(v...) }
func (raftLogger) Panic(v ...any)     { panic("raft: " + fmt.Sprint(v...)) }

func (l raftLogger) Infof(format string, v ...any)    { l.Info(fmt.Sprintf(format, v...)) }
func (l raftLogger) Warningf(format string, v ...any) { l.Info(fmt.Sprintf(format, v...)) }
func (l raftLogger) Errorf(format string, v ...any)   { l.Error(fmt.Sprintf(format, v...)) }
func (l raftLogger) Fatalf(format string, v ...any)   { l.Panic(fmt.Sprintf(format, v...)) }
func (l raftLogger) Panicf(format string, v ...any)   { l.Panic(fmt.Sprintf(format, v...)) }
