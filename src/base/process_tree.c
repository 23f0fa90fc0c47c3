#include "base/process_tree.h"

#include "base/files.h"
#include "base/text.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Positions in /proc/PID/stat, counted from the field after the name. */
enum {
    STAT_STATE = 0,
    STAT_SESSION = 3,
    STAT_USER = 11,
    STAT_SYSTEM,
    STAT_CHILDREN_USER,
    STAT_CHILDREN_SYSTEM,
    N_STAT_FIELDS
};

typedef struct {
    char state; /* 0 when there is no such process */
    GPid session;
    double own_s;
    double reaped_s; /* the CPU time of the children that it has waited for */
} ProcessStat;

static GString *read_proc_file(GPid pid, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    return file_read(path, NULL);
}

static ProcessStat read_stat(GPid pid)
{
    g_autoptr(GString) text = read_proc_file(pid, "stat");
    const char *name_end = text ? strrchr(text->str, ')') : NULL;
    if (!name_end)
        return (ProcessStat){0};

    g_auto(GStrv) fields = g_strsplit(name_end + strlen(") "), " ", N_STAT_FIELDS + 1);
    if (g_strv_length(fields) < N_STAT_FIELDS)
        return (ProcessStat){0};

    double numbers[N_STAT_FIELDS];
    for (size_t i = 0; i < N_STAT_FIELDS; i++)
        numbers[i] = g_ascii_strtod(fields[i], NULL);

    double ticks_per_s = (double)sysconf(_SC_CLK_TCK);
    return (ProcessStat){
        .state = *fields[STAT_STATE],
        .session = (GPid)numbers[STAT_SESSION],
        .own_s = (numbers[STAT_USER] + numbers[STAT_SYSTEM]) / ticks_per_s,
        .reaped_s = (numbers[STAT_CHILDREN_USER] + numbers[STAT_CHILDREN_SYSTEM]) / ticks_per_s,
    };
}

static void add_listed_pids(GArray *pids, char *list)
{
    while (true) {
        GPid pid = (GPid)g_ascii_strtoll(list, &list, 10);
        if (pid <= 0)
            return;
        g_array_append_val(pids, pid);
    }
}

/* Each thread has its own list of children. */
static void add_children(GArray *pids, GPid parent)
{
    g_autofree char *tasks = g_strdup_printf("/proc/%d/task", parent);
    g_autoptr(GDir) threads = g_dir_open(tasks, 0, NULL);
    if (!threads)
        return;

    const char *thread;
    while ((thread = g_dir_read_name(threads))) {
        g_autofree char *name = g_strdup_printf("task/%s/children", thread);
        g_autoptr(GString) list = read_proc_file(parent, name);
        if (list)
            add_listed_pids(pids, list->str);
    }
}

GArray *process_descendants(GPid ancestor)
{
    GArray *pids = g_array_new(false, false, sizeof(GPid));

    add_children(pids, ancestor);
    for (guint i = 0; i < pids->len; i++)
        add_children(pids, g_array_index(pids, GPid, i));
    return pids;
}

static bool is_marked(GPid pid, const char *setting, GPid session)
{
    if (pid == getpid() || !process_is_alive(pid))
        return false;
    if (session && read_stat(pid).session == session)
        return true;

    g_auto(GStrv) environment = process_strings(pid, "environ");
    return *setting && environment && g_strv_contains((const char **)environment, setting);
}

static void add_marked(GArray *pids, const char *setting, GPid session)
{
    g_autoptr(GDir) all = g_dir_open("/proc", 0, NULL);
    if (!all)
        return;

    const char *name;
    while ((name = g_dir_read_name(all))) {
        GPid pid = (GPid)g_ascii_strtoll(name, NULL, 10);
        if (pid > 0 && is_marked(pid, setting, session))
            g_array_append_val(pids, pid);
    }
}

GArray *processes_marked(const char *setting, GPid session)
{
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(GPid));
    add_marked(candidates, setting, session);

    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GArray *pids = g_array_new(false, false, sizeof(GPid));
    for (guint i = 0; i < candidates->len; i++) {
        GPid pid = g_array_index(candidates, GPid, i);
        if (!process_is_alive(pid) || g_hash_table_contains(seen, GINT_TO_POINTER(pid)))
            continue;

        g_hash_table_add(seen, GINT_TO_POINTER(pid));
        g_array_append_val(pids, pid);
        add_children(candidates, pid);
    }
    return pids;
}

