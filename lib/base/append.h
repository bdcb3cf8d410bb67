/* Appending to a GString in an inner loop, where GLib's own calls would be most of the cost. */
#pragma once
#include <glib.h>
#include <string.h>

/* Where up to `size` bytes may be written. Then say how far that went, with xt_filled_to. */
static inline void *xt_room(GString *to, size_t size)
{
	size_t length = to->len;
	if (G_UNLIKELY(length + size >= to->allocated_len))
		g_string_truncate(g_string_set_size(to, length + size), length);
	return to->str + length;
}

static inline void xt_filled_to(GString *to, void *end)
{
	to->len = (size_t)((char *)end - to->str);
	*(char *)end = '\0';
}

/* The bytes must not lie in the string itself. */
static inline void xt_append(GString *to, const void *bytes, size_t size)
{
	xt_filled_to(to, (char *)memcpy(xt_room(to, size), bytes, size) + size);
}
