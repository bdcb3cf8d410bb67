/* resources OUTPUT COMMAND: runs a shell command, and prints its CPU seconds, wall seconds,
 * peak megabytes and user seconds. The peak is the sum of every process's own peak, which
 * is more than they ever hold at once. */
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void note_peaks(GHashTable *peaks, int pid)
{
	g_autofree char *status_path = g_strdup_printf("/proc/%d/status", pid), *status = NULL;
	g_autofree char *children_path = g_strdup_printf("/proc/%d/task/%d/children", pid, pid),
			*children = NULL;
	const char *line = g_file_get_contents(status_path, &status, NULL, NULL)
				   ? strstr(status, "VmHWM:")
				   : NULL;
	if (line)
		g_hash_table_insert(peaks, GINT_TO_POINTER(pid),
				    GINT_TO_POINTER(strtol(line + strlen("VmHWM:"), NULL, 10)));
	if (!g_file_get_contents(children_path, &children, NULL, NULL))
		return;
	char *rest = children;
	for (long child; (child = strtol(rest, &rest, 10)) > 0;)
		note_peaks(peaks, (int)child);
}

static double seconds(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	int64_t start = g_get_monotonic_time();
	pid_t pid = fork();
	if (pid == 0) {
		dup2(open(argv[1], O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), STDOUT_FILENO);
		execlp("bash", "bash", "-o", "pipefail", "-c", argv[2], NULL);
		_exit(127);
	}
	g_autoptr(GHashTable) peaks = g_hash_table_new(NULL, NULL);
	struct rusage usage;
	int status = 1;
	while (wait4(pid, &status, WNOHANG, &usage) == 0) {
		note_peaks(peaks, pid);
		g_usleep((gulong)CLAMP((g_get_monotonic_time() - start) / 50, 500, 10000));
	}
	double wall = (double)(g_get_monotonic_time() - start) / 1e6, kibibytes = 0;
	g_autoptr(GList) values = g_hash_table_get_values(peaks);
	for (GList *value = values; value; value = value->next)
		kibibytes += GPOINTER_TO_INT(value->data);
	if (status != 0) {
		fprintf(stderr, "resources: '%s' failed\n", argv[2]);
		return 1;
	}
	printf("%.4f %.4f %.1f %.4f\n", seconds(usage.ru_utime) + seconds(usage.ru_stime), wall,
	       MAX(kibibytes, (double)usage.ru_maxrss) * 1024 / 1e6, seconds(usage.ru_utime));
	return 0;
}
