//go:build cgo && (linux || darwin)

// Package nativeheap measures what C code has allocated, which Go's own statistics leave out.
package nativeheap

/*
#include <stdlib.h>

#ifdef __APPLE__
#include <malloc/malloc.h>
static size_t in_use(void) { return mstats().bytes_used; }
#else
#include <malloc.h>
static size_t in_use(void) {
	struct mallinfo2 info = mallinfo2();
	return info.uordblks + info.hblkhd;
}
#endif
*/
import "C"

// InUse gives the bytes that malloc has handed out, on every thread, and not had back. On Linux it needs glibc 2.33.
func InUse() int { return int(C.in_use()) }
