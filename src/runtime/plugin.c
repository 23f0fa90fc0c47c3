/* The AFL++ plug-in; needs only libc. vpfuzz ranks the queue by distance, and this makes AFL++ pass
 * over far entries most of the time. AFL++'s own mutations run as ever. */
#include "runtime/layout.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

/* Refusing every entry would make AFL++ spin. */
#define MAX_REFUSALS 50000
/* One turn of AFL++ on a slow entry can last minutes, so turns are cut short while steering. */
#define NEAR_RANK 16
#define NEAR_TURN_S 4.0
#define FAR_TURN_S 0.5

typedef struct {
    const volatile MapHeader *map;
    volatile RankTable *table; /* NULL until vpfuzz has written it */
    char table_path[4096];     /* known from the first turn on */
    bool is_control;
    unsigned short random[3];

    unsigned limit, refusals;
    uint64_t inputs_at_draw;

    /* Of the entry that was offered last. */
    unsigned long entry;
    unsigned offered_rank;
    bool was_accepted;
    double turn_start_s;
} Steering;

void *afl_custom_init(void *afl, unsigned seed);
uint8_t afl_custom_queue_get(void *data, const char *path);
size_t afl_custom_post_process(void *data, uint8_t *input, size_t size, uint8_t **output);
void afl_custom_deinit(void *data);

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void *map_file(const char *path, size_t bytes)
{
    int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0)
        return NULL;

    void *mapped = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return mapped == MAP_FAILED ? NULL : mapped;
}

void *afl_custom_init(void *afl, unsigned seed)
{
    (void)afl;
    Steering *steering = malloc(sizeof *steering);
    if (steering)
        *steering = (Steering){.map = map_file(getenv(ENV_MAP), sizeof(MapHeader)),
                               .is_control = getenv(ENV_CONTROL) != NULL,
                               .random = {1, seed, seed >> 16}};
    return steering;
}

/* The path is <instance>/queue/id:..., and each instance has a table named after it. */
static void name_table(Steering *s, const char *path, const char *queue)
{
    const char *instance = queue;
    while (instance > path && instance[-1] != '/')
        instance--;

    snprintf(s->table_path, sizeof s->table_path, "%s.%.*s", getenv(ENV_MAP),
             (int)(queue - instance), instance);
}

/* 0 leaves the turn alone. A rank can come or change while the entry has its turn. */
static unsigned entry_rank(Steering *s)
{
    /* Every entry is within the limit, and its turn is as long as that of an entry at the limit. */
    if (s->is_control)
        return s->limit;

    if (!s->table && *s->table_path)
        s->table = map_file(s->table_path, sizeof(RankTable));
    return s->table && s->entry < RANKED_ENTRIES ? s->table->ranks[s->entry] : 0;
}

static void count_turn(Steering *s)
{
    if (!s->table || !s->was_accepted || !s->offered_rank)
        return;

    s->table->turns.steered++;
    if (s->offered_rank > s->limit)
        s->table->turns.far++;
}

/* Half of the limits admit only the nearest 6%, and any rank has a chance. */
static void draw_limit(Steering *s)
{
    double draw = erand48(s->random);
    s->limit = 1 + (unsigned)(draw * draw * draw * draw * UINT8_MAX);
    s->inputs_at_draw = s->map->inputs;
    s->refusals = 0;
}

uint8_t afl_custom_queue_get(void *data, const char *path)
{
    Steering *s = data;
    const char *queue = strstr(path, "/queue/id");
    if (!queue || !s->map)
        return 1;
    if (!*s->table_path)
        name_table(s, path, queue);

    /* AFL++ skips entries too, most of all those it has fuzzed before. So a limit holds until an
     * entry has really run. */
    if (!s->limit || s->map->inputs != s->inputs_at_draw) {
        count_turn(s);
        draw_limit(s);
    }

    s->entry = strtoul(queue + strlen("/queue/id:"), NULL, 10);
    s->offered_rank = entry_rank(s);
    s->was_accepted = s->offered_rank <= s->limit || s->refusals++ > MAX_REFUSALS;
    s->turn_start_s = now_s();
    return s->was_accepted;
}

/* A size of 0 makes AFL++ drop a mutant without running it. */
size_t afl_custom_post_process(void *data, uint8_t *input, size_t size, uint8_t **output)
{
    Steering *s = data;
    unsigned rank = entry_rank(s);
    *output = input;
    if (!rank)
        return size;

    double turn_s = rank <= NEAR_RANK ? NEAR_TURN_S : FAR_TURN_S;
    return now_s() - s->turn_start_s > turn_s ? 0 : size;
}

void afl_custom_deinit(void *data)
{
    free(data);
}
