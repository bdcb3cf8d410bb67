/* What the stream takes as the name of a table or column. A reader that finds names in its input
 * must hold them to this, or the next stage would refuse the stream, and blame that. */
#pragma once
#include <glib.h>
#include <stdbool.h>

enum { XT_LONGEST_NAME = 255 };

static inline bool xt_is_name(const char *name)
{
	return name && *name && strlen(name) <= XT_LONGEST_NAME && g_utf8_validate(name, -1, NULL);
}

static inline bool xt_is_column_name(const char *name)
{
	return xt_is_name(name) && strcmp(name, "type") != 0 && strcmp(name, "rows") != 0;
}
