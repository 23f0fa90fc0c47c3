#include "fuzz/bugs/minimize.h"

#include "base/strings.h"

#define MAX_CANDIDATES 128
#define MAX_CANDIDATE_BYTES ((size_t)16 << 20)
/* A field or a record can have any size, so the shortest are all tried. */
#define EVERY_LENGTH_BELOW 8

typedef struct {
    GString *input;
    FindCrashing find;
    void *data;
} Search;

static GPtrArray *candidates_new(void)
{
    return contents_new();
}

static bool has_room(const Search *search, const GPtrArray *candidates)
{
    return !candidates->len || (candidates->len < MAX_CANDIDATES &&
                                candidates->len * search->input->len < MAX_CANDIDATE_BYTES);
}

/* The first that gives the bug becomes the input. */
static gssize try_candidates(const Search *search, const GPtrArray *candidates)
{
    if (!candidates->len)
        return MINIMIZE_NONE;

    gssize found = search->find((const GString **)candidates->pdata, candidates->len, search->data);
    if (found >= 0) {
        const GString *candidate = candidates->pdata[found];
        g_string_truncate(search->input, 0);
        g_string_append_len(search->input, candidate->str, (gssize)candidate->len);
    }
    return found;
}

/* Most of an input often lies behind the crash, so its starts are tried first, shortest first. */
static bool cut_tail(const Search *search)
{
    g_autoptr(GPtrArray) candidates = candidates_new();
    size_t bytes = 0;

    for (size_t length = 1; length < search->input->len && bytes < MAX_CANDIDATE_BYTES;
         length += 1 + length / 8) {
        g_ptr_array_add(candidates, g_string_new_len(search->input->str, (gssize)length));
        bytes += length;
    }
    return try_candidates(search, candidates) != MINIMIZE_STOP;
}

/* Goes from the end to the start, so that a cut moves nothing that is still to be tried. */
static bool cut_pieces(const Search *search, size_t piece, size_t stride)
{
    const GString *input = search->input;
    size_t end = input->len;

    while (end >= piece && input->len > piece) {
        g_autoptr(GPtrArray) candidates = candidates_new();
        for (size_t at = end; at >= piece && has_room(search, candidates); at -= stride) {
            GString *candidate = g_string_new_len(input->str, (gssize)input->len);
            g_ptr_array_add(candidates,
                            g_string_erase(candidate, (gssize)(at - piece), (gssize)piece));
        }

        gssize found = try_candidates(search, candidates);
        if (found == MINIMIZE_STOP)
            return false;
        end -= found >= 0 ? (size_t)found * stride + piece : candidates->len * stride;
    }
    return true;
}

bool minimize_input(GString *input, FindCrashing find, void *data)
{
    Search search = {.input = input, .find = find, .data = data};
    size_t length_before;

    do {
        length_before = input->len;
        if (!cut_tail(&search))
            return false;

        size_t piece = input->len / 2;
        while (piece > 0) {
            bool is_short = piece <= EVERY_LENGTH_BELOW;
            if (!cut_pieces(&search, piece, is_short ? 1 : piece))
                return false;
            piece = is_short ? piece - 1 : MAX(piece / 2, EVERY_LENGTH_BELOW);
        }
    } while (input->len < length_before);
    return true;
}
