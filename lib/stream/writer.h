/* Writing batches as msgpack. The caller supplies the `header` and the `end`. */
#pragma once
#include "base/spill.h"
#include "stream/batch.h"

enum { XT_LARGEST_BATCH = 16 << 20 };

struct xt_writer;

/* Borrows fd and name until close. */
struct xt_writer *xt_writer_open(int fd, const char *name, struct xt_error *err);
/* The same, to a spill that it borrows. */
struct xt_writer *xt_writer_open_spill(struct xt_spill *spill, struct xt_error *err);
/* Takes nothing but an `abort` once err has failed. */
struct xt_sink *xt_writer_sink(struct xt_writer *writer);
/* From now on, one message a row, with scalars only. */
void xt_writer_split_rows(struct xt_writer *writer);
/* From now on a slow reader holds nothing up (base/backlog.h). Flush often, to feed it. */
void xt_writer_run_ahead(struct xt_writer *writer);
void xt_writer_flush(struct xt_writer *writer);
void xt_writer_close(struct xt_writer *writer); /* Flushes; leaves fd open. Accepts NULL. */
