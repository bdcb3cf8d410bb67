/* Whether code that was linked against gcc's libgomp can run on LLVM's libomp. */
#pragma once
#include <link.h>

/* The first symbol that the object takes from libgomp and libomp lacks; NULL if there is none. */
const char *xt_import_libomp_lacks(const struct link_map *object);
