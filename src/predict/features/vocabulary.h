/* What a name says about the code behind it. */
#pragma once

typedef enum {
    TOPIC_READ = 1 << 0,
    TOPIC_WRITE = 1 << 1,
    TOPIC_PLATFORM = 1 << 2
} Topic;

/* The Topic bits of the words in a name or path, in snake_case or CamelCase. */
unsigned vocabulary_topics(const char *name);
