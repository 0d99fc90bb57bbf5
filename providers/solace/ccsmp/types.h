// The layouts that the native library expects. declarations_test.go has the compiler check each against the vendor's headers.
#include <stddef.h>
#include <stdint.h>
#include <wchar.h>

typedef uintptr_t sol_handle;
typedef int sol_status;
typedef unsigned char sol_bool;
typedef unsigned sol_outcome;
typedef unsigned sol_subcode;
typedef unsigned sol_callback_result;
typedef char **sol_properties;

enum { sol_library_frees_message = 0, sol_dispatch_by_callback = 1 };

typedef struct { sol_subcode subCode; uint32_t responseCode; char errorStr[256]; } sol_error;
typedef struct { int destType; const char *dest; } sol_destination;
typedef struct { char replicationGroupMessageId[16]; } sol_spool_id;

typedef struct {
	int type;
	uint32_t length;
	union {
		sol_bool boolean;
		uint8_t uint8;
		int8_t int8;
		uint16_t uint16;
		int16_t int16;
		uint32_t uint32;
		int32_t int32;
		unsigned long long uint64;
		long long int64;
		wint_t wchar;
		float float32;
		double float64;
		const char *string;
		uint8_t *bytearray;
		sol_handle map;
		sol_destination dest;
	} value;
} sol_field;

typedef struct { unsigned sessionEvent; uint32_t responseCode; const char *info_p; void *correlation_p; } sol_session_event;
typedef struct { unsigned flowEvent; uint32_t responseCode; const char *info_p; } sol_flow_event;

typedef struct { void *callback_p; void *user_p; } sol_callback;
typedef struct { sol_callback rxInfo; sol_callback eventInfo; sol_callback rxMsgInfo; } sol_session_callbacks;
typedef struct { sol_callback rxInfo; sol_callback eventInfo; sol_callback rxMsgInfo; } sol_flow_callbacks;
typedef struct { unsigned dispatchType; void *callback_p; void *user_p; void *rfu_p; } sol_dispatch;
typedef struct { void *regFdInfo[3]; } sol_context_callbacks;
