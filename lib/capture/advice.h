/* When a run has recorded nothing, or not the work that matters: why, and what to try. */
#pragma once
#include "capture/recorder.h"

/* What the program or its descendants tried to load. */
struct xt_sightings {
	bool cuda, hip, untraced_openmp;
};

void xt_advise(const struct xt_capture *capture, const struct xt_recorded *recorded,
	       const struct xt_sightings *seen, const char *command);
