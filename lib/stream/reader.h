/* Reading a stream, and holding it to the protocol: each profile has a `header` and an `end`,
 * and anything else, an `abort` included, is a failure. Nothing here prints, exits or seeks. */
#pragma once
#include "base/input.h"
#include "stream/batch.h"

struct xt_reader;

/* Borrows input, and reports to its error. */
struct xt_reader *xt_reader_open(struct xt_input *input);
/* Called before each read that may block: the moment for a live pipeline to flush. */
void xt_reader_on_wait(struct xt_reader *reader, void (*callback)(void *), void *context);
/* Every batch, headers and ends too; it lasts until the next call. NULL when the input has
 * ended after an `end`, and on failure. */
struct xt_batch *xt_reader_next(struct xt_reader *reader);
void xt_reader_close(struct xt_reader *reader); /* Accepts NULL. */

/* Fails for a header from a later format. */
bool xt_check_version(int64_t version, const struct xt_input *input);
