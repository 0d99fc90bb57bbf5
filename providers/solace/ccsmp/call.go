//go:build cgo && (linux || darwin)

package ccsmp

// #include "glue.h"
import "C"

import (
	"io"
	"runtime"
	"unsafe"

	_ "solace.dev/go/messaging" // It links the native library in, and initialises it.
	"solace.dev/go/messaging/pkg/solace/logging"
	"solace.dev/go/messaging/pkg/solace/subcode"
)

// The library would print each failure on the host's stderr, as well as return it.
func init() { logging.SetLogOutput(io.Discard) }

// Error is a failure as the library reports it.
type Error struct {
	Subcode subcode.Code
	// Name is the library's name for the subcode.
	Name string
	// Response is the broker's code, or 0.
	Response int
	Text     string
	// RolledBack says that a commit was answered by a rollback.
	RolledBack bool
}

func (e *Error) Error() string { return e.Text }

// NameOf gives the library's name for a subcode.
func NameOf(code subcode.Code) string {
	return C.GoString(C.solClient_subCodeToString(C.sol_subcode(code)))
}

// lastError reads the calling thread's last failure.
func lastError() *Error {
	info := C.solClient_getLastErrorInfo()
	return &Error{
		Subcode: subcode.Code(info.subCode), Name: NameOf(subcode.Code(info.subCode)),
		Response: int(info.responseCode), Text: C.GoString(&info.errorStr[0]),
	}
}

// call stays on one thread, which is where the library leaves the reason for a failure.
func call(native func() C.sol_status) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	status := native()
	if status == statusOK || status == statusInProgress {
		return nil
	}
	failure := lastError()
	failure.RolledBack = status == statusRolledBack
	return failure
}

// cString is for a call that copies the string.
func cString[T string | []byte](text T) *C.char {
	terminated := make([]byte, len(text)+1)
	copy(terminated, text)
	return (*C.char)(unsafe.Pointer(&terminated[0]))
}

// callWith passes properties as the library takes them: keys and values in turn, and then NULL.
func callWith(properties []Property, native func(C.sol_properties) C.sol_status) error {
	var pins runtime.Pinner
	defer pins.Unpin()
	list := make([]*C.char, 0, 2*len(properties)+1)
	for _, p := range properties {
		key, value := cString(p.Key), cString(p.Value)
		pins.Pin(key)
		pins.Pin(value)
		list = append(list, key, value)
	}
	list = append(list, nil)
	return call(func() C.sol_status { return native(&list[0]) })
}

// readString has native fill a buffer of size bytes.
func readString(size int, native func(*C.char, C.size_t) C.sol_status) (string, error) {
	buffer := make([]C.char, size+1)
	err := call(func() C.sol_status { return native(&buffer[0], C.size_t(size)) })
	return C.GoString(&buffer[0]), err
}
