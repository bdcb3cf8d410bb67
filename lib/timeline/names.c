#include "timeline/names.h"

#include <glib.h>

enum { MOST_BYTES = 8 << 20 };

struct xt_names {
	GHashTable *ids;
	GPtrArray *texts; /* by id */
	size_t bytes;
};

struct xt_names *xt_names_new(void)
{
	struct xt_names *names = g_new(struct xt_names, 1);
	*names = (struct xt_names){.ids = g_hash_table_new(g_str_hash, g_str_equal),
				   .texts = g_ptr_array_new_with_free_func(g_free)};
	g_ptr_array_add(names->texts, NULL);
	return names;
}

void xt_names_free(struct xt_names *names)
{
	g_hash_table_unref(names->ids);
	g_ptr_array_unref(names->texts);
	g_free(names);
}

struct xt_name xt_name_numbered(const struct xt_names *names, uint32_t id)
{
	return (struct xt_name){names->texts->pdata[id], id};
}

struct xt_name xt_name_of(struct xt_names *names, const char *text)
{
	uint32_t id = text ? GPOINTER_TO_UINT(g_hash_table_lookup(names->ids, text)) : 0;
	if (id)
		return xt_name_numbered(names, id);
	if (!text || names->texts->len == XT_MOST_NAMES || names->bytes + strlen(text) > MOST_BYTES)
		return (struct xt_name){text, 0};
	id = names->texts->len;
	names->bytes += strlen(text);
	g_ptr_array_add(names->texts, g_strdup(text));
	g_hash_table_insert(names->ids, names->texts->pdata[id], GUINT_TO_POINTER(id));
	return xt_name_numbered(names, id);
}
