/*
 * Does what its words say, in order. A word is NAME or NAME:VALUE; one that is not in the table
 * below is a kernel, which is launched VALUE times. The words between repeat:COUNT and again are
 * done so many times, and a # that ends a range's text is the number of rounds so far.
 */
#include "hsa_util.h"

#include <dlfcn.h>
#include <hsa/hsa_ext_image.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define CALL(function, ...) ((__typeof__(function) *)find(#function))(__VA_ARGS__)

int roctxRangePushA(const char *text);
int roctxRangePop(void);
int roctxProfilerPause(uint64_t thread);
int rocDecDecodeFrame(void *decoder, void *picture);
int rocJpegStreamDestroy(void *stream);
void scratch_raise(const hsa_queue_t *queue, uint64_t bytes);

static struct machine machine;
static hsa_executable_t code;
static hsa_queue_t *queue;
static void *arguments, *library, *allocations[64];
static size_t allocated;
static int next_word, first_repeated;
static long rounds, rounds_left;

static void *find(const char *name)
{
    void *address = dlsym(library ? library : RTLD_DEFAULT, name);
    address = address ? address : dlsym(RTLD_DEFAULT, name);
    if (!address)
        exit(fprintf(stderr, "no %s\n", name));
    return address;
}

static void launch(const char *name, long count)
{
    char symbol[160];
    snprintf(symbol, sizeof symbol, "%s.kd", name);
    const uint64_t kernel = find_kernel(code, machine.gpus[0], symbol);
    while (count-- > 0)
        dispatch(queue, kernel, arguments, (hsa_signal_t){0});
}

static long number(const char *text)
{
    return strtol(text, NULL, 10);
}

/* Through a barrier, which is no kernel. */
static void do_wait(const char *value)
{
    hsa_signal_t done;
    (void)value;
    CHECK(hsa_signal_create(1, 0, NULL, &done));
    const uint64_t index = hsa_queue_add_write_index_screlease(queue, 1);
    while (index - hsa_queue_load_read_index_scacquire(queue) >= queue->size)
        usleep(100);
    hsa_barrier_and_packet_t *packet =
        (hsa_barrier_and_packet_t *)queue->base_address + index % queue->size;
    *packet =
        (hsa_barrier_and_packet_t){.header = HSA_PACKET_TYPE_INVALID, .completion_signal = done};
    __atomic_store_n(&packet->header, HSA_PACKET_TYPE_BARRIER_AND | 1 << HSA_PACKET_HEADER_BARRIER,
                     __ATOMIC_RELEASE);
    hsa_signal_store_screlease(queue->doorbell_signal, (hsa_signal_value_t)index);
    await(done);
}

static void do_push(const char *value)
{
    const size_t size = strlen(value);
    char *text = NULL;
    if (!size || value[size - 1] != '#')
        text = strdup(value);
    else if (asprintf(&text, "%.*s%ld", (int)size - 1, value, rounds) < 0)
        exit(1);
    CALL(roctxRangePushA, text);
    if (text)
        explicit_bzero(text, strlen(text));
    free(text);
}

static void do_pop(const char *value)
{
    (void)value;
    ((int (*)(void))find("roctxRangePop"))();
}

static void do_repeat(const char *count)
{
    first_repeated = next_word;
    rounds_left = number(count);
}

static void do_again(const char *value)
{
    (void)value;
    rounds++;
    if (--rounds_left > 0)
        next_word = first_repeated;
}

static void do_record(const char *value)
{
    ((__typeof__(roctxProfilerPause) *)find(number(value) ? "roctxProfilerResume"
                                                          : "roctxProfilerPause"))(0);
}

static void do_sleep(const char *ms)
{
    usleep((useconds_t)number(ms) * 1000);
}

static void do_touch(const char *path)
{
    FILE *file = fopen(path, "we");
    if (file)
        fclose(file);
}

