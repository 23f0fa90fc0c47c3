/* Shrinks random inputs that crash whenever they hold three letters in order. */
#include "fuzz/bugs/minimize.h"

#include <string.h>

#define INPUTS 100
#define NEEDED "XYZ"

static bool crashes(const GString *input)
{
    const char *next = NEEDED;

    for (size_t i = 0; i < input->len && *next; i++)
        if (input->str[i] == *next)
            next++;
    return !*next;
}

/* `data` is the number of calls that are left. */
static gssize find_crashing(const GString *const *candidates, size_t count, void *data)
{
    size_t *calls_left = data;
    if (!(*calls_left)--)
        return MINIMIZE_STOP;

    for (size_t i = 0; i < count; i++)
        if (crashes(candidates[i]))
            return (gssize)i;
    return MINIMIZE_NONE;
}

static GString *crashing_input(GRand *random)
{
    GString *input = g_string_new(NEEDED);

    for (int i = g_rand_int_range(random, 0, 3000); i > 0; i--)
        g_string_insert_c(input, g_rand_int_range(random, 0, (int)input->len + 1),
                          (char)g_rand_int_range(random, 'a', 'z'));
    return input;
}

static void test_reaches_the_smallest_and_can_be_stopped(void)
{
    for (guint32 seed = 0; seed < INPUTS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) input = crashing_input(random);

        size_t calls_left = 1;
        g_assert_false(minimize_input(input, find_crashing, &calls_left));
        g_assert_true(crashes(input));

        calls_left = 1000;
        g_assert_true(minimize_input(input, find_crashing, &calls_left));
        g_assert_cmpstr(input->str, ==, NEEDED);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/minimize/random-inputs", test_reaches_the_smallest_and_can_be_stopped);
    return g_test_run();
}
