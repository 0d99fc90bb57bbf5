// Package procgroup keeps child processes out of reach of the signals that are
// meant for their parent, such as Ctrl-C, so that the parent can stop them in order.
package procgroup
