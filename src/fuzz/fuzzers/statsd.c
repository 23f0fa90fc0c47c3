#include "fuzz/fuzzers/statsd.h"

#include <arpa/inet.h>
#include <unistd.h>

#define MAX_MESSAGE_BYTES 8192

struct Statsd {
    int socket;
    struct sockaddr_in address;
};

/* Binds to port 0, so that the kernel chooses a free one, and then asks which that is. */
static bool bind_free_port(Statsd *statsd)
{
    struct sockaddr *address = (struct sockaddr *)&statsd->address;
    socklen_t size = sizeof statsd->address;

    if (bind(statsd->socket, address, size) != 0)
        return false;
    return getsockname(statsd->socket, address, &size) == 0;
}

Statsd *statsd_new(void)
{
    Statsd *statsd = g_new(Statsd, 1);
    *statsd = (Statsd){
        .socket = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0),
        .address = {.sin_family = AF_INET, .sin_addr = {.s_addr = htonl(INADDR_LOOPBACK)}}};

    if (!bind_free_port(statsd)) {
        statsd_free(statsd);
        return NULL;
    }
    return statsd;
}

void statsd_free(Statsd *statsd)
{
    if (statsd && statsd->socket >= 0)
        close(statsd->socket);
    g_free(statsd);
}

unsigned statsd_port(const Statsd *statsd)
{
    return ntohs(statsd->address.sin_port);
}

GStrv statsd_next(const Statsd *statsd, char **sender)
{
    char message[MAX_MESSAGE_BYTES + 1];
    struct sockaddr_in from = {0};
    socklen_t from_size = sizeof from;

    ssize_t length = recvfrom(statsd->socket, message, MAX_MESSAGE_BYTES, 0,
                              (struct sockaddr *)&from, &from_size);
    if (length < 0)
        return NULL;

    message[length] = '\0';
    *sender = g_strdup_printf("port %u", ntohs(from.sin_port));
    return g_strsplit(message, "\n", -1);
}
