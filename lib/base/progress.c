#include "base/progress.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

static _Atomic int64_t next_draw_us = INT64_MAX;
static _Atomic bool drawn; /* The thread that reads ahead draws too. */

void xt_progress_enable(void)
{
	if (isatty(STDERR_FILENO) && g_strcmp0(getenv("TERM"), "dumb") != 0)
		next_draw_us = g_get_monotonic_time() + G_USEC_PER_SEC;
}

void xt_progress(uint64_t done, uint64_t total)
{
	static const char full[] = "##############################";
	enum { WIDTH = sizeof full - 1 };
	if (total == 0 || g_get_monotonic_time() < next_draw_us)
		return;
	next_draw_us = g_get_monotonic_time() + G_USEC_PER_SEC / 5;
	double share = MIN((double)done / (double)total, 1);
	/* The cursor stays at the left, so that any other output covers the bar. */
	fprintf(stderr, "[xtop] [%-*.*s] %3.0f%%\r", WIDTH, (int)(share * WIDTH), full,
		100 * share);
	drawn = true;
}

void xt_progress_clear(void)
{
	if (drawn)
		fputs("\033[K", stderr);
	drawn = false;
}
