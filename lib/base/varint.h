/* Integers in as few bytes as they need, for records that go to disk. Only for bytes that
 * this process wrote: nothing is checked. */
#pragma once
#include <stdint.h>

enum { XT_VARINT_BYTES = 10 };

/* Each returns the place after the number. */
static inline uint8_t *xt_put_varint(uint8_t *at, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*at++ = (uint8_t)(value | 0x80);
	*at++ = (uint8_t)value;
	return at;
}

static inline const uint8_t *xt_get_varint(const uint8_t *at, uint64_t *value)
{
	uint64_t sum = 0;
	unsigned shift = 0;
	for (; *at & 0x80; shift += 7)
		sum |= (uint64_t)(*at++ & 0x7f) << shift;
	*value = sum | (uint64_t)*at << shift;
	return at + 1;
}

/* Signed, and one byte for null: adding 1 wraps its code, the greatest, round to 0. */
static inline uint8_t *xt_put_signed(uint8_t *at, int64_t value)
{
	return xt_put_varint(at, (((uint64_t)value << 1) ^ (value < 0 ? UINT64_MAX : 0)) + 1);
}

static inline const uint8_t *xt_get_signed(const uint8_t *at, int64_t *value)
{
	uint64_t code;
	at = xt_get_varint(at, &code);
	code--;
	*value = (int64_t)((code >> 1) ^ -(code & 1));
	return at;
}
