#include "fuzz/fleet/offers.h"

#include "base/files.h"
#include "base/text.h"
#include "fuzz/fleet/corpus.h"
#include "fuzz/fleet/seed_files.h"
#include "program/git.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Fuzzers read no more of an input unless they are told to. */
#define MAX_PROJECT_FILE_BYTES ((gint64)1 << 20)
#define MAX_PROJECT_ARCHIVE_BYTES ((gint64)64 << 20)

typedef struct {
    Offers *offers;
    const Offer *archive; /* that is being unpacked */
    size_t too_large;
} Gathering;

static void offer_free(Offer *offer)
{
    g_free(offer->path);
    g_free(offer->origin);
    g_free(offer->key);
    g_free(offer->blob);
    g_free(offer);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Offer, offer_free)

GPtrArray *offer_list_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)offer_free);
}

Offer *offer_new(const char *path, const char *origin, const char *key, Source source)
{
    Offer *offer = g_new(Offer, 1);
    *offer = (Offer){.path = g_canonicalize_filename(path, NULL),
                     .origin = g_strdup(origin),
                     .key = g_strdup(key),
                     .source = source};
    return offer;
}

static bool is_blob(const GString *content, const char *id)
{
    g_autofree char *header = g_strdup_printf("blob %zu", content->len);
    g_autoptr(GChecksum) digest =
        g_checksum_new(strlen(id) == SHA1_DIGITS ? G_CHECKSUM_SHA1 : G_CHECKSUM_SHA256);

    g_checksum_update(digest, (guchar *)header, (gssize)strlen(header) + 1);
    g_checksum_update(digest, (guchar *)content->str, (gssize)content->len);
    return g_str_equal(g_checksum_get_string(digest), id);
}

/* A tracked file can be private too: with a password filled in, or decrypted by a filter. */
GString *offer_read(const Offer *offer)
{
    g_autoptr(GString) content = file_read(offer->path, NULL);
    if (!content || (offer->blob && !is_blob(content, offer->blob)))
        return NULL;

    g_autofree char *zeroes = g_malloc0(offer->shift + 1);
    return g_string_prepend_len(g_steal_pointer(&content), zeroes, (gssize)offer->shift);
}

/* Takes over `offer`. */
static void add_offer(Gathering *gathering, Offer *offer)
{
    bool is_of_project = offer->source == SOURCE_PROJECT;
    gint64 most_bytes = is_of_project ? MAX_PROJECT_FILE_BYTES : (gint64)MAX_INPUT_BYTES;
    offer->bytes = file_size(offer->path);

    if (offer->bytes > most_bytes && !is_of_project)
        gathering->too_large++;
    if (offer->bytes > 0 && offer->bytes <= most_bytes)
        g_ptr_array_add(gathering->offers->list, offer);
    else
        offer_free(offer);
}

static bool add_member(const GString *input, const char *member, void *data, GError **error)
{
    Gathering *gathering = data;
    g_autofree char *name = corpus_name_of(input);
    g_autofree char *path = g_build_filename(gathering->offers->scratch->path, name, NULL);
    g_autofree char *origin = g_build_filename(gathering->archive->origin, member, NULL);
    if (!file_overwrite(path, input->str, input->len, error))
        return false;

    add_offer(gathering, offer_new(path, origin, name, gathering->archive->source));
    return true;
}

static bool add_members(Gathering *gathering, const Offer *archive, GError **error)
{
    if (!gathering->offers->scratch)
        gathering->offers->scratch = scratch_new(error);

    gathering->archive = archive;
    return gathering->offers->scratch &&
           seed_files_unpack(archive->path, add_member, gathering, error);
}

static bool has_name_like(const char *path, const char *const *patterns)
{
    g_autofree char *name = g_ascii_strdown(path_name(path), -1);
    return text_matches_any(name, patterns);
}

/* Any other zip file may be an input itself. */
static bool is_archive_of_seeds(const char *path)
{
    static const char *const patterns[] = {"*corpus*.zip", "*seed*.zip", NULL};
    return has_name_like(path, patterns);
}

static Offer *offer_of_file(const char *path, const char *origin, Source source)
{
    g_autofree char *facts = g_strdup_printf("%s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT, origin,
                                             file_size(path), file_written_ns(path));
    g_autofree char *key = text_digest(facts, strlen(facts));
    return offer_new(path, origin, key, source);
}

