#include "source/guess.h"

#include "base/files.h"
#include "base/text.h"
#include "program/paths.h"
#include "source/flags.h"
#include "source/templates.h"

#include <string.h>

typedef struct {
    char *path;           /* relative to the project */
    const char *template; /* what it is made from: "" when invented, NULL for a real file */
    size_t template_rank;
    Directives *directives;
    GPtrArray *included; /* GuessFile; NULL until followed */
    GPtrArray *flags;    /* what its own includes need */
    bool is_included;
} GuessFile;

struct Guess {
    const char *root, *scratch;
    const GPtrArray *project_files;
    const Selection *selection;
    GHashTable *files;     /* path -> GuessFile */
    GHashTable *by_name;   /* see paths_by_name */
    GHashTable *installed; /* header -> its folder below /usr/include, or "" */
    GPtrArray *made;
    GRegex *other_platform;
};

static void guess_file_free(GuessFile *file)
{
    directives_free(file->directives);
    g_clear_pointer(&file->included, g_ptr_array_unref);
    g_clear_pointer(&file->flags, g_ptr_array_unref);
    g_free(file->path);
    g_free(file);
}

static GuessFile *add_file(Guess *guess, const char *path, const char *template)
{
    GuessFile *file = g_new0(GuessFile, 1);
    file->path = g_strdup(path);
    file->template = template;
    g_hash_table_replace(guess->files, file->path, file);
    return file;
}

Guess *guess_new(const char *root, const GPtrArray *files, const Selection *selection,
                 const char *scratch)
{
    Guess *guess = g_new(Guess, 1);
    *guess = (Guess){
        root,
        scratch,
        files,
        selection,
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)guess_file_free),
        NULL,
        string_map_new(g_free),
        strings_new(),
        g_regex_new("(^|/)(win(32|64|dows|ce|build)?|msvc|visualc|vms|os2|os400|plan9|dos|amiga|"
                    "symbian|android|ios|mac(osx?)?|xcode|sparse|ide)/",
                    G_REGEX_CASELESS, 0, NULL)};
    for (guint i = 0; i < files->len; i++)
        add_file(guess, files->pdata[i], NULL);
    for (guint i = 0; i < files->len; i++) {
        size_t rank;
        g_autofree char *header = template_header(files->pdata[i], &rank);
        const GuessFile *known = header ? g_hash_table_lookup(guess->files, header) : NULL;
        if (header && (!known || (known->template && rank < known->template_rank)))
            add_file(guess, header, files->pdata[i])->template_rank = rank;
    }
    g_autoptr(GPtrArray) sorted = string_map_keys(guess->files);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (guint i = 0; i < sorted->len; i++)
        g_ptr_array_add(paths,
                        ((GuessFile *)g_hash_table_lookup(guess->files, sorted->pdata[i]))->path);
    guess->by_name = paths_by_name(paths);
    return guess;
}

void guess_free(Guess *guess)
{
    if (!guess)
        return;
    g_hash_table_unref(guess->by_name);
    g_hash_table_unref(guess->files);
    g_hash_table_unref(guess->installed);
    g_ptr_array_unref(guess->made);
    g_regex_unref(guess->other_platform);
    g_free(guess);
}

const Directives *guess_directives(Guess *guess, const char *path)
{
    GuessFile *file = g_hash_table_lookup(guess->files, path);
    if (!file->directives)
        file->directives = directives_read(file->template ? guess->scratch : guess->root, path);
    return file->directives;
}

/* Names that the project's code tests and never defines. */
static GPtrArray *open_switches(Guess *guess)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (int pass = 0; pass < 2; pass++)
        for (guint i = 0; i < guess->project_files->len; i++) {
            const char *path = guess->project_files->pdata[i];
            if ((!file_is_source(path) && !file_is_header(path)) ||
                !selection_keeps(guess->selection, path) ||
                g_regex_match(guess->other_platform, path, 0, NULL) ||
                strstr(path_name(path), "config"))
                continue;
            const Directives *directives = guess_directives(guess, path);
            const GPtrArray *list = pass == 0 ? directives->tested : directives->defined;
            for (guint j = 0; j < list->len; j++)
                if (pass == 0)
                    g_hash_table_add(names, list->pdata[j]);
                else if (!g_str_has_prefix(list->pdata[j], "HAVE_"))
                    g_hash_table_remove(names, list->pdata[j]);
        }
    return string_map_keys(names);
}

