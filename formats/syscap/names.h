/* The names that a capture carries with it. They come last, so a first pass gathers them. */
#pragma once
#include <glib.h>

#include "syscap/record.h"

struct xt_syscap_names {
	GArray *symbols; /* empty unless the capture has its table, `__symbols__` */
	char *kallsyms;	 /* the path of its copy of /proc/kallsyms, or NULL */
	int64_t damaged;

	/* The rest is private. */
	GHashTable *jit_names;
	GStringChunk *texts;
	int table_fd, kallsyms_fd, plain_kallsyms_fd;
	struct xt_error *err;
};

void xt_syscap_names_init(struct xt_syscap_names *names, struct xt_error *err);
void xt_syscap_names_clear(struct xt_syscap_names *names);

/* Ignores the records that hold no names. */
void xt_syscap_names_add(struct xt_syscap_names *names, struct xt_syscap_record *record);
void xt_syscap_names_seal(struct xt_syscap_names *names); /* between adding and asking */

/* Each may return NULL. A runtime gives its functions made-up addresses. */
const char *xt_syscap_symbol(const struct xt_syscap_names *names, int32_t pid, uint64_t address);
const char *xt_syscap_jit_name(const struct xt_syscap_names *names, uint64_t address);
