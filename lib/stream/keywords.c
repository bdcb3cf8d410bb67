#include "stream/keywords.h"

static const char *const *keywords_of(const struct xt_table *table, int column)
{
	static const char *const kinds[] = {"compute", "memory", "communication", NULL};
	static const char *const thread_kinds[] = {"stream", "queue", NULL};
	static const char *const roles[] = {"api",  "operator",	     "annotation", "wait",
					    "step", "communication", NULL};
	if (table == &xt_task_table && column == XT_TASK_KIND)
		return kinds;
	if (table == &xt_device_table && column == XT_DEVICE_THREAD_KIND)
		return thread_kinds;
	return table == &xt_span_table && column == XT_SPAN_ROLE ? roles : NULL;
}

struct xt_value xt_as_keyword(const struct xt_table *table, int column, struct xt_value value,
			      struct xt_warnings *warnings)
{
	const char *const *keywords = keywords_of(table, column);
	if (!keywords || value.type != XT_TEXT)
		return value;
	g_autofree char *word = g_strstrip(g_strndup(value.text, value.length));
	if (!*word)
		return (struct xt_value){XT_NONE};
	for (const char *const *known = keywords; *known; known++)
		if (g_ascii_strcasecmp(word, *known) == 0)
			return xt_text_value(*known);
	g_autofree char *list = g_strjoinv(", ", (char **)keywords);
	g_autofree char *shown = g_utf8_make_valid(word, (gssize)MIN(strlen(word), 40));
	xt_warn(warnings, "unknown_keywords", 1,
		"rows have a word that means nothing to xtop: the %s '%s' is none of %s",
		table->columns[column].name, shown, list);
	return value;
}
