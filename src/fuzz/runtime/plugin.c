/* The AFL++ plug-in; needs only libc. vpfuzz ranks the queue by distance, and this makes AFL++ pass
 * over far entries most of the time. AFL++'s own mutations run as ever. */
#include "fuzz/runtime/layout.h"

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
/* Steering all the time loses the bugs that lie far from every target. */
#define STEERED_SHARE 0.33
#define TABLE_PATH_BYTES 4096

typedef struct {
    const volatile MapHeader *map;
    volatile RankTable *table;         /* NULL until vpfuzz has written it */
    char table_path[TABLE_PATH_BYTES]; /* known from the first turn on */
    bool is_control, shares_time;
    unsigned short random[3];

    /* Entries that rank beyond the limit are refused. It is 0 until the first is drawn. */
    unsigned limit;
    unsigned refusals;
    uint64_t inputs_at_draw;

    double steered_s, total_s, draw_time_s;
    bool is_free; /* the present turn is left to AFL++ */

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
    if (!path)
        return NULL;

    int file = open(path, O_RDWR | O_CLOEXEC);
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
    if (!steering)
        return NULL;

    *steering = (Steering){.map = map_file(getenv(ENV_MAP), sizeof(MapHeader)),
                           .is_control = getenv(ENV_CONTROL) != NULL,
                           .shares_time = getenv(ENV_SHARED) != NULL,
                           .draw_time_s = now_s(),
                           .random = {1, seed, seed >> 16}};
    return steering;
}

/* The path is <instance>/queue/id:..., and each instance has a table named after it. */
static void name_table(Steering *steering, const char *path, const char *queue)
{
    const char *instance = queue;
    while (instance > path && instance[-1] != '/')
        instance--;

    snprintf(steering->table_path, sizeof steering->table_path, "%s.%.*s", getenv(ENV_MAP),
             (int)(queue - instance), instance);
}

/* The rank of the entry that was offered last, or 0 when its turn is not steered. A rank can come
 * or change while the entry has its turn. */
static unsigned entry_rank(Steering *steering)
{
    /* The control ranks every entry at the limit, so that none is refused but turns are cut. */
    if (steering->is_control)
        return steering->limit;
    if (steering->is_free)
        return 0;

    if (!steering->table && *steering->table_path)
        steering->table = map_file(steering->table_path, sizeof(RankTable));
    if (!steering->table || steering->entry >= RANKED_ENTRIES)
        return 0;

    return steering->table->ranks[steering->entry];
}

static void count_turn(Steering *steering)
{
    if (!steering->table || !steering->was_accepted || !steering->offered_rank)
        return;

    steering->table->turns.steered++;
    if (steering->offered_rank > steering->limit)
        steering->table->turns.far++;
}

static void share_time(Steering *steering)
{
    double turn_s = now_s() - steering->draw_time_s;
    steering->draw_time_s += turn_s;
    steering->total_s += turn_s;
    if (steering->offered_rank)
        steering->steered_s += turn_s;

    steering->is_free =
        steering->shares_time && steering->steered_s > STEERED_SHARE * steering->total_s;
}

/* The fourth power of a uniform draw favours strict limits: every second one lets only the nearest
 * 6% of the queue pass. Yet any rank has a chance. */
static void draw_limit(Steering *steering)
{
    double draw = erand48(steering->random);
    steering->limit = 1 + (unsigned)(draw * draw * draw * draw * UINT8_MAX);
    steering->inputs_at_draw = steering->map->inputs;
    steering->refusals = 0;
}

static bool accept_or_refuse(Steering *steering)
{
    if (steering->offered_rank <= steering->limit)
        return true;

    bool has_refused_enough = steering->refusals > MAX_REFUSALS;
    steering->refusals++;
    return has_refused_enough;
}

/* AFL++ offers each queue entry before its turn, and passes over it when the answer is 0. */
uint8_t afl_custom_queue_get(void *data, const char *path)
{
    Steering *steering = data;
    const char *queue = strstr(path, "/queue/id");
    if (!queue || !steering->map)
        return 1;
    if (!*steering->table_path)
        name_table(steering, path, queue);

    /* AFL++ skips entries too, most of all those it has fuzzed before. So a limit holds until an
     * entry has really run. */
    if (!steering->limit || steering->map->inputs != steering->inputs_at_draw) {
        count_turn(steering);
        share_time(steering);
        draw_limit(steering);
    }

    steering->entry = strtoul(queue + strlen("/queue/id:"), NULL, 10);
    steering->offered_rank = entry_rank(steering);
    steering->was_accepted = accept_or_refuse(steering);
    steering->turn_start_s = now_s();
    return steering->was_accepted;
}

/* Cuts a turn short: a size of 0 makes AFL++ drop a mutant without running it. */
size_t afl_custom_post_process(void *data, uint8_t *input, size_t size, uint8_t **output)
{
    Steering *steering = data;
    unsigned rank = entry_rank(steering);
    *output = input;
    if (!rank)
        return size;

    double turn_s = rank <= NEAR_RANK ? NEAR_TURN_S : FAR_TURN_S;
    bool is_over = now_s() - steering->turn_start_s > turn_s;
    return is_over ? 0 : size;
}

void afl_custom_deinit(void *data)
{
    free(data);
}