/* An entry is "MODE ID STAGE\tPATH". Links have other modes, and may lead anywhere. */
static void add_tracked(Gathering *gathering, const char *project, const char *entry)
{
    g_auto(GStrv) fields = g_strsplit_set(entry, " \t", 4);
    if (g_strv_length(fields) < 4 || !g_str_has_prefix(fields[0], "100"))
        return;

    g_autofree char *path = g_build_filename(project, fields[3], NULL);
    g_autoptr(Offer) offer = offer_of_file(path, fields[3], SOURCE_PROJECT);
    offer->blob = g_strdup(fields[1]);
    if (file_written_ns(path) < 0)
        return;

    /* A project may keep a broken archive on purpose. */
    if (is_archive_of_seeds(path) && file_size(path) <= MAX_PROJECT_ARCHIVE_BYTES) {
        g_autoptr(GString) content = offer_read(offer);
        if (content && add_members(gathering, offer, NULL))
            return;
    }
    add_offer(gathering, g_steal_pointer(&offer));
}

static void add_project(Gathering *gathering, const char *project, GPtrArray *warnings)
{
    const char *args[] = {"ls-files", "-z", "--stage", NULL};
    g_autoptr(GError) cause = NULL;
    g_autoptr(GString) entries = git_run(project, args, &cause);
    if (!entries || !entries->len) {
        warning_add(
            warnings,
            "%s: gives no seeds, since git tracks no file there; name some with --seeds%s%s",
            project, cause ? ". " : "", cause ? cause->message : "");
        return;
    }

    for (size_t at = 0; at < entries->len; at += strlen(entries->str + at) + 1)
        add_tracked(gathering, project, entries->str + at);
}

static bool add_seeds(Gathering *gathering, const char *named, GError **error)
{
    static const char *const any_zip[] = {"*.zip", NULL};
    bool is_folder = g_file_test(named, G_FILE_TEST_IS_DIR);
    if (access(named, is_folder ? R_OK | X_OK : R_OK) != 0)
        return fail(error, "--seeds %s: %s", named, g_strerror(errno));
    if (!is_folder && file_written_ns(named) < 0)
        return fail(error, "--seeds %s: is neither a file nor a folder", named);

    g_autoptr(GPtrArray) paths = seed_files_list(named);
    if (!is_folder)
        strings_add(paths, named);

    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (access(path, R_OK) != 0)
            return fail(error, "--seeds %s: %s", path, g_strerror(errno));

        g_autoptr(Offer) offer = offer_of_file(path, path, SOURCE_SEEDS);
        bool is_archive = is_folder ? is_archive_of_seeds(path) : has_name_like(path, any_zip);
        if (is_archive && !add_members(gathering, offer, error))
            return false;
        if (!is_archive ||
            (!is_archive_of_seeds(path) && file_size(path) <= MAX_PROJECT_FILE_BYTES))
            add_offer(gathering, g_steal_pointer(&offer));
    }
    return true;
}

/* Small inputs are fast to fuzz, so they get the first claim to an edge. */
static int by_source_and_size(const void *left, const void *right)
{
    const Offer *one = *(Offer *const *)left;
    const Offer *other = *(Offer *const *)right;

    if (one->source != other->source)
        return one->source == SOURCE_SEEDS ? -1 : 1;
    return (one->bytes > other->bytes) - (one->bytes < other->bytes);
}

Offers *offers_gather(const char *project, GStrv paths, GPtrArray *warnings, GError **error)
{
    g_autoptr(Offers) offers = g_new(Offers, 1);
    *offers = (Offers){.list = offer_list_new()};
    Gathering gathering = {.offers = offers};

    for (char **path = paths; path && *path; path++) {
        guint before = offers->list->len;
        if (!add_seeds(&gathering, *path, error))
            return NULL;
        if (offers->list->len == before)
            warning_add(warnings, "--seeds %s: holds no seed", *path);
    }
    if (gathering.too_large)
        warning_add(warnings, "--seeds: files of over 16 MB are left out: %zu",
                    gathering.too_large);
    if (project)
        add_project(&gathering, project, warnings);

    g_ptr_array_sort(offers->list, by_source_and_size);
    return g_steal_pointer(&offers);
}

void offers_free(Offers *offers)
{
    if (!offers)
        return;

    g_ptr_array_unref(offers->list);
    scratch_free(offers->scratch);
    g_free(offers);
}
