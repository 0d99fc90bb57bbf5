// The few things that Go cannot say to the native library by itself.
#include "types.h"
#include "functions.h"

// Each user value and each tag is a number. They become pointers only
// on this side, as Go's stacks must never hold a pointer that is not one.
sol_status glue_create_session(sol_properties, sol_handle context, sol_handle *session, uintptr_t user);
sol_status glue_create_flow(sol_properties, sol_handle session, sol_handle *flow, uintptr_t user);
sol_status glue_create_transacted_flow(sol_properties, sol_handle transaction, sol_handle *flow, uintptr_t user);
sol_status glue_subscribe(sol_handle session, uint32_t flags, const char *topic, uintptr_t user);
sol_status glue_unsubscribe(sol_handle session, uint32_t flags, const char *topic, uintptr_t user);
sol_status glue_provision(sol_properties, sol_handle session, uint32_t flags, uintptr_t tag);
sol_status glue_deprovision(sol_properties, sol_handle session, uintptr_t tag);
sol_status glue_unsubscribe_endpoint(sol_handle session, const char *name, uintptr_t tag);
sol_status glue_add_subscription(sol_handle session, uint32_t flags, const char *topic, uintptr_t tag);
sol_status glue_set_tag(sol_handle message, uintptr_t tag);
