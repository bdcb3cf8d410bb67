/* A file that appears whole or not at all: it is written aside, and takes its name at the
 * end. Devices, pipes and standard output are written directly. */
#pragma once
#include <stdio.h>

#include "base/error.h"

struct xt_output {
	FILE *file;	 /* Write here; failures are noticed by xt_output_flush and _close. */
	char *path;	 /* NULL for standard output */
	char *temporary; /* the name it has meanwhile, if any */
	char *target;	 /* path, with links followed; NULL if written directly */
	struct xt_error *err;
};

enum xt_output_kind {
	XT_OUTPUT_TEXT,
	XT_OUTPUT_BINARY, /* refuses a terminal */
	XT_OUTPUT_NAMED,  /* for a library that opens `temporary` itself; a regular file only */
};

/* A path of NULL or "-" is standard output. Returns NULL on failure. */
struct xt_output *xt_output_open(const char *path, enum xt_output_kind kind, struct xt_error *err);
bool xt_output_flush(struct xt_output *output);
/* For a write that went past `file`, and set errno. Returns false. */
bool xt_output_fail(struct xt_output *output);
/* Puts the file in place unless err has failed, else discards it. Accepts NULL. */
void xt_output_close(struct xt_output *output);
