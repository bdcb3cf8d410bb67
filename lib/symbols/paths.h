/* Where to look for the binaries of a recording made elsewhere. Each may be NULL. */
#pragma once

struct xt_symbol_paths {
	const char *sysroot, *kallsyms;
	const char *app_path;		     /* searched recursively */
	const char *lib_paths, *debug_paths; /* separated by colons */
};
