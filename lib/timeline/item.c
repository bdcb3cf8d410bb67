#include "timeline/item.h"

#include "base/null.h"
#include "base/varint.h"

enum { MOST_NUMBER_BYTES = (XT_FACT_COUNT + 10) * XT_VARINT_BYTES };

void xt_item_set_fact(struct xt_item *item, enum xt_fact fact, int64_t value)
{
	item->facts[fact] = value;
	item->has_facts |= (uint32_t)xt_known(value) << fact;
}

/* Text is 0 for none, 1 and then the bytes, or 1 more than its number. */
static uint8_t *put_text(uint8_t *at, struct xt_name name)
{
	at = xt_put_varint(at, name.text ? name.id + 1 : 0);
	return name.text && !name.id ? (uint8_t *)stpcpy((char *)at, name.text) + 1 : at;
}

static size_t spelled_bytes(struct xt_name name)
{
	return name.text && !name.id ? strlen(name.text) + 1 : 0;
}

static const uint8_t *get_text(const uint8_t *at, struct xt_name *name,
			       const struct xt_names *names)
{
	uint64_t code;
	at = xt_get_varint(at, &code);
	*name = code > 1 ? xt_name_numbered(names, (uint32_t)code - 1)
			 : (struct xt_name){code ? (const char *)at : NULL};
	return code == 1 ? at + strlen((const char *)at) + 1 : at;
}

void xt_item_put(const struct xt_item *item, struct xt_sorter *sorter, GByteArray *scratch)
{
	struct xt_name args = {item->args};
	size_t most = MOST_NUMBER_BYTES + spelled_bytes(item->name) +
		      spelled_bytes(item->category) + spelled_bytes(args);
	if (scratch->len < most)
		g_byte_array_set_size(scratch, (guint)most);
	uint8_t *at = scratch->data;
	*at++ = (uint8_t)item->kind;
	at = xt_put_varint(xt_put_signed(at, item->length), item->track);
	if (item->kind == XT_ITEM_VALUE) {
		at = mempcpy(at, &item->value, sizeof item->value);
	} else {
		at = xt_put_varint(xt_put_varint(at, item->arrow), item->has_facts);
		for (uint32_t left = item->has_facts; left; left &= left - 1)
			at = xt_put_signed(at, item->facts[__builtin_ctz(left)]);
		at = put_text(put_text(put_text(at, item->name), item->category), args);
	}
	xt_sorter_add(sorter, item->begin, scratch->data, (size_t)(at - scratch->data));
}

void xt_item_get(struct xt_item *item, const struct xt_record *record, const struct xt_names *names)
{
	const uint8_t *at = record->bytes;
	uint64_t track, has_facts;
	item->begin = record->key;
	item->kind = *at++;
	at = xt_get_varint(xt_get_signed(at, &item->length), &track);
	item->track = (uint32_t)track;
	if (item->kind == XT_ITEM_VALUE) {
		memcpy(&item->value, at, sizeof item->value);
		return;
	}
	at = xt_get_varint(xt_get_varint(at, &item->arrow), &has_facts);
	item->has_facts = (uint32_t)has_facts;
	for (uint32_t left = item->has_facts; left; left &= left - 1)
		at = xt_get_signed(at, &item->facts[__builtin_ctz(left)]);
	struct xt_name args;
	get_text(get_text(get_text(at, &item->name, names), &item->category, names), &args, names);
	item->args = args.text;
}

static int64_t reach_of(const uint8_t *bytes)
{
	int64_t length;
	xt_get_signed(bytes + 1, &length);
	return xt_or(length, INT64_MAX);
}

/* The longer of two nested items holds the other. Anywhere else the shorter goes first, so that
 * an instant leaves its lane free for the slice that begins with it. */
int xt_item_compare(const struct xt_record *a, const struct xt_record *b,
		    G_GNUC_UNUSED void *context)
{
	const uint8_t *first = a->bytes, *second = b->bytes;
	if (*first != *second)
		return *first - *second;
	int64_t reach = reach_of(first), other_reach = reach_of(second);
	int order = (reach > other_reach) - (reach < other_reach);
	return *first == XT_ITEM_NESTED ? -order : order;
}
