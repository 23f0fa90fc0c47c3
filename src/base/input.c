#include "base/input.h"

#include "base/text.h"

#include <archive.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define CHUNK_BYTES 65536
#define UTF8_BOM "\xEF\xBB\xBF"

struct Input {
    char *path;
    int fd;
    struct archive *archive;
    GString *buffer;
    size_t consumed; /* bytes of `buffer` that were handed out */
    bool at_end;
    GMappedFile *mapping;
};

static bool archive_failed(const Input *input, GError **error)
{
    const char *cause = archive_error_string(input->archive);
    if (!cause)
        cause = "the compressed data is damaged or cut off";

    GQuark domain = archive_errno(input->archive) == EIO ? GREENFUZZ_ERROR : INPUT_DAMAGED;
    error_set(error, domain, "%s: cannot be read: %s", input->path, cause);
    return false;
}

static bool read_chunk(Input *input, GError **error)
{
    g_string_erase(input->buffer, 0, (gssize)input->consumed);
    input->consumed = 0;

    size_t kept = input->buffer->len;
    g_string_set_size(input->buffer, kept + CHUNK_BYTES);
    la_ssize_t got = archive_read_data(input->archive, input->buffer->str + kept, CHUNK_BYTES);
    g_string_set_size(input->buffer, kept + MAX(got, 0));

    input->at_end = got <= 0;
    if (got < 0)
        return archive_failed(input, error);
    return true;
}

/* Reads the first chunk too. libarchive's raw format presents any file as an archive of one. */
static bool open_archive(Input *input, GError **error)
{
    input->archive = archive_read_new();
    archive_read_support_filter_gzip(input->archive);
    archive_read_support_filter_xz(input->archive);
    archive_read_support_format_raw(input->archive);
    archive_read_support_format_empty(input->archive);

    struct archive_entry *entry;
    int result = archive_read_open_fd(input->archive, input->fd, CHUNK_BYTES);
    if (result == ARCHIVE_OK)
        result = archive_read_next_header(input->archive, &entry);

    if (result == ARCHIVE_EOF) {
        input->at_end = true;
        return true;
    }
    if (result != ARCHIVE_OK)
        return archive_failed(input, error);
    return read_chunk(input, error);
}

Input *input_open(const char *path, GError **error)
{
    g_autoptr(Input) input = g_new0(Input, 1);
    input->path = g_strdup(path);
    input->buffer = g_string_new(NULL);
    if (g_str_equal(path, "-"))
        input->fd = dup(STDIN_FILENO);
    else
        input->fd = open(path, O_RDONLY | O_CLOEXEC);

    struct stat status;
    if (input->fd < 0 || fstat(input->fd, &status) != 0)
        return fail_null(error, "%s: %s", path, g_strerror(errno));
    if (S_ISDIR(status.st_mode))
        return fail_null(error, "%s: is a folder; expected a file", path);

    if (!open_archive(input, error))
        return NULL;
    if (g_str_has_prefix(input->buffer->str, UTF8_BOM))
        input->consumed = strlen(UTF8_BOM);
    return g_steal_pointer(&input);
}

Input *input_of_text(const char *name, const char *text, size_t length)
{
    Input *input = g_new(Input, 1);
    *input = (Input){.path = g_strdup(name),
                     .fd = -1,
                     .buffer = g_string_new_len(text, (gssize)length),
                     .at_end = true};
    return input;
}

void input_free(Input *input)
{
    if (!input)
        return;

    g_clear_pointer(&input->mapping, g_mapped_file_unref);
    archive_read_free(input->archive);
    if (input->fd >= 0)
        close(input->fd);
    g_string_free(input->buffer, true);
    g_free(input->path);
    g_free(input);
}

const char *input_path(const Input *input)
{
    return input->path;
}

const char *input_head(const Input *input, size_t *length)
{
    *length = input->buffer->len - input->consumed;
    return input->buffer->str + input->consumed;
}

const char *input_line(Input *input, size_t *length, GError **error)
{
    size_t searched = 0;

    while (true) {
        const char *start = input_head(input, length);
        const char *newline = memchr(start + searched, '\n', *length - searched);
        if (newline)
            *length = newline + 1 - start;
        if (newline || input->at_end) {
            input->consumed += *length;
            return *length ? start : NULL;
        }

        if (*length > INPUT_MAX_LINE_BYTES)
            return fail_null(error, "%s: a line is longer than the limit of %zu MB", input->path,
                             INPUT_MAX_LINE_BYTES >> 20);

        searched = *length;
        if (!read_chunk(input, error))
            return NULL;
    }
}

const char *input_rest(Input *input, size_t *length, GError **error)
{
    struct stat status;
    size_t file_bytes = fstat(input->fd, &status) == 0 ? (size_t)status.st_size : 0;

    while (!input->at_end) {
        if (MAX(file_bytes, input->buffer->len) > INPUT_MAX_WHOLE_BYTES)
            return fail_null(error, "%s: larger than the limit of %zu MB; split it", input->path,
                             INPUT_MAX_WHOLE_BYTES >> 20);
        if (!read_chunk(input, error))
            return NULL;
    }
    return input_head(input, length);
}

const char *input_map(Input *input, size_t *length)
{
    if (g_str_equal(input->path, "-") ||
        archive_filter_code(input->archive, 0) != ARCHIVE_FILTER_NONE)
        return NULL;

    input->mapping = g_mapped_file_new_from_fd(input->fd, false, NULL);
    if (!input->mapping || g_mapped_file_get_length(input->mapping) == 0)
        return NULL;

    *length = g_mapped_file_get_length(input->mapping) - input->consumed;
    return g_mapped_file_get_contents(input->mapping) + input->consumed;
}

bool input_check_text(const Input *input, GError **error)
{
    size_t length;
    const char *head = input_head(input, &length);
    if (memchr(head, '\0', length))
        return fail(error,
                    "%s: not UTF-8 text (UTF-16, or a workbook?); save it as UTF-8 text or CSV",
                    input->path);
    return true;
}

GPtrArray *input_lines(Input *input, GError **error)
{
    size_t length;
    const char *text = input_rest(input, &length, error);
    if (!text)
        return NULL;

    GPtrArray *lines = strings_new();
    const char *end = text + length;
    while (text < end) {
        size_t width = strcspn(text, "\r\n");
        g_ptr_array_add(lines, g_strndup(text, width));

        bool ends_in_crlf = text[width] == '\r' && text[width + 1] == '\n';
        text += width + (ends_in_crlf ? 2 : 1);
    }
    return lines;
}
