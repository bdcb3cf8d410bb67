/* Totals grow in a hash table. When that is full it is emptied into the sorter, which brings
 * the parts of each name together again. */
#include "analysis/totals/name_totals.h"

#include <glib.h>

#include "base/sort.h"

enum { BYTES_AN_ENTRY = 48 }; /* what the hash table and malloc add */

struct xt_name_totals {
	size_t total_size, budget, held;
	xt_name_totals_merge *merge;
	GHashTable *entries; /* An entry, like a record, is a total and then its name. */
	struct xt_sorter *sorter;
	bool reading;
	const struct xt_record *ahead;
	char *name;
	void *part;
};

static const char *name_in(const struct xt_name_totals *totals, const void *entry)
{
	return (const char *)entry + totals->total_size;
}

static int compare_names(const struct xt_record *a, const struct xt_record *b, void *totals)
{
	return strcmp(name_in(totals, a->bytes), name_in(totals, b->bytes));
}

struct xt_name_totals *xt_name_totals_open(size_t total_size, xt_name_totals_merge *merge,
					   size_t budget, struct xt_error *err)
{
	struct xt_name_totals *totals = g_new(struct xt_name_totals, 1);
	*totals = (struct xt_name_totals){
		.total_size = total_size,
		.budget = budget / 2,
		.merge = merge,
		.entries = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
		.sorter = xt_sorter_open(budget / 2, err),
		.part = g_malloc(total_size)};
	xt_sorter_break_ties(totals->sorter, compare_names, totals);
	return totals;
}

/* The first bytes, as a number that sorts as they do. */
static int64_t key_of(const char *name)
{
	int64_t key = 0;
	for (int at = 0; at < 7; at++)
		key = key << 8 | (*name ? (unsigned char)*name++ : 0);
	return key;
}

static void empty_into_sorter(struct xt_name_totals *totals)
{
	GHashTableIter walk;
	g_hash_table_iter_init(&walk, totals->entries);
	for (void *name, *entry; g_hash_table_iter_next(&walk, &name, &entry);)
		xt_sorter_add(totals->sorter, key_of(name), entry,
			      totals->total_size + strlen(name) + 1);
	g_hash_table_remove_all(totals->entries);
	totals->held = 0;
}

void *xt_name_totals_at(struct xt_name_totals *totals, const char *name)
{
	char *entry = g_hash_table_lookup(totals->entries, name);
	if (entry)
		return entry;
	if (totals->held > totals->budget)
		empty_into_sorter(totals);
	size_t name_size = strlen(name) + 1;
	entry = g_malloc0(totals->total_size + name_size);
	g_hash_table_insert(totals->entries, memcpy(entry + totals->total_size, name, name_size),
			    entry);
	totals->held += totals->total_size + name_size + BYTES_AN_ENTRY;
	return entry;
}

const char *xt_name_totals_next(struct xt_name_totals *totals, void *total)
{
	if (!totals->reading) {
		totals->reading = true;
		empty_into_sorter(totals);
		totals->ahead = xt_sorter_next(totals->sorter);
	}
	if (!totals->ahead)
		return NULL;
	g_free(totals->name);
	totals->name = g_strdup(name_in(totals, totals->ahead->bytes));
	memcpy(total, totals->ahead->bytes, totals->total_size);
	while ((totals->ahead = xt_sorter_next(totals->sorter)) &&
	       strcmp(name_in(totals, totals->ahead->bytes), totals->name) == 0)
		totals->merge(total,
			      memcpy(totals->part, totals->ahead->bytes, totals->total_size));
	return totals->name;
}

void xt_name_totals_close(struct xt_name_totals *totals)
{
	if (!totals)
		return;
	g_hash_table_unref(totals->entries);
	xt_sorter_close(totals->sorter);
	g_free(totals->name);
	g_free(totals->part);
	g_free(totals);
}
