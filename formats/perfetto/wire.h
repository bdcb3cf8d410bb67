/* Protobuf's wire format, for the packets that are too many to go through protobuf-c. Each
 * function writes a field at `at`, and returns the place after it. Nothing checks for room, and
 * up to WIRE_SLACK bytes past that place are overwritten. */
#pragma once
#include <glib.h>
#include <stdint.h>
#include <string.h>

#include "base/varint.h"

enum { WIRE_SLACK = 8 };
enum wire_type { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_LENGTH = 2 };

/* Seven bits a byte, with the top bit set in all but the last. A loop would guess the length
 * wrong so often that spreading all the bits at once is quicker. */
static inline uint8_t *wire_varint(uint8_t *at, uint64_t value)
{
	if (value < 1 << 14) {
		bool is_long = value >= 0x80;
		at[0] = (uint8_t)(value | (uint64_t)is_long << 7);
		at[1] = (uint8_t)(value >> 7);
		return at + 1 + is_long;
	}
	if (G_UNLIKELY(value >> 56))
		return xt_put_varint(at, value);
	uint64_t spread = (value & 0x000000000fffffff) | (value & 0x00fffffff0000000) << 4;
	spread = (spread & 0x00003fff00003fff) | (spread & 0x0fffc0000fffc000) << 2;
	spread = (spread & 0x007f007f007f007f) | (spread & 0x3f803f803f803f80) << 1;
	unsigned last = (63 - (unsigned)__builtin_clzll(spread)) / 8;
	spread |= 0x8080808080808080 & ((UINT64_C(1) << 8 * last) - 1);
	memcpy(at, &spread, sizeof spread);
	return at + last + 1;
}

static inline uint8_t *wire_tag(uint8_t *at, unsigned field, enum wire_type type)
{
	return wire_varint(at, field << 3 | type);
}

static inline uint8_t *wire_number(uint8_t *at, unsigned field, uint64_t value)
{
	return wire_varint(wire_tag(at, field, WIRE_VARINT), value);
}

static inline uint8_t *wire_fixed64(uint8_t *at, unsigned field, uint64_t value)
{
	return mempcpy(wire_tag(at, field, WIRE_FIXED64), &value, sizeof value);
}

static inline uint8_t *wire_double(uint8_t *at, unsigned field, double value)
{
	return mempcpy(wire_tag(at, field, WIRE_FIXED64), &value, sizeof value);
}

static inline uint8_t *wire_text(uint8_t *at, unsigned field, const char *text)
{
	size_t length = strlen(text);
	return mempcpy(wire_varint(wire_tag(at, field, WIRE_LENGTH), length), text, length);
}

/* A message's length comes before its body. One byte is left for it, which is nearly always
 * enough; if not, closing moves the body along. */
static inline uint8_t *wire_open(uint8_t *at, unsigned field)
{
	return wire_tag(at, field, WIRE_LENGTH) + 1;
}

static inline uint8_t *wire_close(uint8_t *body, uint8_t *end)
{
	size_t length = (size_t)(end - body);
	if (G_LIKELY(length < 0x80)) {
		body[-1] = (uint8_t)length;
		return end;
	}
	size_t more_bytes = (g_bit_storage(length) - 1) / 7;
	memmove(body + more_bytes, body, length);
	return xt_put_varint(body - 1, length) + length;
}
