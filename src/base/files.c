#include "base/files.h"

#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <gio/gio.h>
#include <glob.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

static GBytes *gzip(const GString *content)
{
    g_autoptr(GZlibCompressor) zlib = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, 9);
    g_autoptr(GOutputStream) memory = g_memory_output_stream_new_resizable();
    g_autoptr(GOutputStream) stream = g_converter_output_stream_new(memory, G_CONVERTER(zlib));
    g_output_stream_write_all(stream, content->str, content->len, NULL, NULL, NULL);
    g_output_stream_close(stream, NULL, NULL);
    return g_memory_output_stream_steal_as_bytes(G_MEMORY_OUTPUT_STREAM(memory));
}

bool file_overwrite(const char *path, const char *data, size_t size, GError **error)
{
    FILE *file = g_str_equal(path, "-") ? stdout : fopen(path, "we");
    bool written = file && fwrite(data, 1, size, file) == size && fflush(file) == 0;
    int cause = errno;
    if (file && file != stdout)
        fclose(file);
    return written || fail(error, "%s: cannot be written: %s", path, g_strerror(cause));
}

bool file_write(const char *path, const GString *content, GError **error)
{
    g_autoptr(GBytes) bytes = g_str_has_suffix(path, ".gz")
                                  ? gzip(content)
                                  : g_bytes_new_static(content->str, content->len);
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    struct stat status;
    bool exists = stat(path, &status) == 0;
    /* Renaming over a FIFO or a device would replace it with a file. */
    if (g_str_equal(path, "-") || (exists && !S_ISREG(status.st_mode)))
        return file_overwrite(path, data, size, error);

    g_autofree char *target = path_resolve(path, NULL);
    g_autoptr(GError) cause = NULL;
    return g_file_set_contents_full(target, data, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT,
                                    exists ? (int)(status.st_mode & 0777) : 0666, &cause) ||
           fail(error, "%s: cannot be written: %s", path,
                strrchr(cause->message, ':') ? strrchr(cause->message, ':') + 2 : cause->message);
}

bool file_write_below(const char *folder, const char *relative, const GString *content,
                      GError **error)
{
    g_autofree char *path = g_build_filename(folder, relative, NULL);
    g_autofree char *parent = g_path_get_dirname(path);

    g_mkdir_with_parents(parent, 0777);
    return file_write(path, content, error);
}

bool file_exists_below(const char *folder, const char *relative)
{
    g_autofree char *path = g_build_filename(folder, relative, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

gint64 file_size(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : 0;
}

gint64 file_written_ns(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return -1;

    /* The first can be set to any date, and the second also moves with a chmod. */
    return MIN(status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec,
               status.st_ctim.tv_sec * 1000000000 + status.st_ctim.tv_nsec);
}

bool file_lock(int file, size_t byte)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = (off_t)byte, .l_len = 1};
    return fcntl(file, F_OFD_SETLK, &lock) == 0;
}

void file_unlock(int file, size_t byte)
{
    struct flock lock = {.l_type = F_UNLCK, .l_start = (off_t)byte, .l_len = 1};
    fcntl(file, F_OFD_SETLK, &lock);
}

