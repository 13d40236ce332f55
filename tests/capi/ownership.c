/* A C99 program that is right, and the mistakes that the static analyzer has to find through the ownership marks. */
#include <sheaf/sheaf.h>

/* Sends `*value` to the default device and reads it back into `*copy`. */
sheaf_status round_trip(const int* value, int* copy) {
  sheaf_device device = NULL;
  sheaf_queue queue = NULL;
  sheaf_memory memory = NULL;
  sheaf_status status = sheaf_device_acquire_default(&device);
  if (status == SHEAF_OK) status = sheaf_queue_create(device, &queue);
  if (status == SHEAF_OK) status = sheaf_memory_create(queue, SHEAF_MEMORY_DEVICE, sizeof *value, &memory);
  if (status == SHEAF_OK) status = sheaf_queue_write(queue, memory, 0, value, sizeof *value);
  if (status == SHEAF_OK) status = sheaf_queue_read(queue, copy, memory, 0, sizeof *copy);
  sheaf_memory_release(memory);
  if (status == SHEAF_OK) status = sheaf_queue_wait(queue, SHEAF_FOREVER);
  sheaf_queue_release(queue);
  sheaf_device_release(device);
  return status;
}

const char* leak_a_device(sheaf_queue queue) {
  sheaf_device device;
  const char* name = NULL;
  if (sheaf_queue_acquire_device(queue, &device) != SHEAF_OK) return NULL;
  sheaf_device_name(device, &name);
  return name; /* expected-warning {{Potential leak of handle}} */
}

sheaf_status release_twice(sheaf_device device) {
  sheaf_queue queue;
  if (sheaf_queue_create(device, &queue) != SHEAF_OK) return SHEAF_OK;
  sheaf_queue_release(queue);
  return sheaf_queue_release(queue); /* expected-warning {{Releasing a previously released handle}} */
}

sheaf_status use_after_release(sheaf_queue queue) {
  sheaf_event event;
  if (sheaf_event_create(queue, &event) != SHEAF_OK) return SHEAF_OK;
  sheaf_event_release(event);
  return sheaf_event_wait(event, 0); /* expected-warning {{Using a previously released handle}} */
}
