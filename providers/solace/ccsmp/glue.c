//go:build cgo && (linux || darwin)

#include "_cgo_export.h"

// The signatures of these four are checked by declarations_test.go.

static void on_session_event(sol_handle session, sol_session_event *event, void *user) {
	goSessionEvent((uintptr_t)user, event->sessionEvent, (uintptr_t)event->correlation_p);
}

static void on_flow_event(sol_handle flow, sol_flow_event *event, void *user) {
	goFlowEvent((uintptr_t)user, event->flowEvent);
}

static sol_callback_result on_message(sol_handle from, sol_handle message, void *user) {
	goMessage((uintptr_t)user, message);
	return sol_library_frees_message;
}

static sol_callback_result on_stray_message(sol_handle from, sol_handle message, void *user) { return sol_library_frees_message; }

sol_status glue_create_session(sol_properties properties, sol_handle context, sol_handle *session, uintptr_t user) {
	sol_session_callbacks callbacks = {.eventInfo = {on_session_event, (void *)user}, .rxMsgInfo = {on_stray_message, NULL}};
	return solClient_session_create(properties, context, session, &callbacks, sizeof callbacks);
}

sol_status glue_create_flow(sol_properties properties, sol_handle session, sol_handle *flow, uintptr_t user) {
	sol_flow_callbacks callbacks = {.eventInfo = {on_flow_event, (void *)user}, .rxMsgInfo = {on_message, (void *)user}};
	return solClient_session_createFlow(properties, session, flow, &callbacks, sizeof callbacks);
}

// With no message callback, the flow is read by solClient_flow_receiveMsg.
sol_status glue_create_transacted_flow(sol_properties properties, sol_handle transaction, sol_handle *flow, uintptr_t user) {
	sol_flow_callbacks callbacks = {.eventInfo = {on_flow_event, (void *)user}};
	return solClient_transactedSession_createFlow(properties, transaction, flow, &callbacks, sizeof callbacks);
}

sol_status glue_subscribe(sol_handle session, uint32_t flags, const char *topic, uintptr_t user) {
	sol_dispatch dispatch = {.dispatchType = sol_dispatch_by_callback, .callback_p = on_message, .user_p = (void *)user};
	return solClient_session_topicSubscribeWithDispatch(session, flags, topic, &dispatch, NULL);
}

sol_status glue_unsubscribe(sol_handle session, uint32_t flags, const char *topic, uintptr_t user) {
	sol_dispatch dispatch = {.dispatchType = sol_dispatch_by_callback, .callback_p = on_message, .user_p = (void *)user};
	return solClient_session_topicUnsubscribeWithDispatch(session, flags, topic, &dispatch, NULL);
}

sol_status glue_provision(sol_properties properties, sol_handle session, uint32_t flags, uintptr_t tag) {
	return solClient_session_endpointProvision(properties, session, flags, (void *)tag, NULL, 0);
}

sol_status glue_deprovision(sol_properties properties, sol_handle session, uintptr_t tag) {
	return solClient_session_endpointDeprovision(properties, session, 0, (void *)tag);
}

sol_status glue_unsubscribe_endpoint(sol_handle session, const char *name, uintptr_t tag) {
	return solClient_session_dteUnsubscribe(session, name, (void *)tag);
}

sol_status glue_add_subscription(sol_handle session, uint32_t flags, const char *topic, uintptr_t tag) {
	return solClient_session_topicSubscribeWithDispatch(session, flags, topic, NULL, (void *)tag);
}

sol_status glue_set_tag(sol_handle message, uintptr_t tag) {
	return solClient_msg_setCorrelationTagPtr(message, (void *)tag, 0);
}
