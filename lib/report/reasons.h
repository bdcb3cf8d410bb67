/* Why a figure of the summary is unknown, in words that follow "n/a". */
#pragma once
#include "analysis/map/summary.h"

enum xt_figure {
	XT_FIGURE_TOPOLOGY,
	XT_FIGURE_FREQUENCY,
	XT_FIGURE_WALL,
	XT_FIGURE_HOST,	  /* whatever comes from tasks' host spans */
	XT_FIGURE_DEVICE, /* the same for their device spans */
	XT_FIGURE_DISPATCH,
	XT_FIGURE_SKEW,
	XT_FIGURE_OVERHEAD,
	XT_FIGURE_CACHE,
	XT_FIGURE_COMMANDS,
	XT_FIGURE_LINE_SIZE,
	XT_FIGURE_BANDWIDTH,
	XT_FIGURE_TOTAL_THREADS,
};

/* Only makes sense if the figure is unknown. It may be the profile's own text. */
const char *xt_why_unknown(const struct xt_summary *summary, enum xt_figure figure);
