#include "predict/source/system_headers.h"

#include "base/text.h"

#include <string.h>

/* A header and its library's folder begin with this many equal letters: glib.h in glib-2.0. */
#define SHARED_NAME_LENGTH 4

bool system_header_is_standard(const char *name)
{
    size_t stem_length = strcspn(name, "./");
    g_autofree char *stem = g_strndup(name, stem_length);
    if (name[stem_length] == '/')
        return text_is_one_of(stem, "sys netinet arpa net linux asm bits");

    return text_is_one_of(
        stem, "alloca assert byteswap complex ctype dirent dlfcn endian errno fcntl features fenv "
              "float fnmatch getopt glob grp iconv inttypes libgen limits locale malloc math "
              "memory netdb poll pthread pwd regex sched search semaphore setjmp signal stdalign "
              "stdarg stdatomic stdbool stddef stdint stdio stdlib string strings syslog "
              "termios time unistd utime wchar wctype");
}

bool system_header_exists(const char *name)
{
    static const char *const folders[] = {"/usr/include", "/usr/include/" MULTIARCH,
                                          CLANG_RESOURCE_DIR "/include"};

    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_build_filename(folders[i], name, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return true;
    }
    return false;
}

static bool is_library_folder_of(const char *folder, const char *name)
{
    /* Folders without a version, such as linux/, hold unrelated files of common names. */
    bool is_versioned = g_ascii_isdigit(folder[strlen(folder) - 1]);
    if (!is_versioned)
        return false;
    if (!strchr(name, '/') && strncmp(folder, name, SHARED_NAME_LENGTH) != 0)
        return false;

    g_autofree char *path = g_build_filename("/usr/include", folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

char *system_header_find_folder(const char *name)
{
    g_autofree char *plain_path = g_build_filename("/usr/include", name, NULL);
    if (g_file_test(plain_path, G_FILE_TEST_EXISTS))
        return g_strdup("");

    g_autoptr(GDir) dir = g_dir_open("/usr/include", 0, NULL);
    if (!dir)
        return g_strdup("");

    /* Of several versions, the one that sorts last wins. */
    char *best = g_strdup("");
    const char *folder;
    while ((folder = g_dir_read_name(dir))) {
        if (strcmp(folder, best) > 0 && is_library_folder_of(folder, name)) {
            g_free(best);
            best = g_strdup(folder);
        }
    }
    return best;
}
