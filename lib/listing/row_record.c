#include "listing/row_record.h"

#include "base/append.h"
#include "base/varint.h"

enum { TYPE_BITS = 3 };

void xt_pack_cell(GString *record, size_t tag, struct xt_value value)
{
	uint8_t head[2 * XT_VARINT_BYTES];
	uint8_t *at = xt_put_varint(head, tag << TYPE_BITS | value.type);
	if (value.type == XT_TEXT)
		at = xt_put_varint(at, value.length);
	else if (value.type != XT_NONE) /* A real travels as its bits. */
		at = xt_put_signed(at, value.integer);
	xt_append(record, head, (size_t)(at - head));
	if (value.type == XT_TEXT)
		xt_append(record, value.text, value.length);
}

const uint8_t *xt_unpack_cell(const uint8_t *at, size_t *tag, struct xt_value *value)
{
	uint64_t head, length;
	at = xt_get_varint(at, &head);
	*tag = head >> TYPE_BITS;
	*value = (struct xt_value){.type = (enum xt_type)(head % (1 << TYPE_BITS))};
	if (value->type != XT_TEXT)
		return value->type == XT_NONE ? at : xt_get_signed(at, &value->integer);
	at = xt_get_varint(at, &length);
	value->text = (const char *)at;
	value->length = length;
	return at + length;
}
