package command

import (
	"runtime"
	"sync"
	"testing"
)

func TestAnExecutorHasOneBorrowerAndNoBorrowerIsForgotten(t *testing.T) {
	const borrowers, loans = 16, 2000
	in := &Instance{spares: spares{all: []*Executor{{}, {}}, passed: make(chan *Executor, 2)}}
	var all sync.WaitGroup
	for range borrowers {
		all.Go(func() {
			for range loans {
				x := in.Borrow()
				before := x.charged
				runtime.Gosched()
				x.charged = before + 1
				in.Return(x)
			}
		})
	}
	all.Wait()
	if got := in.spares.all[0].charged + in.spares.all[1].charged; got != borrowers*loans {
		t.Errorf("%d loans were counted", got)
	}
}