void processes_signal(const GArray *pids, int signal_number)
{
    for (guint i = 0; i < pids->len; i++)
        kill(g_array_index(pids, GPid, i), signal_number);
}

bool process_is_alive(GPid pid)
{
    char state = read_stat(pid).state;
    return state && state != 'Z';
}

bool process_is_stopped(GPid pid)
{
    return g_ascii_toupper(read_stat(pid).state) == 'T';
}

/* Parents are read first, so a child that is reaped meanwhile is missed once, not counted twice. */
double process_tree_cpu_s(GPid pid, bool and_own)
{
    g_autoptr(GArray) below = process_descendants(pid);
    ProcessStat top = read_stat(pid);
    double cpu_s = top.reaped_s + (and_own ? top.own_s : 0);

    for (guint i = 0; i < below->len; i++) {
        ProcessStat stat = read_stat(g_array_index(below, GPid, i));

        /* State X means that it is being reaped, and its time is its parent's already. */
        if (stat.state != 'X')
            cpu_s += stat.own_s + stat.reaped_s;
    }
    return cpu_s;
}

GStrv process_strings(GPid pid, const char *name)
{
    g_autoptr(GString) text = read_proc_file(pid, name);
    if (!text)
        return NULL;

    g_autoptr(GStrvBuilder) strings = g_strv_builder_new();
    for (const char *at = text->str; at < text->str + text->len; at += strlen(at) + 1)
        g_strv_builder_add(strings, at);
    return g_strv_builder_end(strings);
}

char *process_link(GPid pid, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    return g_file_read_link(path, NULL);
}

bool process_has_open(GPid pid, const char *path)
{
    g_autofree char *real = path_resolve(path, NULL);
    g_autofree char *folder = g_strdup_printf("/proc/%d/fd", pid);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    if (!files)
        return false;

    const char *number;
    while ((number = g_dir_read_name(files))) {
        g_autofree char *name = g_strconcat("fd/", number, NULL);
        g_autofree char *open_path = process_link(pid, name);
        if (g_strcmp0(open_path, real) == 0)
            return true;
    }
    return false;
}

int process_file_flags(GPid pid, int file)
{
    g_autofree char *name = g_strdup_printf("fdinfo/%d", file);
    g_autoptr(GString) text = read_proc_file(pid, name);
    const char *flags = text ? strstr(text->str, "flags:") : NULL;
    if (!flags)
        return 0;
    return (int)g_ascii_strtoull(flags + strlen("flags:"), NULL, 8);
}

static void mapped_code_clear(void *code)
{
    g_free(((MappedCode *)code)->path);
}

GArray *process_mapped_code(GPid pid)
{
    g_autoptr(GString) text = read_proc_file(pid, "maps");
    g_auto(GStrv) lines = g_strsplit(text ? text->str : "", "\n", -1);
    GArray *mapped = g_array_new(false, false, sizeof(MappedCode));
    g_array_set_clear_func(mapped, mapped_code_clear);

    for (char **line = lines; *line; line++) {
        const char *path = strchr(*line, '/');
        if (!path)
            continue;

        MappedCode code;
        int fields = sscanf(*line, "%" SCNx64 "-%" SCNx64 " r-xp %" SCNx64 " %*s %" SCNu64,
                            &code.start, &code.end, &code.offset, &code.inode);
        if (fields != 4)
            continue;

        code.path = g_strdup(path);
        g_array_append_val(mapped, code);
    }
    return mapped;
}

int memory_open(GPid pid, bool is_for_writing)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/mem", pid);
    return open(path, (is_for_writing ? O_RDWR : O_RDONLY) | O_CLOEXEC);
}

bool memory_read(int memory, guint64 address, void *bytes, size_t size)
{
    return pread(memory, bytes, size, (off_t)address) == (ssize_t)size;
}

bool memory_write(int memory, guint64 address, const void *bytes, size_t size)
{
    return pwrite(memory, bytes, size, (off_t)address) == (ssize_t)size;
}
