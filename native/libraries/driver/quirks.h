// Guards for calls in which the driver crashes on what it should refuse or survive.
#ifndef CU4J_QUIRKS_H
#define CU4J_QUIRKS_H

#include "driver_library.h"

void quirk_live_context(Call *call);
void quirk_function_attribute(Call *call, Handle function, CUfunction_attribute attribute);
void quirk_attach_flags(Call *call, Handle memory, unsigned flags);
void quirk_link_touched(Handle link);
void quirk_link_has_input(Handle link);
void quirk_link_needs_input(Call *call, Handle link);
CUresult quirk_link_destroy(CUlinkState link, Handle record);
// Before a context is destroyed or reset, while no other call uses it.
void quirk_destroy_mipmaps(Handle context);
// Calls one of the core dump's getters, which write a whole path whatever room they are told of.
CUresult quirk_coredump_setting(CUresult (*get)(CUcoredumpSettings, void *, size_t *),
                                CUcoredumpSettings setting, void *value, size_t *size);

#endif
