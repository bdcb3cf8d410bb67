/* Protobuf's wire format, for the packets that are too many to go through protobuf-c. Each
 * function writes a field at `at`, and returns the place after it. Nothing checks for room. */
#pragma once
#include <glib.h>
#include <stdint.h>
#include <string.h>

#include "base/varint.h"

enum wire_type { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_LENGTH = 2 };

static inline uint8_t *wire_tag(uint8_t *at, unsigned field, enum wire_type type)
{
	return xt_put_varint(at, field << 3 | type);
}

static inline uint8_t *wire_number(uint8_t *at, unsigned field, uint64_t value)
{
	return xt_put_varint(wire_tag(at, field, WIRE_VARINT), value);
}

/* For times, which are long and change little from one to the next: all but the first three
 * bytes are spelled only when they change. Starts as zeros. */
struct wire_clock {
	uint64_t high;
	size_t length;
	uint8_t spelling[8];
};

static inline uint8_t *wire_time(uint8_t *at, unsigned field, uint64_t ns, struct wire_clock *clock)
{
	uint64_t high = ns >> 21;
	if (G_UNLIKELY(!high))
		return wire_number(at, field, ns);
	if (G_UNLIKELY(high != clock->high)) {
		clock->high = high;
		clock->length = (size_t)(xt_put_varint(clock->spelling, high) - clock->spelling);
	}
	uint32_t low =
		(uint32_t)(0x808080 | (ns & 0x7f) | (ns << 1 & 0x7f00) | (ns << 2 & 0x7f0000));
	at = wire_tag(at, field, WIRE_VARINT);
	memcpy(at, &low, sizeof low);
	memcpy(at + 3, clock->spelling, sizeof clock->spelling);
	return at + 3 + clock->length;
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
	return mempcpy(xt_put_varint(wire_tag(at, field, WIRE_LENGTH), length), text, length);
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
