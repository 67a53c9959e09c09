// Stream capture: work goes to a graph instead of a queue, and much else is forbidden meanwhile.
#ifndef CU4J_SIMULATOR_CAPTURE_H
#define CU4J_SIMULATOR_CAPTURE_H

#include "stream.h"

CUresult capture_add(Stream *stream, Work *work);
// Makes `stream` part of the capture, behind the given nodes.
CUresult capture_join(Stream *stream, Capture *capture, const List *nodes);
// For a stream that is being destroyed.
void capture_abandon(Stream *stream);

bool capture_is_open(const Capture *capture);
CUresult capture_status(const Capture *capture);
void capture_invalidate(Capture *capture);

// Each of these invalidates the captures that make it fail.
// For using the legacy stream, which would have to wait for a captured one.
CUresult capture_check_implicit(const Stream *stream);
// For calls that cannot be replayed, such as cuMemAlloc. The capture modes decide.
CUresult capture_check_unsafe_call(void);
// For waiting on, or asking about, a stream or a whole context.
CUresult capture_forbid_on(const Stream *stream);
CUresult capture_forbid_in(const Context *context);

#endif
