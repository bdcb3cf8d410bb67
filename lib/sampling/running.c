#include "sampling/running.h"

#include <stdio.h>
#include <unistd.h>

static GArray *numbers_in(const char *path)
{
	GArray *numbers = g_array_new(FALSE, FALSE, sizeof(pid_t));
	g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
	for (const char *name; directory && (name = g_dir_read_name(directory));) {
		pid_t number = (pid_t)g_ascii_strtoll(name, NULL, 10);
		if (number > 0)
			g_array_append_val(numbers, number);
	}
	return numbers;
}

GArray *xt_all_processes(void)
{
	return numbers_in("/proc");
}

GArray *xt_process_threads(pid_t pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);
	return numbers_in(path);
}

/* Empty if the thread has gone. */
static char *thread_file(pid_t tid, const char *name)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/%s", tid, name);
	char *text;
	return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

static pid_t parent_of(pid_t pid)
{
	static const char key[] = "\nPPid:";
	g_autofree char *status = thread_file(pid, "status");
	const char *line = strstr(status, key);
	return line ? (pid_t)g_ascii_strtoll(line + strlen(key), NULL, 10) : 0;
}

GArray *xt_process_family(pid_t pid)
{
	g_autoptr(GArray) all = xt_all_processes();
	g_autofree pid_t *parents = g_new(pid_t, all->len);
	for (guint at = 0; at < all->len; at++)
		parents[at] = parent_of(g_array_index(all, pid_t, at));
	GArray *family = g_array_new(FALSE, FALSE, sizeof(pid_t));
	g_array_append_val(family, pid);
	for (guint member = 0; member < family->len; member++) {
		for (guint at = 0; at < all->len; at++) {
			pid_t child = g_array_index(all, pid_t, at);
			if (parents[at] == g_array_index(family, pid_t, member) &&
			    child != getpid())
				g_array_append_val(family, child);
		}
	}
	return family;
}

/* 7f01c000-7f01e000 r-xp 00026000 fe:00 1234   /usr/lib/libc.so.6 */
static void add_mapping(struct xt_perf_session *session, struct xt_perf_process *process,
			char *line)
{
	g_auto(GStrv) fields = g_strsplit(line, " ", 6);
	if (g_strv_length(fields) < 6 || !strchr(fields[1], 'x'))
		return;
	char *dash;
	struct xt_perf_mapping mapping = {.begin = g_ascii_strtoull(fields[0], &dash, 16),
					  .offset = g_ascii_strtoull(fields[2], NULL, 16),
					  .path = g_strchug(fields[5])};
	mapping.end = g_ascii_strtoull(dash + 1, NULL, 16);
	xt_perf_map(session, process, mapping, NULL, 0);
}

void xt_describe_process(struct xt_perf_session *session, pid_t pid)
{
	g_autoptr(GArray) tids = xt_process_threads(pid);
	for (guint at = 0; at < tids->len; at++) {
		struct xt_perf_thread *thread =
			xt_perf_thread_of(&session->threads, pid, g_array_index(tids, pid_t, at));
		g_autofree char *name = thread_file(thread->tid, "comm");
		g_strlcpy(thread->name, g_strchomp(name), sizeof thread->name);
	}
	struct xt_perf_process *process = xt_perf_thread_of(&session->threads, pid, pid)->process;
	g_autofree char *maps = thread_file(pid, "maps");
	for (char *rest = maps, *line; (line = strsep(&rest, "\n"));)
		add_mapping(session, process, line);
}
