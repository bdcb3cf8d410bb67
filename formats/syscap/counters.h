/* A capture's counters and marks, as `counter` and `span` rows. */
#pragma once
#include "stream/source.h"
#include "syscap/record.h"

/* What the counters are called, by id. Free with g_hash_table_unref. */
GHashTable *xt_syscap_counters_new(void);

void xt_syscap_name_counters(GHashTable *counters, struct xt_syscap_record *record);
void xt_syscap_put_counters(GHashTable *counters, struct xt_syscap_record *record,
			    struct xt_source *source);
void xt_syscap_put_mark(struct xt_syscap_record *record, struct xt_source *source);
