/* Storing a live stream in place, as a file for each device that runs a task. */
#pragma once
#include "stream/warnings.h"

struct xt_recorded_file {
	char *path;
	int64_t device; /* null for a recording without tasks */
	int64_t tasks;
};

struct xt_recording;

/* Borrows all. Nothing is made until there is something worth keeping. A session is what
 * `attach` records, and has a directory of its own below this one. */
struct xt_recording *xt_recording_open(const char *directory, bool is_session,
				       struct xt_warnings *warnings, struct xt_error *err);
/* May change the batch. */
void xt_recording_put(struct xt_recording *recording, struct xt_batch *batch);
/* Commits once rows have waited a second. Returns the milliseconds until the next call is due,
 * or -1 if no rows wait. */
int xt_recording_tick(struct xt_recording *recording);
/* Tells of each file that it leaves, and returns how many. */
size_t xt_recording_close(struct xt_recording *recording, bool complete,
			  void (*tell)(const struct xt_recorded_file *file));
