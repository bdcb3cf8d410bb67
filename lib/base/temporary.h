/* Temporary files that need a name, and that go even if a signal ends the process. */
#pragma once

/* Makes a file from a pattern that ends in XXXXXX, which is changed in place and borrowed
 * until xt_temporary_forget. Returns its descriptor, or -1 with errno set. */
int xt_temporary_create(char *pattern, int mode);

/* Call once the file has been renamed or removed. */
void xt_temporary_forget(const char *path);

/* For a process that must end at once. Safe in a signal handler. */
void xt_temporary_remove_all(void);
