/* Naming and making the files of a recording. Private to this folder. */
#pragma once
#include "base/error.h"
#include "stream/batch.h"

/* Starts with the first three set. */
struct xt_naming {
	const char *directory;
	bool is_session;
	int64_t started_us; /* since the epoch */
	char *job, *rank, *attach_pid, *session;
	char *stem; /* what every path begins with, once there is a first file */
};

/* Notes the rows of `meta` that names are made from. */
void xt_naming_learn(struct xt_naming *naming, const struct xt_batch *meta);
/* Makes an empty file for a device, or for the host if that is null, and the directories above
 * it. Returns its path, to be freed with g_free; NULL on failure. */
char *xt_naming_create(struct xt_naming *naming, int64_t device, struct xt_error *err);
void xt_naming_clear(struct xt_naming *naming);
