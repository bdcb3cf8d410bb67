/* Totals grow in a hash table. When that is full it is emptied into the sorter, which brings
 * the parts of each name together again. */
#include "analysis/tally.h"

#include <glib.h>

#include "base/sort.h"

enum { BYTES_AN_ENTRY = 48 }; /* what the hash table and malloc add */

struct xt_tally {
	size_t total_size, budget, held;
	xt_tally_merge *merge;
	GHashTable *entries; /* An entry, like a record, is a total and then its name. */
	struct xt_sorter *sorter;
	bool reading;
	const struct xt_record *ahead;
	char *name;
	void *part;
};

static const char *name_in(const struct xt_tally *tally, const void *entry)
{
	return (const char *)entry + tally->total_size;
}

static int compare_names(const struct xt_record *a, const struct xt_record *b, void *tally)
{
	return strcmp(name_in(tally, a->bytes), name_in(tally, b->bytes));
}

struct xt_tally *xt_tally_open(size_t total_size, xt_tally_merge *merge, size_t budget,
			       struct xt_error *err)
{
	struct xt_tally *tally = g_new(struct xt_tally, 1);
	*tally = (struct xt_tally){
		.total_size = total_size,
		.budget = budget / 2,
		.merge = merge,
		.entries = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
		.sorter = xt_sorter_open(budget / 2, err),
		.part = g_malloc(total_size)};
	xt_sorter_break_ties(tally->sorter, compare_names, tally);
	return tally;
}

/* The first bytes, as a number that sorts as they do. */
static int64_t key_of(const char *name)
{
	int64_t key = 0;
	for (int at = 0; at < 7; at++)
		key = key << 8 | (*name ? (unsigned char)*name++ : 0);
	return key;
}

static void empty_into_sorter(struct xt_tally *tally)
{
	GHashTableIter walk;
	g_hash_table_iter_init(&walk, tally->entries);
	for (void *name, *entry; g_hash_table_iter_next(&walk, &name, &entry);)
		xt_sorter_add(tally->sorter, key_of(name), entry,
			      tally->total_size + strlen(name) + 1);
	g_hash_table_remove_all(tally->entries);
	tally->held = 0;
}

void *xt_tally_at(struct xt_tally *tally, const char *name)
{
	char *entry = g_hash_table_lookup(tally->entries, name);
	if (entry)
		return entry;
	if (tally->held > tally->budget)
		empty_into_sorter(tally);
	size_t name_size = strlen(name) + 1;
	entry = g_malloc0(tally->total_size + name_size);
	g_hash_table_insert(tally->entries, memcpy(entry + tally->total_size, name, name_size),
			    entry);
	tally->held += tally->total_size + name_size + BYTES_AN_ENTRY;
	return entry;
}

const char *xt_tally_next(struct xt_tally *tally, void *total)
{
	if (!tally->reading) {
		tally->reading = true;
		empty_into_sorter(tally);
		tally->ahead = xt_sorter_next(tally->sorter);
	}
	if (!tally->ahead)
		return NULL;
	g_free(tally->name);
	tally->name = g_strdup(name_in(tally, tally->ahead->bytes));
	memcpy(total, tally->ahead->bytes, tally->total_size);
	while ((tally->ahead = xt_sorter_next(tally->sorter)) &&
	       strcmp(name_in(tally, tally->ahead->bytes), tally->name) == 0)
		tally->merge(total, memcpy(tally->part, tally->ahead->bytes, tally->total_size));
	return tally->name;
}

void xt_tally_close(struct xt_tally *tally)
{
	if (!tally)
		return;
	g_hash_table_unref(tally->entries);
	xt_sorter_close(tally->sorter);
	g_free(tally->name);
	g_free(tally->part);
	g_free(tally);
}
