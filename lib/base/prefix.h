/* Telling a name by how it starts. */
#pragma once
#include <glib.h>
#include <stdbool.h>

/* In any letter case. The list ends with NULL; the text need not end with a zero. */
static inline bool xt_starts_with_any(const char *text, size_t length, const char *const *prefixes)
{
	for (; *prefixes; prefixes++)
		if (length >= strlen(*prefixes) && (*text | 0x20) == (**prefixes | 0x20) &&
		    g_ascii_strncasecmp(text, *prefixes, strlen(*prefixes)) == 0)
			return true;
	return false;
}
