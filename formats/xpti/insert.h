/* Appending rows to one table of a file, and to its index. Private to this folder. */
#pragma once
#include "xpti/blocks.h"
#include "xpti/texts.h"

struct xt_inserter;

/* Makes the table. `number` differs for each table of the file. */
struct xt_inserter *xt_inserter_open(struct xt_shared_texts *texts, const char *name, guint number);
/* Returns how many columns there was no room for. */
int64_t xt_insert(struct xt_inserter *inserter, struct xt_chosen_rows rows);
/* Brings the index up to date and finalizes the statements. More rows may follow. */
void xt_inserter_flush(struct xt_inserter *inserter);
void xt_inserter_close(struct xt_inserter *inserter); /* after a flush */
