/* Writing one .xpti file. */
#pragma once
#include "stream/warnings.h"

enum xt_xpti_mode {
	XT_XPTI_WHOLE, /* without a journal: the caller discards the file on failure */
	XT_XPTI_LIVE,  /* What is committed can be read at once, and survives a kill. */
};

struct xt_xpti_writer;

/* The file at path exists, and is empty. Messages call it `name`. What cannot be kept
 * becomes a warning of the profile, and is added to `warnings` too. */
struct xt_xpti_writer *xt_xpti_create(const char *path, const char *name, enum xt_xpti_mode mode,
				      struct xt_warnings *warnings, struct xt_error *err);
/* Stores the rows whose flag is set, or all if `chosen` is NULL. */
void xt_xpti_put(struct xt_xpti_writer *writer, const struct xt_batch *batch, const bool *chosen);
void xt_xpti_commit(struct xt_xpti_writer *writer);
/* Commits, and gives a live file another path. False if it stays, as when a reader holds it. */
bool xt_xpti_move(struct xt_xpti_writer *writer, const char *path);
/* Commits, and leaves one file. Readers warn of one that is not complete. Accepts NULL. */
void xt_xpti_close(struct xt_xpti_writer *writer, bool complete);
