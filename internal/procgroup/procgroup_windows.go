package procgroup

import (
	"os/exec"
	"syscall"
)

// Isolate makes cmd start in a process group of its own.
func Isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// Kill ends an isolated command. Windows leaves the processes that it started running.
func Kill(cmd *exec.Cmd) error { return cmd.Process.Kill() }
