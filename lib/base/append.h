/* g_string_append_len for inner loops. Before GLib 2.76 that is two calls and a memmove. */
#pragma once
#include <glib.h>
#include <string.h>

static inline void xt_append(GString *to, const void *bytes, size_t size)
{
	if (G_UNLIKELY(to->len + size >= to->allocated_len)) {
		g_string_append_len(to, bytes, (gssize)size);
		return;
	}
	char *end = to->str + to->len;
	to->len += size;
	memcpy(end, bytes, size);
	end[size] = '\0';
}
