/* The dynamic loader's auditor (rtld-audit(7)), which sees each library that a process asks for.
 *
 * gcc's libgomp cannot be traced, but most of its programs run on LLVM's libomp, which can. Each
 * process gets libomp only if that has all it needs: a choice that a search path, which holds
 * for every child alike, could not make. The auditor also notices CUDA and HIP, for advice. */
#include <libomp_symbols.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "probe/audit/imports.h"
#include "probe/sockets.h"

/* Holds the pid of a process that has started afresh in order to keep libgomp. */
#define RESTARTED_VARIABLE "XPTI_KEEPS_LIBGOMP"

static char **arguments;
static bool swapped, has_started;

__attribute__((constructor)) static void keep_arguments(int count, char **words)
{
	(void)count;
	arguments = words;
}

static void tell(enum xt_message_type type)
{
	static unsigned told;
	if (!(told & 1U << type))
		xt_socket_tell_recorder(&(struct xt_message){.type = type}, -1);
	told |= 1U << type;
}

static void tell_unswapped(const char *reason, const char *symbol)
{
	struct xt_message message = {.type = XT_MESSAGE_UNSWAPPED};
	snprintf(message.text, sizeof message.text, "'%s' stays on gcc's libgomp, since %s%s",
		 basename((const char *)getauxval(AT_EXECFN)), reason, symbol);
	xt_socket_tell_recorder(&message, -1);
}

static bool suits_libomp(const struct link_map *object)
{
	const char *lacking = xt_import_libomp_lacks(object);
	if (lacking)
		tell_unswapped("LLVM's libomp lacks ", lacking);
	return !lacking;
}

static bool may_swap(const struct link_map *object)
{
	const char *restarted = getenv(RESTARTED_VARIABLE);
	if (restarted && strtol(restarted, NULL, 10) == getpid())
		return false;
	if (access(XT_LIBOMP_PATH, R_OK) != 0) {
		tell_unswapped("LLVM's libomp is not installed at ", XT_LIBOMP_PATH);
		return false;
	}
	while (object->l_prev)
		object = object->l_prev;
	while (object && suits_libomp(object))
		object = object->l_next;
	return !object;
}

static bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

unsigned la_version(unsigned version)
{
	return version < LAV_CURRENT ? version : LAV_CURRENT;
}

char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag)
{
	if (flag != LA_SER_ORIG)
		return (char *)name;
	const char *file = basename(name);
	if (starts_with(file, "libcuda.so") || starts_with(file, "libcudart"))
		tell(XT_MESSAGE_SAW_CUDA);
	if (starts_with(file, "libamdhip64"))
		tell(XT_MESSAGE_SAW_HIP);
	if (strcmp(name, "libgomp.so.1") != 0 || !may_swap((struct link_map *)*cookie))
		return (char *)name;
	swapped = true;
	return XT_LIBOMP_PATH;
}

/* A library that is loaded after the choice may prove it wrong. While none of the program's code
 * has run, starting afresh undoes it. */
unsigned la_objopen(struct link_map *map, Lmid_t lmid, uintptr_t *cookie)
{
	(void)lmid, (void)cookie;
	if (swapped && !has_started && !suits_libomp(map)) {
		char pid[16];
		snprintf(pid, sizeof pid, "%d", getpid());
		if (setenv(RESTARTED_VARIABLE, pid, 1) == 0)
			execv((const char *)getauxval(AT_EXECFN), arguments);
	}
	return 0;
}

/* The first time that the list of libraries is whole, their constructors are about to run. */
void la_activity(uintptr_t *cookie, unsigned flag)
{
	(void)cookie;
	has_started |= flag == LA_ACT_CONSISTENT;
	if (has_started && swapped)
		tell(XT_MESSAGE_SWAPPED);
}
