/* Which of a repository's files include which, by the text of their directives alone. */
#pragma once

#include "base/error.h"

typedef struct Includes Includes;

Includes *includes_read(const char *folder, const char *revision);
void includes_free(Includes *includes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Includes, includes_free)

/* The files that may include this one, directly or through others. */
GPtrArray *includes_find_users(const Includes *includes, const char *file);