static void do_until(const char *path)
{
    while (access(path, F_OK) != 0)
        usleep(2000);
}

static void do_allocate(const char *mib)
{
    void *memory = allocations[allocated++ % 64] =
        allocate(&machine, machine.gpus[0], (size_t)number(mib) << 20);
    printf("%p\n", memory);
    fflush(stdout);
}

static void do_free(const char *index)
{
    CHECK(hsa_amd_memory_pool_free(allocations[number(index)]));
}

/* The first argument of the kernels that follow: how long sim_sleep lasts. */
static void do_argument(const char *value)
{
    arguments = allocate(&machine, machine.cpu, 64);
    *(uint64_t *)arguments = (uint64_t)number(value);
}

/* Or so many bytes into the latest allocation. */
static void do_point(const char *offset)
{
    do_argument(offset);
    *(uint64_t *)arguments += (uintptr_t)allocations[(allocated - 1) % 64];
}

static void do_load(const char *path)
{
    if (!(library = dlopen(path, RTLD_NOW)))
        exit(fprintf(stderr, "%s\n", dlerror()));
}

/* Takes the place of the code object, perhaps at its address, and deletes the new one's file. */
static void do_code(const char *path)
{
    do_wait("");
    CHECK(hsa_executable_destroy(code));
    code = load_code(machine.gpus[0], path);
    unlink(path);
}

static void do_queue(const char *unused)
{
    do_wait(unused);
    CHECK(hsa_queue_destroy(queue));
    queue = create_queue(machine.gpus[0], 4096);
}

/* As a library does that uses the runtime for a while. */
static void do_visit(const char *unused)
{
    do_wait(unused);
    CHECK(hsa_init());
    CHECK(hsa_shut_down());
}

static void do_scratch(const char *bytes)
{
    CALL(scratch_raise, queue, (uint64_t)number(bytes));
}

static void do_decode(const char *value)
{
    (void)value;
    printf("decoded %d %d\n", CALL(rocDecDecodeFrame, queue, queue),
           CALL(rocJpegStreamDestroy, queue));
}

static void do_extensions(const char *value)
{
    uint32_t capability;
    (void)value;
    hsa_ext_image_get_capability(machine.gpus[0], HSA_EXT_IMAGE_GEOMETRY_1D,
                                 &(hsa_ext_image_format_t){0}, &capability);
    CHECK(((hsa_status_t(*)(uint64_t))find("finalizer_call"))(1));
}

#define WORD(name)       \
    {                    \
#name, do_##name \
    }

static const struct {
    const char *name;
    void (*run)(const char *value);
} words[] = {WORD(wait),   WORD(push),  WORD(pop),      WORD(record), WORD(sleep),
             WORD(touch),  WORD(until), WORD(allocate), WORD(free),   WORD(argument),
             WORD(point),  WORD(load),  WORD(scratch),  WORD(decode), WORD(extensions),
             WORD(repeat), WORD(again), WORD(code),     WORD(queue),  WORD(visit)};

int main(int argc, char **argv)
{
    if (argc < 2)
        return fputs("usage: hsa_script KERNELS.hsaco WORD...\n", stderr), 2;
    machine = machine_open();
    code = load_code(machine.gpus[0], argv[1]);
    queue = create_queue(machine.gpus[0], 4096);
    do_argument("0");
    for (next_word = 2; next_word < argc;) {
        const int i = next_word++;
        char name[128];
        const char *colon = strchrnul(argv[i], ':'), *value = *colon ? colon + 1 : "1";
        size_t word = 0;
        snprintf(name, sizeof name, "%.*s", (int)(colon - argv[i]), argv[i]);
        while (word < sizeof words / sizeof *words && strcmp(words[word].name, name) != 0)
            word++;
        if (word < sizeof words / sizeof *words)
            words[word].run(value);
        else
            launch(name, number(value));
    }
    do_wait("");
    return 0;
}