bool file_is_locked_from(int file, size_t first)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = (off_t)first};
    return fcntl(file, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

bool file_append(const char *path, const char *text, GError **error)
{
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    errno = file < 0 ? errno : ENOSPC;
    bool written = file >= 0 && write(file, text, strlen(text)) == (ssize_t)strlen(text);
    int cause = errno;
    close(file);
    return written || fail(error, "%s: cannot be written: %s", path, g_strerror(cause));
}

bool file_drop_cut_line(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    const char *last = size ? memrchr(g_mapped_file_get_contents(file), '\n', size) : NULL;
    size_t whole = last ? (size_t)(last + 1 - g_mapped_file_get_contents(file)) : 0;
    return (whole == size || truncate(path, (off_t)whole) == 0) && whole > 0;
}

GString *file_read(const char *path, GError **error)
{
    g_autofree char *content = NULL;
    size_t size;
    return g_file_get_contents(path, &content, &size, error)
               ? g_string_new_len(content, (gssize)size)
               : NULL;
}

GPtrArray *folder_glob(const char *folder, const char *pattern)
{
    g_autofree char *prefix = g_strconcat(folder, "/", NULL);
    return prefix_glob(prefix, pattern);
}

GPtrArray *prefix_glob(const char *prefix, const char *pattern)
{
    g_autoptr(GString) full = g_string_new(NULL);
    for (; *prefix; prefix++) {
        if (strchr("*?[]{}\\,", *prefix))
            g_string_append_c(full, '\\');
        g_string_append_c(full, *prefix);
    }
    g_string_append(full, pattern);

    GPtrArray *paths = strings_new();
    glob_t found = {0};
    glob(full->str, GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        strings_add(paths, found.gl_pathv[i]);
    globfree(&found);
    return paths;
}

char *folder_find(const char *folder, const char *pattern)
{
    g_autofree char *any_form = g_strconcat(pattern, "{,.gz,.xz}", NULL);
    g_autoptr(GPtrArray) paths = folder_glob(folder, any_form);
    return paths->len ? g_strdup(paths->pdata[0]) : NULL;
}

static bool list_folder(const char *root, const char *below, GPtrArray *files, GPtrArray *folders,
                        GError **error)
{
    g_autofree char *path = g_build_filename(root, below, NULL);
    DIR *folder = opendir(path);
    if (!folder)
        return fail(error, "%s: %s", path, g_strerror(errno));
    for (struct dirent *entry; (entry = readdir(folder));) {
        struct stat status;
        int at = dirfd(folder);
        if (entry->d_name[0] == '.' || fstatat(at, entry->d_name, &status, AT_SYMLINK_NOFOLLOW))
            continue;
        bool is_folder = S_ISDIR(status.st_mode);
        if (S_ISLNK(status.st_mode) && fstatat(at, entry->d_name, &status, 0) != 0)
            continue;
        if (is_folder || S_ISREG(status.st_mode))
            g_ptr_array_add(is_folder ? folders : files,
                            g_build_filename(below, entry->d_name, NULL));
    }
    closedir(folder);
    return true;
}

GPtrArray *folder_files(const char *folder, GError **error)
{
    g_autoptr(GPtrArray) files = strings_new();
    g_autoptr(GPtrArray) folders = strings_new();
    strings_add(folders, "");
    for (size_t i = 0; i < folders->len; i++)
        if (!list_folder(folder, folders->pdata[i], files, folders, error))
            return NULL;
    strings_sort(files);
    return g_steal_pointer(&files);
}

GPtrArray *path_files(const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        GPtrArray *single = strings_new();
        strings_add(single, path);
        return single;
    }
    GPtrArray *files = folder_files(path, error);
    for (size_t i = 0; files && i < files->len; i++) {
        g_autofree char *relative = files->pdata[i];
        files->pdata[i] = g_build_filename(path, relative, NULL);
    }
    return files;
}

char *path_resolve(const char *path, const char *relative_to)
{
    g_autofree char *joined = relative_to && !g_path_is_absolute(path)
                                  ? g_build_filename(relative_to, path, NULL)
                                  : g_strdup(path);
    char *real = realpath(joined, NULL);
    return real ? real : g_canonicalize_filename(joined, NULL);
}

const char *path_below(const char *path, const char *folder)
{
    size_t length = g_str_equal(folder, "/") ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *bundled_path(const char *relative)
{
    g_autofree char *command = path_resolve("/proc/self/exe", NULL);
    g_autofree char *path = g_build_filename(command, "../../share/greenfuzz", relative, NULL);
    return g_canonicalize_filename(path, NULL);
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED)
{
    remove(path);
    return 0;
}

/* The pipe closes when the parent ends, however it ends. */
G_GNUC_NORETURN static void run_janitor(const char *path, int pipe_end)
{
    char byte;
    setsid();
    prctl(PR_SET_NAME, "greenfuzz-tidy");
    dup2(pipe_end, STDIN_FILENO);
    closefrom(STDOUT_FILENO);
    while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR)
        continue;
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    _exit(0);
}

Scratch *scratch_new(GError **error)
{
    return scratch_new_in(g_get_tmp_dir(), error);
}

Scratch *scratch_new_in(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "greenfuzz-XXXXXX", NULL);
    if (!g_mkdtemp(path))
        return fail_null(error, "%s: cannot hold a scratch folder: %s", folder, g_strerror(errno));
    int ends[2];
    GPid janitor = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (janitor < 0) {
        rmdir(path);
        return fail_null(error, "cannot start a process: %s", g_strerror(errno));
    }
    if (janitor == 0)
        run_janitor(path, ends[0]);
    close(ends[0]);
    Scratch *scratch = g_new(Scratch, 1);
    *scratch = (Scratch){path_resolve(path, NULL), ends[1], janitor};
    return scratch;
}

void scratch_free(Scratch *scratch)
{
    if (!scratch)
        return;
    close(scratch->janitor_pipe);
    waitpid(scratch->janitor, NULL, 0);
    g_free(scratch->path);
    g_free(scratch);
}