static bool make_header(Guess *guess, const GuessFile *file, GError **error)
{
    g_autofree char *template = g_build_filename(guess->root, file->template, NULL);
    g_autofree char *text = NULL;
    if (*file->template && !g_file_get_contents(template, &text, NULL, error))
        return false;
    g_autoptr(GPtrArray) switches = text ? NULL : open_switches(guess);
    g_autoptr(GString) header = text ? template_fill(text) : template_invent_config(switches);
    g_autofree char *path = g_build_filename(guess->scratch, file->path, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    strings_add(guess->made, file->path);
    return file_write(path, header, error);
}

/* Higher is likelier: near the includer, and not among tests or another platform's files. */
static int likelihood(const Guess *guess, const char *includer, const char *candidate)
{
    int score = 0;
    const char *apart = candidate;
    for (size_t i = 0; includer[i] && includer[i] == candidate[i]; i++)
        if (includer[i] == '/') {
            score += 16;
            apart = candidate + i + 1;
        }
    for (const char *c = apart; *c; c++)
        score -= *c == '/';
    if (strstr(apart, "include/"))
        score += 4;
    if (selection_guess(guess->selection, candidate).length > (size_t)(apart - candidate))
        score -= 500;
    return g_regex_match(guess->other_platform, apart, 0, NULL) ? score - 1000 : score;
}

static GuessFile *find_header(Guess *guess, const GuessFile *includer, const char *name,
                              bool quoted)
{
    const GPtrArray *same_name = g_hash_table_lookup(guess->by_name, path_name(name));
    g_autofree char *tail = g_strconcat("/", name, NULL);
    const char *best = NULL;
    int best_score = G_MININT;
    for (guint i = 0; same_name && i < same_name->len; i++) {
        const char *path = same_name->pdata[i];
        if (!g_str_equal(path, name) && !g_str_has_suffix(path, tail))
            continue;
        int score = likelihood(guess, includer->path, path);
        if (score > best_score && !g_str_equal(path, includer->path))
            best = path, best_score = score;
    }
    bool is_config =
        g_str_equal(name, "config.h") || (quoted && g_str_has_suffix(name, "config.h"));
    if (is_config && best_score < -250) {
        GuessFile *invented = g_hash_table_lookup(guess->files, name);
        return invented ? invented : add_file(guess, name, "");
    }
    /* <windows.h> of a porting layer, say, would only do harm. */
    return best && (quoted || best_score > -750) ? g_hash_table_lookup(guess->files, best) : NULL;
}

static void add_folder_flag(const Guess *guess, GuessFile *includer, const GuessFile *header,
                            const char *folder, size_t length, bool quoted)
{
    g_ptr_array_add(includer->flags,
                    g_strdup_printf("%s%s/%.*s", quoted ? "-iquote" : "-I",
                                    header->template ? guess->scratch : guess->root, (int)length,
                                    folder));
}

/* Libraries such as libxml2 and GLib keep their headers in a folder that pkg-config would name. */
static char *find_installed_folder(const char *name)
{
    g_autofree char *plain = g_build_filename("/usr/include", name, NULL);
    g_autoptr(GDir) dir =
        g_file_test(plain, G_FILE_TEST_EXISTS) ? NULL : g_dir_open("/usr/include", 0, NULL);
    char *best = g_strdup("");
    for (const char *folder; dir && (folder = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename("/usr/include", folder, name, NULL);
        /* Those folders carry a version; others, such as linux/, hold unrelated files of common
         * names. */
        bool is_versioned = g_ascii_isdigit(folder[strlen(folder) - 1]);
        if (is_versioned && (strchr(name, '/') || strncmp(folder, name, 4) == 0) &&
            strcmp(folder, best) > 0 && g_file_test(path, G_FILE_TEST_EXISTS)) {
            g_free(best);
            best = g_strdup(folder);
        }
    }
    return best;
}

static void add_installed_folder(Guess *guess, GuessFile *includer, const char *name)
{
    char *folder = g_hash_table_lookup(guess->installed, name);
    if (!folder)
        g_hash_table_insert(guess->installed, g_strdup(name), folder = find_installed_folder(name));
    if (!*folder)
        return;
    g_ptr_array_add(includer->flags, g_strconcat("-idirafter/usr/include/", folder, NULL));
    g_ptr_array_add(includer->flags,
                    g_strconcat("-idirafter/usr/lib/" MULTIARCH "/", folder, "/include", NULL));
}

static GuessFile *resolve_include(Guess *guess, GuessFile *includer, const char *include)
{
    bool quoted = *include == '"';
    g_autofree char *folder = g_path_get_dirname(includer->path);
    g_autofree char *joined = g_build_filename(folder, include + 1, NULL);
    g_autofree char *beside = path_normalize(joined);
    g_autofree char *name = path_normalize(include + 1);
    GuessFile *header = quoted ? g_hash_table_lookup(guess->files, beside) : NULL;
    if (header && !(header->template && header_is_standard(name))) {
        if (!header->template != !includer->template)
            add_folder_flag(guess, includer, header, folder, strlen(folder), quoted);
        return header;
    }
    header = *name == '/' || header_is_standard(name) ? NULL
                                                      : find_header(guess, includer, name, quoted);
    if (header)
        add_folder_flag(guess, includer, header, header->path, strlen(header->path) - strlen(name),
                        quoted);
    else if (!header_is_standard(name))
        add_installed_folder(guess, includer, name);
    return header;
}

static bool follow(Guess *guess, GuessFile *file, GError **error)
{
    if (file->included)
        return true;
    file->included = g_ptr_array_new();
    file->flags = strings_new();
    if (file->template && !make_header(guess, file, error))
        return false;
    const GPtrArray *includes = guess_directives(guess, file->path)->includes;
    for (guint i = 0; i < includes->len; i++) {
        GuessFile *header = resolve_include(guess, file, includes->pdata[i]);
        if (!header)
            continue;
        g_ptr_array_add(file->included, header);
        header->is_included |= header != file && selection_keeps(guess->selection, file->path);
        if (g_str_has_suffix(header->path, "config.h"))
            strings_add(file->flags, "-DHAVE_CONFIG_H");
    }
    return true;
}

bool guess_flags(Guess *guess, const char *path, GPtrArray *flags, GError **error)
{
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    g_autoptr(GHashTable) queued = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) added = g_hash_table_new(g_str_hash, g_str_equal);
    g_ptr_array_add(queue, g_hash_table_lookup(guess->files, path));
    for (guint i = 0; i < queue->len; i++) {
        GuessFile *file = queue->pdata[i];
        if (!follow(guess, file, error))
            return false;
        for (guint j = 0; j < file->flags->len; j++)
            if (g_hash_table_add(added, file->flags->pdata[j]))
                strings_add(flags, file->flags->pdata[j]);
        for (guint j = 0; j < file->included->len; j++)
            if (g_hash_table_add(queued, file->included->pdata[j]))
                g_ptr_array_add(queue, file->included->pdata[j]);
    }
    /* A single-header library keeps its code behind such a name. */
    const Directives *directives = guess_directives(guess, path);
    for (guint i = 0; file_is_header(path) && i < directives->tested->len; i++)
        if (g_str_has_suffix(directives->tested->pdata[i], "_IMPLEMENTATION"))
            g_ptr_array_add(flags, g_strconcat("-D", directives->tested->pdata[i], NULL));
    if (file_is_header(path) && directives->looks_like_cpp)
        strings_add(flags, "-xc++");
    strings_add(flags, "-D_GNU_SOURCE=");
    strings_add(flags, "-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION");
    return true;
}

bool guess_is_included(const Guess *guess, const char *path)
{
    return ((const GuessFile *)g_hash_table_lookup(guess->files, path))->is_included;
}

GPtrArray *guess_made_headers(const Guess *guess)
{
    return guess->made;
}
