#include "base/parallel.h"

#include <glib.h>
#include <sched.h>

static void only_the_allowed_cores_count(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    g_assert_cmpint(sched_setaffinity(0, sizeof one, &one), ==, 0);

    g_assert_cmpuint(parallel_cores(), ==, 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/parallel/cores", only_the_allowed_cores_count);
    return g_test_run();
}
