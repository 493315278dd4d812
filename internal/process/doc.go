// Package process asks the operating system about itself and this process, in the same way on each system.
package process
