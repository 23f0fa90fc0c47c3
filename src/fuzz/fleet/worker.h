/* One core's share of a fleet: a process that takes job after job until the call is over. */
#pragma once

#define WORKER_MESSAGE_BYTES 4096

/* `fleet` is a Fleet. An error that ends the worker is sent on the channel. */
void worker_take_jobs(int channel, void *fleet);
