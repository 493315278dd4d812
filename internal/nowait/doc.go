// Package nowait makes Linux's socket calls in a form that cannot block, and so without telling Go's scheduler.
// They fail with EAGAIN instead. Since they never wait, a signal cannot interrupt them.
package nowait
