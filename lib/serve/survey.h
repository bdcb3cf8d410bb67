/* How much a timeline would hold, learnt without drawing it. */
#pragma once
#include <glib.h>

/* What xtop-read must send, with --find-start. */
#define XT_SURVEY_COLUMNS                                                                     \
	"task.overhead,span.duration,span.name,span.category,span.role,span.step,counter.ts," \
	"cache.ts,sample.ts,meta"

/* What the stream does not tell is null. */
struct xt_survey {
	int64_t step; /* the one that was cut out, if any; set by the caller */
	int64_t events, length_ns, first_step, last_step;
	/* Of the first profile, whose times the timeline keeps. */
	int64_t start_ns, step_begin_ns, step_end_ns;
};

/* Reads a stream from fd and closes it. A stream that fails is for its writer to report. */
void xt_survey_read(int fd, void *survey);
