/* From one unpacked msgpack message to a batch. Private to reader.c. */
#pragma once
#include <msgpack.h>

#include "stream/batch.h"

/* Returns NULL, or what is wrong with the message. */
const char *xt_decode_batch(const msgpack_object *message, struct xt_batch *batch);
