#include "program/focus.h"

#include "base/text.h"
#include "program/git.h"

#include <string.h>

static void spot_free(Spot *spot)
{
    g_free(spot->file);
    g_free(spot->function);
    g_clear_pointer(&spot->includers, g_ptr_array_unref);
    g_free(spot);
}

Focus *focus_new(const char *root)
{
    Focus *focus = g_new(Focus, 1);
    *focus = (Focus){.spots = g_ptr_array_new_with_free_func((GDestroyNotify)spot_free),
                     .root = root ? g_canonicalize_filename(root, NULL) : g_strdup(""),
                     .files = strings_new()};

    const char *args[] = {"ls-files", "-z", NULL};
    g_autoptr(GString) list = root ? git_run(root, args, NULL) : NULL;
    for (size_t at = 0; list && at < list->len; at += strlen(list->str + at) + 1)
        strings_add(focus->files, list->str + at);
    return focus;
}

void focus_free(Focus *focus)
{
    if (!focus)
        return;

    g_ptr_array_unref(focus->spots);
    g_ptr_array_unref(focus->files);
    g_free(focus->root);
    g_free(focus);
}

void focus_add(Focus *focus, Spot spot)
{
    spot.file = g_strdup(spot.file);
    spot.function = g_strdup(spot.function);
    if (spot.includers)
        g_ptr_array_ref(spot.includers);
    g_ptr_array_add(focus->spots, g_memdup2(&spot, sizeof spot));
}

char *focus_digest(const Focus *focus)
{
    g_autoptr(GString) text = g_string_new(focus->root);

    for (guint i = 0; i < focus->spots->len; i++) {
        const Spot *spot = focus_spot(focus, i);
        g_string_append_printf(text, "\n%d %s %s %u %u %d %g %u %u", spot->kind, spot->file,
                               spot->function, spot->first_line, spot->last_line, spot->is_deletion,
                               spot->score, spot->function_first, spot->function_last);
    }
    return text_digest(text->str, text->len);
}
